"""Two taggers over the same feedback."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from faithfulness.domain import Tag
from faithfulness.project import Project
from faithfulness.quality.evidence import NEARLY_ALL
from faithfulness.quality.precision import AuditSample
from faithfulness.stats.comparison import DifferingRow, Outcome, estimate_difference, estimate_found, outcome
from faithfulness.stats.intervals import Estimate, clip
from faithfulness.stats.precision import MINIMUM_AUDIT, AuditedRow, Population, estimate_precision
from faithfulness.store import complete_reviews, quoted, runs, settings, tags, tallies
from faithfulness.store.tallies import Uses
from faithfulness.text import digest


class Difference(NamedTuple):
    """A feedback that the two runs tagged differently."""

    feedback_id: int
    first: Uses
    second: Uses


class _Overlap(NamedTuple):
    differing: Sequence[Difference]
    same: Mapping[int, Uses]
    rows: Mapping[int, int]
    """How many rows the runs share of each feedback."""
    quoted: int


class Rows(NamedTuple):
    total: int
    feedback_ids: Sequence[int]


@dataclass(frozen=True, slots=True)
class TagChange:
    """Rows that gained or lost a tag in the second run, and how many of those changes people found good or bad."""

    tag: Tag
    gained: Rows
    lost: Rows
    better: Rows
    worse: Rows


class Measure(NamedTuple):
    """Precision or recall. The change can be known from differing rows alone, where the level cannot."""

    first: float | None
    change: Estimate | None

    @property
    def second(self) -> float | None:
        return (
            None if self.first is None or not self.change else clip(self.first + self.change.estimate, 0, 1)
        )


@dataclass(frozen=True, slots=True)
class Comparison:
    shared: int
    differing: int
    quoted: int
    """Shared feedback that is left out, because a prompt for the tagger has given away its answer."""
    reviewed: int
    """The differing feedback that the answer rests on."""
    unreviewed: Sequence[Difference]
    """In the random order in which they must be reviewed."""
    outcome: Outcome
    precision: Measure
    recall: Measure
    found: Estimate | None
    """How many more right tags the second run has."""
    by_tag: Sequence[TagChange]


def differences(project: Project, first_id: int, second_id: int) -> Sequence[Difference]:
    return _overlap_now(project, first_id, second_id).differing


def unreviewed(project: Project, first_id: int, second_id: int) -> list[Difference]:
    with project.reading() as db:
        decided = {(d.feedback_id, d.tag_id) for d in tallies.decided(db, second_id)}
    return _lacking(differences(project, first_id, second_id), decided)


def _lacking(differing: Sequence[Difference], decided: Container[tuple[int, int]]) -> list[Difference]:
    return [d for d in differing if any((d.feedback_id, id) not in decided for id in (*d.first, *d.second))]


def compare(project: Project, first_id: int, second_id: int) -> Comparison:
    overlap = _overlap_now(project, first_id, second_id)
    differing, shared = overlap.differing, overlap.rows.keys()
    with project.reading() as db:
        tag_list, samples = tags.by_id(db), [AuditSample(db, first_id), AuditSample(db, second_id)]
        drawn = (
            row.feedback_id
            for run_id, sample in zip((first_id, second_id), samples, strict=True)
            for row in runs.rows(db, run_id, sample.audit.complete)
        )
        complete = _fair(shared & complete_reviews.covered(db).keys(), drawn, len(shared))
    right = {(d.feedback_id, d.tag_id): d.verdict == "yes" for d in samples[1].decided}
    audited = complete | {row.feedback_id or 0 for sample in samples for row in sample.rows}

    def counted(id: int, uses: Uses) -> tuple[int, int]:
        return sum(uses.values()), sum(rows for tag_id, rows in uses.items() if right.get((id, tag_id)))

    # As in an audit, only the unbroken start of the random order is a fair sample. So are the audits' rows.
    waiting = _lacking(differing, right)
    in_order = differing[: differing.index(waiting[0])] if waiting else differing
    decided = {d.feedback_id for d in differing} - {d.feedback_id for d in waiting}
    fair = _fair(decided, [*audited, *(d.feedback_id for d in in_order)], len(differing))
    reviewed = [
        DifferingRow(*counted(id, first), *counted(id, second))
        for id, first, second in differing
        if id in fair
    ]

    firsts = {**overlap.same, **{d.feedback_id: d.first for d in differing}}
    checked = {
        id: AuditedRow(*counted(id, firsts[id]))
        for id in audited & shared
        if all((id, tag_id) in right for tag_id in firsts[id])
    }
    same_tags, first_tags = _tags(overlap.same.values()), _tags(firsts.values())
    same = [row for id, row in checked.items() if id in overlap.same]
    same_precision = estimate_precision(same, Population(len(overlap.same), same_tags))
    first_precision = estimate_precision(list(checked.values()), Population(len(shared), first_tags))
    second_tags = same_tags + _tags(d.second for d in differing)
    change = estimate_difference(reviewed, len(differing), first_tags, second_tags, same_tags, same_precision)

    found, recall = estimate_found(reviewed, len(differing)), Measure(None, None)
    belonging = sum(overlap.rows[id] for (id, _tag_id), yes in right.items() if yes and id in complete)
    if belonging and len(complete) >= min(MINIMUM_AUDIT, len(shared)):
        in_all = belonging * sum(overlap.rows.values()) / sum(overlap.rows[id] for id in complete)
        hits = sum(counted(id, firsts[id])[1] for id in complete)
        recall = Measure(hits / belonging, found and found.scaled(1 / in_all).within(-1, 1))
    return Comparison(
        len(shared),
        len(differing),
        overlap.quoted,
        len(reviewed),
        waiting,
        outcome(reviewed, len(differing)),
        Measure(first_precision.estimate if first_precision else None, change),
        recall,
        found,
        _changes(differing, right, tag_list),
    )


def _fair(reviewed: set[int], drawn: Iterable[int | None], total: int) -> set[int]:
    """Those that were drawn at random, or all of them if few are missing."""
    return reviewed if len(reviewed) >= NEARLY_ALL * total else reviewed.intersection(drawn)


def _tags(uses: Iterable[Uses]) -> int:
    return sum(sum(each.values()) for each in uses)


def _changes(
    differing: Sequence[Difference], right: Mapping[tuple[int, int], bool], tag_list: Mapping[int, Tag]
) -> list[TagChange]:
    found: defaultdict[tuple[int, str], dict[int, int]] = defaultdict(dict)
    for d in differing:
        for id in {*d.first, *d.second}:
            if gain := d.second.get(id, 0) - d.first.get(id, 0):
                found[id, "gained" if gain > 0 else "lost"][d.feedback_id] = abs(gain)
                if (is_right := right.get((d.feedback_id, id))) is not None:
                    found[id, "better" if is_right == (gain > 0) else "worse"][d.feedback_id] = abs(gain)

    def rows(id: int, what: str) -> Rows:
        return Rows(sum(found[id, what].values()), list(found[id, what]))

    changes = [
        TagChange(tag_list[id], *(rows(id, what) for what in ("gained", "lost", "better", "worse")))
        for id in {id for id, _what in found}
    ]
    return sorted(changes, key=lambda change: (-change.gained.total - change.lost.total, change.tag.name))


def _overlap_now(project: Project, first_id: int, second_id: int) -> _Overlap:
    revision, left_out = project.revision().without_reviews, project.read(quoted.ids)
    return project.cache.get(
        ("overlap", first_id, second_id),
        (revision, left_out),
        lambda: _overlap(project, first_id, second_id, left_out, revision),
    )


def _overlap(
    project: Project, first_id: int, second_id: int, left_out: Container[int], revision: settings.Revision
) -> _Overlap:
    differing, same, shared_rows, given_away = [], {}, {}, 0
    with project.reading() as db:
        for id, rows, first, second in tallies.side_by_side(db, first_id, second_id):
            if id in left_out:
                given_away += 1
                continue
            shared_rows[id] = rows
            if first == second:
                same[id] = first
            else:
                differing.append(Difference(id, first, second))
    differing.sort(key=lambda d: digest(f"{revision.identity} {d.feedback_id}"))
    return _Overlap(differing, same, shared_rows, given_away)
