"""What was said of a tag, in the same words on Check, on the desk and in the table."""

from faithfulness.domain import Verdict, verdict_for
from faithfulness.i18n import _
from faithfulness.runs.results import TagResult
from faithfulness.store.judgements import SavedJudgement
from faithfulness.ui.widgets import show


def author(judgement: SavedJudgement) -> str:
    return judgement.model or _("Local judge")


def lean(verdict: Verdict | None) -> str:
    return _("Can't tell yet, leans right") if verdict == "yes" else _("Can't tell yet, leans wrong")


def judges_verdict(judgement: SavedJudgement) -> str:
    return lean(judgement.verdict) if judgement.cannot_tell else show.verdict_word(judgement.verdict)


def doubts(result: TagResult) -> list[str]:
    if not (judgement := result.judgement):
        return []
    unsure = judgement.unsure and not judgement.cannot_tell and result.source == "judge"
    return [note for note, holds in ((_("unsure"), unsure), (_("out of date"), result.outdated)) if holds]


def dissent(result: TagResult) -> str:
    """The other judge's opinion, where it differs."""
    judgement, opinion = result.judgement, result.second_opinion
    if not (judgement and judgement.verdict) or opinion is None:
        return ""
    if judgement.contested:
        other = _("Local judge") if judgement.model else _("The model")
        return f"{other}: {show.verdict_word('no' if judgement.verdict == 'yes' else 'yes')}"
    local = verdict_for(opinion)
    if local == judgement.verdict:
        return ""
    who = _("Local judge") if judgement.model else _("After later reviews")
    return f"{who}: {show.verdict_word(local)}"
