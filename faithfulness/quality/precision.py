"""How many of a run's tags are right, and how many of those that belong it has, overall and tag by tag."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from faithfulness.domain import Tag
from faithfulness.project import Project
from faithfulness.quality import audit, evidence, mistakes
from faithfulness.quality.evidence import Known
from faithfulness.quality.mistakes import Mistake
from faithfulness.quality.scope import remembered
from faithfulness.stats.intervals import Estimate
from faithfulness.stats.precision import (
    MINIMUM_AUDIT,
    MINIMUM_PART,
    AuditedRow,
    Population,
    borrowed_share,
    estimate_precision,
    estimate_recall,
)
from faithfulness.store import Database, originals, reviews, runs, tags, tallies
from faithfulness.store.originals import Invented
from faithfulness.store.runs import Run, StoredRow
from faithfulness.store.tallies import TagTally

Trials = Mapping[int, AuditedRow]
"""One row's tags, given or belonging, and how each came out."""


@dataclass(frozen=True, slots=True)
class Share(Estimate):
    """An estimate, and the plain count behind it."""

    hits: int
    trials: int
    borrowed: int = 0
    """The trials in other runs' audits that it rests on as well."""
    guessed: bool = False
    """Whether it has so few trials of its own that it leans on the judge and on the other tags."""


@dataclass(frozen=True, slots=True)
class TagQuality:
    tag: Tag
    rows: int
    audited: int
    precision: Share | None
    recall: Share | None


@dataclass(frozen=True, slots=True)
class Quality:
    run: Run
    tags: int
    unjudged: int
    supported: float | None
    """The share that the judge supports, unchecked."""
    audit: audit.Audit
    audited: int
    """The rows that the figures rest on: the audit's, or more where complete reviews make a larger fair sample."""
    outdated: int
    reviewers: Sequence[str]
    precision: Share | None
    recall: Share | None
    usual: tuple[float, float] | None
    """The tagger's precision and recall over all the audits that speak for the run."""
    by_tag: Sequence[TagQuality]
    """Worst first, then those that no review speaks of."""
    mistakes: Sequence[Mistake]
    invented: Invented | None

    @property
    def scored(self) -> list[TagQuality]:
        return [tag for tag in self.by_tag if tag.precision or tag.recall]


class AuditSample:
    """The usable rows of a run's audit, with what people and the judge said of them."""

    def __init__(self, db: Database, run_id: int) -> None:
        self.audit = audit.progress(db, run_id)
        self.rows = runs.rows(db, run_id, self.audit.usable)
        self.decided = tallies.decided(db, run_id)
        self._by_pair = {(d.feedback_id, d.tag_id): d for d in self.decided}

    def audited(self, row: StoredRow, tag_ids: Iterable[int] | None = None) -> AuditedRow:
        decided = [self._by_pair[row.feedback_id or 0, id] for id in tag_ids or row.tag_ids]
        expected = _total(d.probability for d in decided)
        return AuditedRow(len(decided), sum(d.verdict == "yes" for d in decided), expected)

    def precision(self, run: Run, by_tag: Mapping[int, TagTally]) -> Estimate | None:
        population = Population(
            run.judgeable_rows,
            sum(tally.rows for tally in by_tag.values()),
            _total(tally.expected for tally in by_tag.values()),
        )
        return estimate_precision([self.audited(row) for row in self.rows], population)


class _Outcomes:
    """A run's own trials and those that it may borrow, for precision or for recall."""

    def __init__(self, own: Sequence[Trials], lent: Sequence[tuple[Trials, float]]) -> None:
        self.rows = _whole(own)
        self.by_tag: defaultdict[int, list[AuditedRow]] = defaultdict(list)
        for id, trial in (pair for row in own for pair in row.items()):
            self.by_tag[id].append(trial)
        self._borrowed = Counter(id for row, _weight in lent for id in row)
        self._hits, self._trials = defaultdict[int, float](float), defaultdict[int, float](float)
        for row, weight in [*((row, 1.0) for row in own), *lent]:
            for id, trial in row.items():
                self._hits[id] += weight * trial.right
                self._trials[id] += weight
        enough = self._trials and len(own) + len(lent) >= MINIMUM_AUDIT
        self.usual = sum(self._hits.values()) / sum(self._trials.values()) if enough else None

    def share(self, tag_id: int, direct: Estimate | None, judges: float | None = None) -> Share | None:
        """The `direct` estimate from its own trials, if there are enough for one."""
        own = self.by_tag[tag_id]
        if direct or self.usual is None or tag_id not in self._trials:
            return _counted(direct, own) if direct else None
        guess = fmean([self.usual, judges]) if judges else self.usual
        found = borrowed_share(self._hits[tag_id], self._trials[tag_id], guess)
        return replace(_counted(found, own), borrowed=self._borrowed[tag_id], guessed=True)


def of_run(project: Project, run_id: int) -> Quality:
    run = project.read(runs.existing, run_id)
    return remembered(
        project, ("quality", run_id), _version(project, run), lambda: _Sampled(project, run).quality()
    )


def overall(project: Project, run: Run) -> Estimate | None:
    """The precision alone."""
    return remembered(
        project, ("precision", run.id), _version(project, run), lambda: _Sampled(project, run).precision
    )


def _version(project: Project, run: Run) -> object:
    return project.read(evidence.version), run, project.read(tallies.last_judgement)


class _Sampled:
    """A run's audit, or its complete reviews where they are the larger fair sample."""

    def __init__(self, project: Project, run: Run) -> None:
        self._project, self._run, self._complete = project, run, evidence.audited(project, run)
        self._sample = sample = project.read(AuditSample, run.id)
        judged = run, project.read(tallies.last_judgement)
        self._tallies = remembered(
            project, ("tallies", run.id), judged, lambda: project.read(tallies.by_tag, run.id)
        )
        self._tags = sum(tally.rows for tally in self._tallies.values())
        self._given = [trials for row in self._complete if (trials := _given(row))]
        if len(self._given) > len(sample.rows):
            self.precision = estimate_precision(
                _whole(self._given), Population(run.judgeable_rows, self._tags)
            )
        else:
            self._given = [{id: sample.audited(row, [id]) for id in row.tag_ids} for row in sample.rows]
            self.precision = sample.precision(run, self._tallies)

    def quality(self) -> Quality:
        run, sample, complete = self._run, self._sample, self._complete
        footing = evidence.footing(self._project, run)
        lent = [(row, loan.weight) for loan in footing.loans for row in loan.rows]
        precisions = _Outcomes(self._given, [(_given(row), weight) for row, weight in lent])
        recalls = _Outcomes([*map(_belonging, complete)], [(_belonging(row), weight) for row, weight in lent])
        recall = estimate_recall(recalls.rows, len(complete), run.rows - run.no_feedback)
        judged = sum(tally.judged for tally in self._tallies.values())
        ids = {row.feedback_id or 0 for row in sample.rows} | {row.feedback_id for row in complete}
        with self._project.reading() as db:
            tag_list = tags.by_id(db)
            in_use = (tag for id, tag in tag_list.items() if id in self._tallies or id in recalls.by_tag)
            return Quality(
                run,
                self._tags,
                self._tags - judged,
                sum(tally.supported for tally in self._tallies.values()) / judged if judged else None,
                sample.audit,
                max(len(self._given), len(complete)),
                max(sample.audit.outdated, tallies.outdated_among(db, ids)),
                reviews.reviewers_of(db, ids),
                _counted(self.precision, precisions.rows) if self.precision else None,
                _counted(recall, recalls.rows) if recall else None,
                (precisions.usual, recalls.usual) if precisions.usual and recalls.usual else None,
                sorted((self._of_tag(tag, precisions, recalls, recall) for tag in in_use), key=_worst_first),
                mistakes.among(db, sample.decided, tag_list),
                originals.invented(db, run.id),
            )

    def _of_tag(
        self, tag: Tag, precisions: _Outcomes, recalls: _Outcomes, recall: Estimate | None
    ) -> TagQuality:
        """A tag has a figure of its own only where the run has."""
        rows, own = self._run.rows - self._run.no_feedback, precisions.by_tag[tag.id]
        caught = recall and estimate_recall(recalls.by_tag[tag.id], len(self._complete), rows, MINIMUM_PART)
        if not (tally := self._tallies.get(tag.id)):
            return TagQuality(tag, 0, 0, None, recalls.share(tag.id, caught))
        population = Population(tally.rows, tally.rows, tally.expected)
        right = self.precision and estimate_precision(own, population, MINIMUM_PART)
        precision = precisions.share(tag.id, right, tally.expected and tally.expected / tally.rows)
        return TagQuality(tag, tally.rows, len(own), precision, recalls.share(tag.id, caught))


def _whole(rows: Sequence[Trials]) -> list[AuditedRow]:
    return [AuditedRow(len(row), sum(each.right for each in row.values())) for row in rows]


def _given(row: Known) -> Trials:
    return {id: AuditedRow(1, id in row.right) for id in row.given if id <= row.last_tag_id}


def _belonging(row: Known) -> Trials:
    return {id: AuditedRow(1, id in row.given) for id in row.right}


def _counted(found: Estimate, rows: Sequence[AuditedRow]) -> Share:
    hits, trials = sum(row.right for row in rows), sum(row.tags for row in rows)
    return Share(found.estimate, found.low, found.high, hits, trials)


def _total(values: Iterable[float | None]) -> float | None:
    given = list(values)
    return None if None in given else sum(value or 0 for value in given)


def _worst_first(quality: TagQuality) -> tuple[float, int, str]:
    shares = [share.estimate for share in (quality.precision, quality.recall) if share]
    return min(shares, default=2), -quality.rows, quality.tag.name
