"""How many of a run's rows truly have each tag, missed ones included."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from faithfulness.domain import Tag
from faithfulness.project import Project
from faithfulness.quality import evidence
from faithfulness.quality.evidence import Footing, Known
from faithfulness.quality.scope import Families, Scope, remembered, rows_of, vectors
from faithfulness.stats.counts import Grounds, Unreviewed, estimate_counts
from faithfulness.stats.intervals import Estimate
from faithfulness.stats.samples import Tally
from faithfulness.store import runs, tags
from faithfulness.store.runs import Run

_FITTED_ROWS = 1_600
_SAMPLED_ROWS = 2_000
_PROBED_ROWS = 30


@dataclass(frozen=True, slots=True)
class Count:
    """A parent's figures are of the rows that have it or any tag under it."""

    tag: Tag
    family: tuple[int, ...]
    """Its id, and those of the tags under it."""
    tagged: int
    corrected: int
    """The tagger's count, put right on the reviewed rows alone."""
    interval: Estimate | None
    """In whole rows. None where no audit speaks of the tag."""
    seen: int
    """The audited rows, its own or borrowed, on which it was given or belongs."""
    depth: int = 0

    @property
    def estimate(self) -> int:
        return round(self.interval.estimate) if self.interval else self.corrected


@dataclass(frozen=True, slots=True)
class TrueCounts:
    run: Run
    scope: Scope
    rows: int
    reviewed: int
    """The rows that have a blind, complete review."""
    footing: Footing
    by_tag: Sequence[Count]
    """Every tag on the list, largest first, each parent followed by its children."""

    @property
    def in_use(self) -> list[Count]:
        return [count for count in self.by_tag if count.tagged or count.estimate]


def of_scope(project: Project, scope: Scope) -> TrueCounts:
    return evidence.current(project, ("counts", scope), lambda: _Counting(project, scope).finish())


class _Counting:
    def __init__(self, project: Project, scope: Scope) -> None:
        self.project, self.scope = project, scope
        with project.reading() as db:
            self.run, self.tags = runs.existing(db, scope.run_id), tags.by_id(db)
        self.rows, self.footing = rows_of(project, self.run, scope), evidence.footing(project, self.run)
        self.reviewed = evidence.known(project, self.rows[self.rows.among(evidence.covered(project))].pairs())

    def finish(self) -> TrueCounts:
        alone = {count.tag.id: count for count in self._counts([(id,) for id in self.tags])}
        families = [family for family in _families(self.tags) if len(family) > 1]
        parents = {count.tag.id: _totalled(count, alone, len(self.rows)) for count in self._counts(families)}
        by_tag = list(_in_order(list((alone | parents).values())))
        return TrueCounts(self.run, self.scope, len(self.rows), len(self.reviewed), self.footing, by_tag)

    def _counts(self, families: Sequence[tuple[int, ...]]) -> Iterator[Count]:
        if not families:
            return
        columns, reviewed = Families(families), self.reviewed
        tagged = columns.tally(self.rows).tagged
        corrected = (
            tagged + columns.totals(map(_best, reviewed)) - columns.totals(row.given for row in reviewed)
        )
        sure = columns.totals(row.right for row in reviewed)
        lists, in_use = Counter(row.last_tag_id for row in reviewed), self.rows.tag_ids()
        # Reviews outside an audit are not a fair sample, and serve only to say what is still possible.
        for place, (estimate, seen) in enumerate(self._audited(columns)):
            family = families[place]
            newest = max(min(family), *(id * (id in in_use) for id in family))
            unsure = len(self.rows) - sum(
                rows for last_tag_id, rows in lists.items() if last_tag_id >= newest
            )
            interval = estimate if unsure else Estimate(0, 0, 0)
            interval = interval and _whole(
                interval.within(sure[place], min(sure[place] + unsure, len(self.rows)))
            )
            yield Count(
                self.tags[family[0]], family, int(tagged[place]), int(corrected[place]), interval, seen
            )

    def _audited(self, columns: Families) -> list[tuple[Estimate | None, int]]:
        """The slow part, which most reviews leave as it is."""
        judged = self.project.read(vectors, self.rows.feedback_ids[:_PROBED_ROWS].tolist()) is not None
        key = ("fit", self.scope, columns.families)
        return remembered(self.project, key, (self.footing, judged), lambda: self._fit(columns))

    def _fit(self, columns: Families) -> list[tuple[Estimate | None, int]]:
        own_ids = {row.feedback_id for row in self.footing.own}
        rest = self.rows[~self.rows.among(own_ids)]
        sample = rest[:_SAMPLED_ROWS]
        repeats = np.unique(rest.feedback_ids, return_counts=True)[1]
        unreviewed = Unreviewed(
            columns.tally(rest),
            columns.flags([given for _id, given in sample.pairs()]),
            self.project.read(vectors, sample.feedback_ids.tolist()),
            (repeats**2).sum() / max(len(rest), 1),
        )
        found = self._grounds(columns)
        certain = columns.totals(_best(row) for row in self.reviewed if row.feedback_id in own_ids)
        seen = (found.rows.asked & (found.rows.given | found.rows.right)).sum(axis=0).tolist()
        asked = found.rows.asked.sum(axis=0)
        return [
            (estimate.moved(certain[place]) if estimate and asked[place] else None, seen[place])
            for place, estimate in enumerate(estimate_counts(found, unreviewed))
        ]

    def _grounds(self, columns: Families) -> Grounds:
        own, loans = self.footing.own[:_FITTED_ROWS], self.footing.loans
        rows = [*own, *(row for loan in loans for row in loan.rows)]
        ids = [row.feedback_id for row in rows]
        is_own = np.isin(ids, self.rows.feedback_ids) & (np.arange(len(rows)) < len(own))
        lenders = [loan.run for loan in loans] + ([] if self.scope.is_whole else [self.run])
        usual = [columns.tally(rows_of(self.project, run)) for run in lenders]
        return Grounds(
            evidence.labelled(rows, columns),
            is_own,
            np.array([1.0] * len(own) + [loan.weight for loan in loans for _row in loan.rows]),
            self.project.read(vectors, ids),
            Tally(
                sum(each.rows for each in usual), sum((each.tagged for each in usual), np.zeros(len(columns)))
            ),
        )


def _best(row: Known) -> tuple[int, ...]:
    """Where the review is older than a tag, the tagger's word is all there is."""
    return (*row.right, *(id for id in row.given if id > row.last_tag_id))


def _whole(count: Estimate) -> Estimate:
    return Estimate(round(count.estimate), round(count.low), round(count.high))


def _families(tag_list: Mapping[int, Tag]) -> list[tuple[int, ...]]:
    """Each tag's id, followed by those of all the tags under it."""
    by_name = {tag.name: tag for tag in tag_list.values()}
    found = {id: [id] for id in tag_list}
    for id, tag in tag_list.items():
        while tag.parent in by_name and id not in found[(tag := by_name[tag.parent]).id]:
            found[tag.id].append(id)
    return [tuple(family) for family in found.values()]


def _totalled(parent: Count, alone: Mapping[int, Count], rows: int) -> Count:
    """The sum of its children, less their rows in common. Its interval was estimated as a whole."""
    if not parent.interval or not parent.interval.width:
        return parent
    children = [alone[id] for id in parent.family]
    once = max(parent.corrected, 1) / max(sum(child.corrected for child in children), 1)
    estimates = [child.estimate for child in children]
    total = min(max(round(once * sum(estimates)), *estimates), rows)
    return replace(
        parent, interval=Estimate(total, min(parent.interval.low, total), max(parent.interval.high, total))
    )


def _in_order(counts: Sequence[Count]) -> Iterator[Count]:
    names, under = {count.tag.name for count in counts}, defaultdict(list)
    for count in sorted(counts, key=lambda count: (-count.estimate, -count.tagged, count.tag.name)):
        under[count.tag.parent if count.tag.parent in names else ""].append(count)

    def walk(parent: str, depth: int) -> Iterator[Count]:
        for count in under[parent]:
            yield replace(count, depth=depth)
            yield from walk(count.tag.name, depth + 1)

    return walk("", 0)
