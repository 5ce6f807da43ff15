"""What the desk in the browser is sent."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from faithfulness.domain import Rule, Tag, crowded_kinds
from faithfulness.i18n import _, ngettext
from faithfulness.quality import audit
from faithfulness.review import desk, reviewing
from faithfulness.review.cards import Card
from faithfulness.runs.results import TagResult
from faithfulness.text import shorten
from faithfulness.ui.review.desk.message import Override
from faithfulness.ui.widgets import opinions, show

_MISSED = 0.5
_COLUMNS = 5
_SHORT_LIST = 20


def tag_list(tags: Mapping[int, Tag], rules: Sequence[Rule]) -> dict[str, object]:
    """A short list is laid out whole in a blind view, with its definitions."""
    by_tag = defaultdict(list)
    for rule in rules:
        by_tag[rule.tag_id or 0].append(rule.text)
    return {
        "tags": {id: tag.name for id, tag in tags.items()},
        "aliases": {id: tag.aliases for id, tag in tags.items() if tag.aliases},
        "shortList": {id: tag.definition for id, tag in tags.items()} if len(tags) <= _SHORT_LIST else {},
        "rules": dict(by_tag),
    }


def card(dealt: Card, reviewer: str, blind: bool) -> dict[str, object]:
    """In a blind view the browser shows nothing of a judge's opinion, nor of reviews that were made beside it."""
    case = dealt.case
    columns = list(dealt.columns.items())[:_COLUMNS]
    details = [f"{shorten(name, 24)}: {shorten(value, 40)}" for name, value in columns]
    if dealt.rows > 1:
        details.append(ngettext("{n} row says this", "{n} rows say this", dealt.rows))
    crowded = [] if blind else crowded_kinds(result.tag for result in case.tags)
    added = [result for result in case.added if not _hidden(result, blind)]
    return {
        "id": case.id,
        "feedback": case.feedback,
        "details": " · ".join(details),
        "warning": " ".join(_("Only one {kind} tag is allowed.", kind=kind) for kind in crowded),
        "untagged": not case.tags,
        "complete": blind or not case.tags,
        "tags": [
            *(_tag(result, reviewer, blind, added=False) for result in case.tags),
            *(_tag(result, reviewer, blind, added=True) for result in dealt.contested),
        ],
        "added": [result.tag.id for result in added],
        "addedByOthers": [result.tag.id for result in added if reviewing.reviewers(result) != {reviewer}],
        "addedReasons": {
            result.tag.id: own.reason
            for result in case.added
            if (own := reviewing.own_review(result, reviewer))
        },
    }


def _hidden(result: TagResult, blind: bool) -> bool:
    """A dispute is shown all the same, or nobody could settle it."""
    return blind and result.decision is not None and not (result.decision.blind or result.disputed)


def _tag(result: TagResult, reviewer: str, blind: bool, added: bool) -> dict[str, object]:
    own = reviewing.own_review(result, reviewer)
    reasons = {own.verdict: own.reason} if own and own.reason else {}
    if hidden := _hidden(result, blind):
        result = replace(result, decision=None)
    judge = {} if blind or added else _judge(result)
    notes = [_("added")] if added else [] if blind else opinions.doubts(result)
    return {
        "id": result.tag.id,
        "name": result.tag.name,
        "kind": result.tag.kind,
        "meaning": result.statement
        if result.statement in result.tag.reworded.values()
        else result.tag.definition,
        "statement": (own and own.statement) or result.statement,
        "added": added,
        "notes": [*notes, _("disputed")] if result.disputed else notes,
        "verdict": None
        if result.disputed
        else result.people_verdict or ("yes" if blind else result.judge_verdict),
        "reasons": {} if hidden else reasons,
        "unshownReasons": reasons if hidden else {},
        "seen": reviewing.shown(result),
        "people": [
            " · ".join(filter(None, [review.reviewer, show.verdict_word(review.verdict), review.reason]))
            for review in (result.decision.reviews if result.decision else ())
        ],
        "asides": [] if blind else [opinions.dissent(result), result.tagger_said],
        **judge,
    }


def _judge(result: TagResult) -> dict[str, object]:
    if not (judgement := result.judgement):
        return {"judgeSays": result.error}
    return {
        "judge": judgement.verdict,
        "judgeName": opinions.author(judgement),
        "judgeSays": judgement.reason or judgement.error,
        "lean": result.is_a_lean and opinions.lean(judgement.verdict),
        "better": judgement.better_tag,
    }


def progress(hand: desk.Hand) -> dict[str, object]:
    words = _("{done:,} of {total:,} reviewed", done=hand.done, total=hand.total)
    if hand.seconds_a_row and hand.done < hand.total:
        words += " · " + audit.remainder(hand.total - hand.done, hand.seconds_a_row)
    return {"done": hand.done, "total": hand.total, "words": words, "looksRight": hand.looks_right}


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
    if hand.unsettled:
        return ngettext(
            "On {n} row, another review differs from yours.",
            "On {n} rows, another review differs from yours.",
            len(hand.unsettled),
        )
    if hand.holders and not sitting.skipped:
        return _(
            "The last rows are open on the desk of {names}. If left for a minute, they come to you.",
            names=", ".join(hand.holders),
        )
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
        "better": _("Fits better: {{tag}}"),
        "rule": _("Rule"),
        "generalRules": _("Rules for all tags"),
        "untagged": _("The tagger gave this row no tag."),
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
        "anyMissing": _("Is a tag missing?"),
        "addTag": _("Add a tag…"),
        "confirmed": _("You confirmed this row."),
        "changed": _("Changed. Confirm to save it."),
        "skipped": _("You skipped this row."),
        "unskip": _("Show the skipped rows"),
        "reopen": _("Settle the differences"),
        "erased": _("Feedback has been erased, so the rows were dealt afresh."),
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
