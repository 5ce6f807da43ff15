"""A run's quality as a manager would ask for it: the answer, what it rests on, and what to do next."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from faithfulness.domain import Tag
from faithfulness.i18n import _, ngettext, percent
from faithfulness.quality.mistakes import Mistake
from faithfulness.quality.precision import Quality, Share
from faithfulness.stats.precision import MINIMUM_AUDIT, is_enough


@dataclass(frozen=True, slots=True)
class NextStep:
    text: str
    leads_to: Literal["audit", "tag list"]


def headline(quality: Quality) -> str:
    if quality.precision:
        return _("{share} of the tags are right", share=percent(quality.precision.estimate))
    if quality.supported is None:
        return _("Not judged yet")
    return _("The judge supports {share} of the tags", share=percent(quality.supported))


def footing(quality: Quality) -> str:
    """How far the headline can be trusted."""
    precision = quality.precision
    if precision is None and quality.usual:
        right, found = map(percent, quality.usual)
        return _(
            "Unchecked. In this tagger's other audits, {right} of the sampled tags were right, "
            "and it found {found} of the true ones.",
            right=right,
            found=found,
        )
    if precision is None:
        return _(
            "Unchecked: the judge makes mistakes too, so the share that is really right may be quite different."
        )
    if precision.low == precision.high:
        return _("Every row has been reviewed, so this is exact.")
    return _(
        "Very likely between {low} and {high} (95% interval), from an audit of {rows:,} random rows out of {total:,}.",
        low=percent(precision.low),
        high=percent(precision.high),
        rows=quality.audited,
        total=quality.run.rows - quality.run.no_feedback,
    )


def recall_headline(quality: Quality) -> str:
    if quality.recall is None:
        return _("Missed tags are not known yet")
    return _("{share} of the true tags are found", share=percent(quality.recall.estimate))


def recall_footing(quality: Quality) -> str:
    recall = quality.recall
    if recall is None:
        return _("That takes complete reviews, which list every tag that belongs to a row.")
    if recall.low == recall.high:
        return _("Every row has been reviewed, so this is exact.")
    return _("Very likely between {low} and {high}.", low=percent(recall.low), high=percent(recall.high))


def behind(share: Share) -> str:
    """The plain count."""
    return _("{hits:,} of {trials:,}", hits=share.hits, trials=share.trials) if share.trials else ""


def borrowed(share: Share) -> str:
    return _("+{rows:,} borrowed", rows=share.borrowed) if share.borrowed else ""


def caveats(quality: Quality) -> list[str]:
    """What a reader must know before relying on the headline."""
    found = []
    if quality.unjudged:
        found.append(ngettext("{n} tag is unjudged.", "{n} tags are unjudged.", quality.unjudged))
    if (invented := quality.invented) and invented.tags:
        found.append(
            _(
                "The tagger invented {share} of its tags: {count:,} of {all:,} were not on the tag list.",
                share=percent(share) if (share := invented.tags / invented.of) >= 0.01 else "<1%",
                count=invented.tags,
                all=invented.of,
            )
        )
    if disputed := quality.audit.disputed:
        found.append(
            ngettext(
                "Reviewers disagree on {n} audit row. The rows drawn after it count once it is settled.",
                "Reviewers disagree on {n} audit rows. The rows drawn after them count once they are settled.",
                disputed,
            )
        )
    if outdated := quality.outdated:
        found.append(
            ngettext(
                "{n} audit row was reviewed before a tag's definition changed, and needs another look.",
                "{n} audit rows were reviewed before a tag's definition changed, and need another look.",
                outdated,
            )
        )
    return found


def shortfall(quality: Quality, bar: float) -> str:
    """Why precision cannot be said to reach the bar. Empty if it can."""
    if quality.precision is None:
        return _("There is no finished audit.")
    if quality.outdated:
        return _("The audit is older than a tag's definition. Review its rows again.")
    return (
        _("Precision may be as low as {low:.3f}.", low=quality.precision.low)
        if quality.precision.low < bar
        else ""
    )


def mistake(found: Mistake, name: Callable[[Tag], str] = lambda tag: tag.name) -> str:
    if found.wrong and found.right:
        return _("{wrong}, should be {right}", wrong=name(found.wrong), right=name(found.right))
    if found.wrong:
        return _("{wrong} does not belong", wrong=name(found.wrong))
    assert found.right
    return _("{right} was missed", right=name(found.right))


def next_steps(quality: Quality) -> list[NextStep]:
    audit, precision, steps = quality.audit, quality.precision, []
    if audit.left:
        text = ngettext(
            "Finish the audit: {n} row is left.", "Finish the audit: {n} rows are left.", audit.left
        )
        steps.append(NextStep(text, "audit"))
    elif precision is None:
        text = _("Audit at least {rows} random rows to get a real figure.", rows=MINIMUM_AUDIT)
        steps.append(NextStep(text, "audit"))
    elif not is_enough(precision, quality.audited, quality.run.rows - quality.run.no_feedback):
        steps.append(NextStep(_("Extend the audit to narrow the range and cover more tags."), "audit"))
    if undefined := sum(not q.tag.definition for q in quality.by_tag):
        text = ngettext(
            "Define the {n} tag that has no definition, so that the judge knows what it means.",
            "Define the {n} tags that have no definition, so that the judge knows what they mean.",
            undefined,
        )
        steps.append(NextStep(text, "tag list"))
    return steps
