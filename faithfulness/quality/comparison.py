"""Two taggers over the same feedback."""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from faithfulness.domain import Tag
from faithfulness.project import Project
from faithfulness.quality.precision import AuditSample
from faithfulness.stats.comparison import DifferingRow, estimate_difference
from faithfulness.stats.precision import Estimate, Population, estimate_precision
from faithfulness.store import settings, tags, tallies
from faithfulness.store.tallies import Uses
from faithfulness.text import digest


class Difference(NamedTuple):
    """A feedback that the two runs tagged differently."""

    feedback_id: int
    first: Uses
    second: Uses


class _Overlap(NamedTuple):
    differing: Sequence[Difference]
    same: frozenset[int]
    same_rows: int
    same_tags: int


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


@dataclass(frozen=True, slots=True)
class Comparison:
    shared: int
    differing: int
    unreviewed: Sequence[Difference]
    """In the random order in which they must be reviewed."""
    difference: Estimate | None
    """The second run's precision less the first's."""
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
    with project.reading() as db:
        tag_list, samples = tags.by_id(db), [AuditSample(db, first_id), AuditSample(db, second_id)]
    right = {(d.feedback_id, d.tag_id): d.verdict == "yes" for d in samples[1].decided}
    waiting = _lacking(overlap.differing, right)

    def counted(d: Difference, uses: Uses) -> tuple[int, int]:
        return sum(uses.values()), sum(rows for id, rows in uses.items() if right[d.feedback_id, id])

    differing = overlap.differing
    # As in an audit, only the unbroken start of the random order is a fair sample.
    usable = differing[: differing.index(waiting[0])] if waiting else differing
    first_tags = overlap.same_tags + sum(sum(d.first.values()) for d in differing)
    second_tags = overlap.same_tags + sum(sum(d.second.values()) for d in differing)
    difference = None
    if differing and first_tags and second_tags:
        reviewed = [DifferingRow(*counted(d, d.first), *counted(d, d.second)) for d in usable]
        same_precision = _same_precision(overlap, max(samples, key=lambda sample: len(sample.rows)))
        difference = estimate_difference(
            reviewed, len(differing), first_tags, second_tags, overlap.same_tags, same_precision
        )

    changes = _changes(differing, right, tag_list)
    return Comparison(len(overlap.same) + len(differing), len(differing), waiting, difference, changes)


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


def _same_precision(overlap: _Overlap, sample: AuditSample) -> Estimate | None:
    audited = [sample.audited(row) for row in sample.rows if row.feedback_id in overlap.same]
    return estimate_precision(audited, Population(overlap.same_rows, overlap.same_tags))


def _overlap_now(project: Project, first_id: int, second_id: int) -> _Overlap:
    version = project.revision().without_reviews
    return project.cache.get(
        ("overlap", first_id, second_id), version, lambda: _overlap(project, first_id, second_id, version)
    )


def _overlap(project: Project, first_id: int, second_id: int, version: settings.Revision) -> _Overlap:
    differing, same, same_rows, same_tags = [], set(), 0, 0
    with project.reading() as db:
        for id, rows, first, second in tallies.side_by_side(db, first_id, second_id):
            if first != second:
                differing.append(Difference(id, first, second))
            elif first:
                same.add(id)
                same_rows, same_tags = same_rows + rows, same_tags + sum(first.values())
    differing.sort(key=lambda d: digest(f"{version.identity} {d.feedback_id}"))
    return _Overlap(differing, frozenset(same), same_rows, same_tags)
