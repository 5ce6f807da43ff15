"""What the desk in the browser is sent."""

from collections.abc import Mapping, Sequence

from faithfulness.domain import Tag
from faithfulness.i18n import _, ngettext
from faithfulness.store.reviews import NewReview
from faithfulness.text import shorten
from faithfulness.ui import show
from faithfulness.usecases import desk, results

_MISSED = 0.5
_COLUMNS = 5


def card(dealt: desk.Card, suggested: Sequence[tuple[Tag, float]], blind: bool) -> dict[str, object]:
    case = dealt.case
    details = [f"{shorten(name, 24)}: {shorten(value, 40)}" for name, value in dealt.columns.items()][
        :_COLUMNS
    ]
    if dealt.rows > 1:
        details.append(ngettext("{n} row says this", "{n} rows say this", dealt.rows))
    crowded = [] if blind else results.crowded_kinds(result.tag for result in case.tags)
    return {
        "id": case.id,
        "feedback": case.feedback,
        "details": " · ".join(details),
        "warning": " ".join(_("Only one {kind} tag is allowed.", kind=kind) for kind in crowded),
        "tags": [_tag(result, blind) for result in case.tags],
        "added": [result.tag.id for result in case.added],
        "others": [
            {"id": tag.id, "kind": tag.kind, "missed": not blind and probability > _MISSED}
            for tag, probability in suggested
        ],
    }


def _tag(result: results.TagResult, blind: bool) -> dict[str, object]:
    """In a blind view nothing of the judge's reaches the browser."""
    judgement = None if blind else result.judgement
    judge = judgement.verdict if judgement else None
    notes = []
    if judgement and judgement.unsure:
        notes.append(_("unsure"))
    if (
        judgement
        and judge
        and result.second_opinion is not None
        and (result.second_opinion >= 0.5) != (judge == "yes")
    ):
        by_llm = judgement.probability is None
        notes.append(_("the local judge disagrees") if by_llm else _("later reviews suggest otherwise"))
    if judgement and result.outdated:
        notes.append(_("out of date"))
    if result.disputed:
        notes.append(_("disputed"))
    return {
        "id": result.tag.id,
        "name": result.tag.name,
        "kind": result.tag.kind,
        "statement": result.statement,
        "judge": judge,
        "judgeSays": "" if blind else (judgement.reason or judgement.error) if judgement else result.error,
        "notes": notes,
        "verdict": None if result.disputed else result.people_verdict or ("yes" if blind else judge),
        "disputed": result.disputed,
        "people": [
            " · ".join(filter(None, [review.reviewer, show.verdict_word(review.verdict), review.reason]))
            for review in (result.decision.reviews if result.decision else ())
        ],
    }


def offer(token: str, override: NewReview, rows: Mapping[int, str]) -> dict[str, object] | None:
    if not rows:
        return None
    return {
        "after": token,
        "tag": override.tag_id,
        "verdict": override.verdict,
        "reason": override.reason,
        "rows": [{"id": id, "feedback": text} for id, text in rows.items()],
    }


def ending(hand: desk.Hand, view: desk.View) -> str:
    """What to say once the browser has no card left, if there is no more to come."""
    if hand.cards:
        return ""
    if hand.held_by_others:
        return _("Other reviewers have the remaining rows.")
    if view.blind and hand.done < hand.total:
        return _("The figure counts only the rows before the first skipped one.")
    return _("All done here.") if hand.total else _("No rows match these filters.")


def words() -> dict[str, str]:
    """The browser fills the `{{placeholders}}`."""
    return {
        "yes": show.verdict_word("yes"),
        "no": show.verdict_word("no"),
        "undecided": f"? {_('Decide')}",
        "judge": _("Judge"),
        "override": _("override"),
        "confirm": _("Confirm"),
        "skip": _("Skip"),
        "back": _("Back"),
        "undo": _("Undo"),
        "reason": _("Reason"),
        "why": _("Why? (optional)"),
        "flip": _("flips a tag"),
        "shouldHaveBeen": _("Should have been…"),
        "missed": _("The tagger may have missed…"),
        "addTag": _("Add a tag…"),
        "progress": _("{{done}} of {{total}} reviewed"),
        "saving": _("Saving…"),
        "saved": _("Saved"),
        "notSaved": _("Not saved yet. {{error}}"),
        "loading": _("Fetching the next rows…"),
        "looksRight": _(
            "The remaining rows look right: the judge doubts none of them. An audit can confirm it."
        ),
        "ignoredHeld": _("Ignored: the key is held down."),
        "ignoredEarly": _("Ignored: no row was on screen yet."),
        "ignoredUndecided": _("Ignored: decide each tag marked ? first."),
        "ignoredNothing": _("Ignored: that key has nothing to act on."),
        "similar": _("Similar rows with the tag {{tag}}. Give them the same verdict?"),
        "settle": _("Mark these"),
        "dismiss": _("No thanks"),
        "unskip": _("Show the skipped rows"),
        "desk": _("Review desk"),
    }
