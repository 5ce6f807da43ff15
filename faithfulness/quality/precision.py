"""How many of a run's tags are right, overall and tag by tag."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from faithfulness.domain import Tag
from faithfulness.project import Project
from faithfulness.quality import audit
from faithfulness.stats.precision import MINIMUM_PART, AuditedRow, Estimate, Population, estimate_precision
from faithfulness.store import Database, feedback, reviews, runs, tags, tallies
from faithfulness.store.runs import Run, StoredRow
from faithfulness.store.tallies import Decided, TagTally

_QUOTES = 2


@dataclass(frozen=True, slots=True)
class TagQuality:
    tag: Tag
    rows: int
    audited: int
    precision: Estimate | None
    supported: float | None
    """The share that the judge supports, unchecked."""
    wrong_quotes: Sequence[str]


@dataclass(frozen=True, slots=True)
class Mistake:
    """How often reviewers gave a tag that the tagger had not, in place of a wrong one or besides the others."""

    predicted: Tag | None
    right: Tag
    feedback_ids: Sequence[int]


@dataclass(frozen=True, slots=True)
class Quality:
    run: Run
    tags: int
    unjudged: int
    supported: float | None
    audit: audit.Audit
    reviewers: Sequence[str]
    precision: Estimate | None
    by_tag: Sequence[TagQuality]
    """Worst first, then those with too few reviews to say."""
    confusions: Sequence[Mistake]
    missed: Sequence[Mistake]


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


def of_run(project: Project, run_id: int) -> Quality:
    with project.reading() as db:
        run, tag_list = runs.existing(db, run_id), tags.by_id(db)
        sample, by_tag = AuditSample(db, run_id), tallies.by_tag(db, run_id)
        quotes = _wrong_quotes(db, sample.decided)
        reviewers = reviews.reviewers_of(db, (row.feedback_id for row in sample.rows))
    audited = defaultdict(list)
    for row in sample.rows:
        for id in row.tag_ids:
            audited[id].append(sample.audited(row, [id]))
    precision = sample.precision(run, by_tag)
    qualities = [
        TagQuality(
            tag_list[id],
            tally.rows,
            len(audited[id]),
            precision
            and estimate_precision(
                audited[id], Population(tally.rows, tally.rows, tally.expected), MINIMUM_PART
            ),
            _supported([tally]),
            quotes[id],
        )
        for id, tally in by_tag.items()
    ]
    qualities.sort(key=lambda q: (q.precision.estimate if q.precision else 2, -q.rows))
    total, judged = sum(t.rows for t in by_tag.values()), sum(t.judged for t in by_tag.values())
    mistakes = _mistakes(sample.decided, tag_list)
    return Quality(
        run,
        total,
        total - judged,
        _supported(list(by_tag.values())),
        sample.audit,
        reviewers,
        precision,
        qualities,
        confusions=[mistake for mistake in mistakes if mistake.predicted],
        missed=[mistake for mistake in mistakes if not mistake.predicted],
    )


def _total(values: Iterable[float | None]) -> float | None:
    given = list(values)
    return None if None in given else sum(value or 0 for value in given)


def _supported(by_tag: Sequence[TagTally]) -> float | None:
    judged = sum(tally.judged for tally in by_tag)
    return sum(tally.supported for tally in by_tag) / judged if judged else None


def _wrong_quotes(db: Database, decided: Sequence[Decided]) -> defaultdict[int, list[str]]:
    seen: Counter[int] = Counter()
    chosen = []
    for d in decided:
        if d.predicted and d.verdict == "no" and seen[d.tag_id] < _QUOTES:
            seen[d.tag_id] += 1
            chosen.append(d)
    texts = feedback.texts(db, (d.feedback_id for d in chosen))
    quotes = defaultdict(list)
    for d in chosen:
        quotes[d.tag_id].append(texts[d.feedback_id])
    return quotes


def _mistakes(decided: Sequence[Decided], tag_list: Mapping[int, Tag]) -> list[Mistake]:
    """An added tag stands in for a rejected one of its kind. Without one, it was missed. The commonest first."""
    rejected = defaultdict(list)
    for d in decided:
        if d.predicted and d.verdict == "no":
            rejected[d.feedback_id].append(tag_list[d.tag_id])
    found: defaultdict[tuple[Tag | None, Tag], list[int]] = defaultdict(list)
    for d in decided:
        if not d.predicted and d.verdict == "yes":
            right = tag_list[d.tag_id]
            wrong = next((tag for tag in rejected[d.feedback_id] if tag.kind == right.kind), None)
            found[wrong, right].append(d.feedback_id)
    return sorted((Mistake(*pair, ids) for pair, ids in found.items()), key=lambda m: -len(m.feedback_ids))
