"""Importing a file of reviews, and saying what came of it."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat
from typing import NamedTuple

from faithfulness.domain import Review, RightTags, Verdict
from faithfulness.files.reviews import read_reviews
from faithfulness.i18n import _, ngettext
from faithfulness.project import Project
from faithfulness.review.review_import import import_reviews
from faithfulness.runs import results
from faithfulness.store import Database, audits, feedback, queue, runs, tags
from faithfulness.store.reviews import Pair
from faithfulness.text import shorten, tag_key

_NAMED = 5


class Receipt(NamedTuple):
    read: int
    new: int
    remarks: Sequence[str]
    """What its sender may not have meant, and what an audit still lacks."""


def take(project: Project, data: bytes, name: str, reviewer: str = "") -> Receipt:
    """`reviewer` is credited with the lines that name nobody. By default, the file is."""
    known = project.read(tags.ids_by_key)
    given = read_reviews(data, name, known, reviewer, lambda texts: project.read(feedback.ids, texts))
    with project.reading() as db:
        before, listed = _verdicts(db, given), tags.by_id(db)
    new = import_reviews(project, given)
    with project.reading() as db:
        ids = feedback.ids(db, (review.feedback for review in given))
        after, lacking = _verdicts(db, given), list(_audit_left(db, set(ids.values())))
        remarks = [
            *_changes(before, after),
            *_overtaken(given, ids, tags.ids_by_key(db), after),
            *_unmatched(
                db, ids, [tag.name for id, tag in tags.by_id(db).items() if listed and id not in listed]
            ),
            *lacking,
        ]
    if lacking and not all(review.blind for review in given):
        remarks.append(_("Reviews that were made beside the judge's verdicts teach it, but fill no audit."))
    return Receipt(len(given), new, remarks)


def _verdicts(db: Database, given: Sequence[Review | RightTags]) -> dict[Pair, dict[str, Verdict]]:
    """What each reviewer now says of each tag of the file's feedback."""
    decided = results.decisions_of(db, feedback.ids(db, (review.feedback for review in given)).values())
    return {
        (id, tag_id): {review.reviewer: review.verdict for review in decision.reviews}
        for id, decisions in decided.items()
        for tag_id, decision in decisions.items()
    }


def _changes(before: dict[Pair, dict[str, Verdict]], after: dict[Pair, dict[str, Verdict]]) -> Iterable[str]:
    def disputed(said: dict[str, Verdict]) -> bool:
        return len(set(said.values())) > 1

    turned = [
        reviewer
        for pair, said in before.items()
        for reviewer, verdict in said.items()
        if after.get(pair, {}).get(reviewer, verdict) != verdict
    ]
    if turned:
        yield ngettext(
            "It reverses {n} earlier verdict by {names}. If the files are two people's, import each again "
            "under its reviewer's name.",
            "It reverses {n} earlier verdicts by {names}. If the files are two people's, import each again "
            "under its reviewer's name.",
            len(turned),
            names=_some(list(dict.fromkeys(turned))),
        )
    if count := sum(disputed(said) and not disputed(before.get(pair, {})) for pair, said in after.items()):
        yield ngettext("{n} tag is now disputed.", "{n} tags are now disputed.", count)


def _overtaken(
    given: Sequence[Review | RightTags],
    ids: Mapping[str, int],
    tag_ids: Mapping[str, int],
    after: dict[Pair, dict[str, Verdict]],
) -> Iterable[str]:
    last_words = {
        ((ids[r.feedback], tag_ids[tag_key(name)]), r.reviewer): verdict
        for r in sorted(given, key=lambda r: r.time)
        for name, verdict in (
            [(r.tag, r.verdict)] if isinstance(r, Review) else zip(r.right_tags, repeat("yes"))
        )
        if r.time
    }
    if count := sum(after.get(pair, {}).get(by, said) != said for (pair, by), said in last_words.items()):
        yield ngettext(
            "{n} review is dated before its reviewer's other verdict, which stands. If the times are those of "
            "the feedback, delete that column and import again.",
            "{n} reviews are dated before their reviewers' other verdicts, which stand. If the times are those "
            "of the feedback, delete that column and import again.",
            count,
        )


def _unmatched(db: Database, ids: dict[str, int], new_tags: Sequence[str]) -> Iterable[str]:
    in_runs = queue.in_any_run(db, ids.values())
    if runs.newest_first(db, limit=1) and (strays := [text for text, id in ids.items() if id not in in_runs]):
        yield ngettext(
            "{n} feedback matches no row of any run, and only teaches the judge: {texts}",
            "{n} feedback match no row of any run, and only teach the judge: {texts}",
            len(strays),
            texts=_some(strays),
        )
    if new_tags:
        yield _("These tags were not on the list, and have been added: {tags}", tags=_some(new_tags))


def _audit_left(db: Database, ids: set[int]) -> Iterable[str]:
    """Of the newest run, or else of the newest with an unfinished audit that the file touches."""
    every = runs.newest_first(db)
    drawn = ((run, audits.rows(db, run.id)) for run in every)
    for run, rows in drawn:
        left = [row.number for row in rows if not row.reviewed]
        if not (left and (run is every[0] or any(row.feedback_id in ids for row in rows))):
            continue
        if disputed := {row.number for row in rows if row.disputed}:
            yield ngettext(
                "The audit of {run} waits until a dispute on {n} row is settled.",
                "The audit of {run} waits until the disputes on {n} rows are settled.",
                len(disputed),
                run=run.name,
            )
        if left := [number for number in left if number not in disputed]:
            yield ngettext(
                "The audit of {run} still lacks {n} row: {ids}",
                "The audit of {run} still lacks {n} rows: {ids}",
                len(left),
                run=run.name,
                ids=_some([f"{row.id}: {row.feedback}" for row in runs.rows(db, run.id, left[: _NAMED + 1])]),
            )
        return


def _some(texts: Sequence[str]) -> str:
    return ", ".join(f"“{shorten(text, 60)}”" for text in texts[:_NAMED]) + (", …" if texts[_NAMED:] else "")
