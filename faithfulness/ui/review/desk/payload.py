"""What the desk in the browser is sent."""

from collections.abc import Mapping, Sequence

from faithfulness.domain import Tag, crowded_kinds
from faithfulness.i18n import _, ngettext
from faithfulness.review import desk, reviewing
from faithfulness.runs.results import TagResult
from faithfulness.text import shorten
from faithfulness.ui.review.desk.message import Override
from faithfulness.ui.widgets import show

_MISSED = 0.5
_COLUMNS = 5


def card(dealt: desk.Card, reviewer: str, blind: bool) -> dict[str, object]:
    case = dealt.case
    columns = list(dealt.columns.items())[:_COLUMNS]
    details = [f"{shorten(name, 24)}: {shorten(value, 40)}" for name, value in columns]
    if dealt.rows > 1:
        details.append(ngettext("{n} row says this", "{n} rows say this", dealt.rows))
    crowded = [] if blind else crowded_kinds(result.tag for result in case.tags)
    return {
        "id": case.id,
        "feedback": case.feedback,
        "details": " · ".join(details),
        "warning": " ".join(_("Only one {kind} tag is allowed.", kind=kind) for kind in crowded),
        "tags": [_tag(result, reviewer, blind) for result in case.tags],
        "added": [result.tag.id for result in case.added],
    }


def _tag(result: TagResult, reviewer: str, blind: bool) -> dict[str, object]:
    """In a blind view nothing of the judge's opinion reaches the browser."""
    own = reviewing.own_review(result, reviewer)
    judge = None if blind else result.judge_verdict
    notes = [] if blind else _doubts(result)
    return {
        "id": result.tag.id,
        "name": result.tag.name,
        "kind": result.tag.kind,
        "statement": (own and own.statement) or result.statement,
        "judge": judge,
        "judgeSays": "" if blind else _judges_words(result),
        "notes": [*notes, _("disputed")] if result.disputed else notes,
        "verdict": None if result.disputed else result.people_verdict or ("yes" if blind else judge),
        "reasons": {own.verdict: own.reason} if own and own.reason else {},
        "disputed": result.disputed,
        "people": [
            " · ".join(filter(None, [review.reviewer, show.verdict_word(review.verdict), review.reason]))
            for review in (result.decision.reviews if result.decision else ())
        ],
    }


def _judges_words(result: TagResult) -> str:
    return (result.judgement.reason or result.judgement.error) if result.judgement else result.error


def _doubts(result: TagResult) -> list[str]:
    if not (judgement := result.judgement):
        return []
    notes = [_("unsure")] if judgement.unsure else []
    opinion = result.second_opinion
    if judgement.verdict and opinion is not None and (opinion >= 0.5) != (judgement.verdict == "yes"):
        notes.append(
            _("the local judge disagrees") if judgement.model else _("later reviews suggest otherwise")
        )
    return [*notes, _("out of date")] if result.outdated else notes


def others(suggested: Sequence[tuple[Tag, float]], blind: bool) -> list[dict[str, object]]:
    return [
        {"id": tag.id, "kind": tag.kind, "missed": not blind and probability > _MISSED}
        for tag, probability in suggested
    ]


def offer(override: Override | None, similar: Mapping[int, TagResult]) -> dict[str, object] | None:
    rows = [{"id": id, "feedback": r.feedback, "statement": r.statement} for id, r in similar.items()]
    return {"after": override.token, "rows": rows} if override and rows else None


def ending(hand: desk.Hand, view: desk.View, sitting: desk.Sitting) -> str:
    """What to say once the browser has no card left, if there is no more to come."""
    if hand.cards or sitting.open:
        return ""
    if hand.done == hand.total:
        return _("All done here.") if hand.total else _("No rows match these filters.")
    if not sitting.skipped:
        return _("Other reviewers have the remaining rows.")
    if view.blind:
        return _("The figure counts only the rows before the first skipped one.")
    return _("You have seen every row that is free, and skipped some.")


def words() -> dict[str, str]:
    """The browser fills the `{{placeholders}}`."""
    return {
        "desk": _("Review desk"),
        "yes": show.verdict_word("yes"),
        "no": show.verdict_word("no"),
        "undecided": "? " + _("Decide"),
        "judge": _("Judge"),
        "override": _("override"),
        "confirm": _("Confirm"),
        "skip": _("Skip"),
        "back": _("Back"),
        "undo": _("Undo"),
        "reason": _("Reason"),
        "why": _("Why? (optional)"),
        "flip": _("flips a tag"),
        "leaveField": _("turns the keys back on"),
        "shouldHaveBeen": _("Should have been…"),
        "missed": _("The tagger may have missed…"),
        "addTag": _("Add a tag…"),
        "confirmed": _("You confirmed this row."),
        "changed": _("Changed. Confirm to save it."),
        "skipped": _("You skipped this row."),
        "unskip": _("Show the skipped rows"),
        "progress": _("{{done}} of {{total}} reviewed"),
        "saving": _("Saving…"),
        "saved": _("Saved"),
        "undone": _("Undone."),
        "notSaved": _("Not saved yet. This browser keeps your reviews and sends them again."),
        "loading": _("Fetching the next rows…"),
        "looksRight": _(
            "The remaining rows look right: the judge doubts none of them. An audit can confirm it."
        ),
        "ignoredHeld": _("Ignored: the key is held down."),
        "ignoredEarly": _("Ignored: no row was on screen yet."),
        "ignoredUndecided": _("Ignored: decide each tag marked ? first."),
        "ignoredNothing": _("Ignored: that key has nothing to act on."),
        "ignoredUnseen": _("Ignored: read these rows first."),
        "ignoredUnknown": _("Ignored: choose a tag from the list."),
        "similar": _("Similar rows with the tag {{tag}}. Give them the same verdict?"),
        "settle": _("Mark these"),
        "settled": _("Similar rows marked: {{count}}"),
        "dismiss": _("No thanks"),
    }
