"""The tags that a run hands back. The judge changes them only where reviews show that this helps."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

from faithfulness.domain import Case, Tag
from faithfulness.errors import JudgeError
from faithfulness.i18n import _
from faithfulness.judges.base import Teaching
from faithfulness.project import Project
from faithfulness.runs import results, teaching
from faithfulness.runs.results import CaseResult
from faithfulness.store import complete_reviews, judgements, runs

if TYPE_CHECKING:
    from faithfulness.judges.local import LocalJudge

FEWEST_REVIEWS = 30

# Losing a right tag costs more than keeping a wrong one, so a bare no is not enough to drop it.
_DROP_BELOW = 0.35
_ADD_FROM = 0.5
_MOST_TESTED = 1_000
_LEAST_GAIN = 0.5  # More than one good drop gives.
_CHUNK = 1_000


class Edit(NamedTuple):
    """What the judge would change of one case's tags."""

    dropped: tuple[Tag, ...] = ()
    added: tuple[Tag, ...] = ()


class _TestRow(NamedTuple):
    case: Case
    right: frozenset[int]
    last_tag_id: int
    """Nothing is known of unpredicted tags with a higher id."""


@dataclass(frozen=True, slots=True)
class Corrections:
    tested: int = 0
    """The reviewed rows on which the judge's changes were tried. Each was held out from its own review."""
    good: int = 0
    bad: int = 0
    edits: Mapping[int, Edit] | None = field(default=None, repr=False)
    """By feedback id. None where the tagger's tags stay."""
    failure: str = ""
    """Why the judge could not be asked."""

    def tags(self, case: CaseResult) -> list[str]:
        edit = self._edit(case)
        kept = [r.tag for r in (*case.tags, *case.added) if r.people_verdict != "no"]
        return [tag.name for tag in (*kept, *edit.added) if tag not in edit.dropped]

    def origin(self, case: CaseResult) -> str:
        """Who changed this row's tags, and how."""
        edit = self._edit(case)
        changes = {
            "dropped by review": [r.tag for r in case.tags if r.people_verdict == "no"],
            "added by review": [r.tag for r in case.added],
            "dropped by judge": edit.dropped,
            "added by judge": edit.added,
        }
        return "\n".join(f"{tag.name}: {how}" for how, tags in changes.items() for tag in tags) or "unchanged"

    @property
    def sentence(self) -> str:
        if self.failure:
            return _(
                "Corrected tags are the tagger's, with people's decisions. The judge could not be asked. {problem}",
                problem=self.failure,
            )
        if self.tested < FEWEST_REVIEWS:
            return _(
                "Corrected tags are the tagger's, with people's decisions. The judge changes none until {count} "
                "reviewed rows show that it helps.",
                count=FEWEST_REVIEWS,
            )
        tried = _(
            "Tried on {rows:,} reviewed rows, its changes were right {good:,} times and wrong {bad:,}.",
            rows=self.tested,
            good=self.good,
            bad=self.bad,
        )
        if self.edits is None:
            kept = _(
                "Corrected tags are the tagger's, with people's decisions. The judge changed none, since "
                "reviews do not show a clear gain."
            )
            return f"{kept} {tried}"
        changed = _(
            "Corrected tags hold people's decisions and the judge's changes: {dropped:,} dropped, {added:,} added.",
            dropped=sum(len(edit.dropped) for edit in self.edits.values()),
            added=sum(len(edit.added) for edit in self.edits.values()),
        )
        return f"{changed} {tried}"

    def _edit(self, case: CaseResult) -> Edit:
        """Rows that repeat a feedback may each have other tags."""
        edit = (self.edits or {}).get(case.id, Edit())
        own = {result.tag.id: result.tag for result in case.tags}
        return Edit(tuple(own[tag.id] for tag in edit.dropped if tag.id in own), edit.added)


def of_run(project: Project, run_id: int) -> Corrections:
    version = (project.revision(), project.read(runs.existing, run_id).usage)
    try:
        return project.cache.get(("corrections", run_id), version, lambda: _worked_out(project, run_id))
    except JudgeError as error:  # A team that judges with an LLM may have no way to get the encoder.
        return Corrections(failure=str(error))


def _worked_out(project: Project, run_id: int) -> Corrections:
    if len(_reviewed(project, run_id, teaching.current(project))) < FEWEST_REVIEWS:
        return Corrections()
    judge, taught = teaching.local(project, run_id)
    reviewed = _reviewed(project, run_id, taught)
    may_add = any(one.last_tag_id for one in reviewed)
    edits = _edits(judge, [one.case for one in reviewed], may_add)
    drops = [
        tag.id not in one.right for one, edit in zip(reviewed, edits, strict=True) for tag in edit.dropped
    ]
    adds = [
        tag.id in one.right
        for one, edit in zip(reviewed, edits, strict=True)
        for tag in edit.added
        if tag.id <= one.last_tag_id
    ]
    good = sum(drops) + sum(adds)
    tried = Corrections(len(reviewed), good, len(drops) + len(adds) - good)
    # What each change adds to F1, near enough, where F1 is about 0.8.
    gain = sum(0.4 if right else -0.6 for right in drops) + sum(0.6 if right else -0.4 for right in adds)
    return (
        replace(tried, edits=_edits_of_run(project, run_id, judge, taught, may_add))
        if gain >= _LEAST_GAIN
        else tried
    )


def _reviewed(project: Project, run_id: int, taught: Teaching) -> list[_TestRow]:
    """Complete reviews if there are enough. Others can only show whether dropping helps."""
    ids = {review.case.id for review in taught.complete_reviews} | {e.feedback_id for e in taught.examples}
    in_run = {case.id: case for case in project.read(judgements.all_cases, run_id, ids, taught.by_id)}
    complete = [
        _TestRow(
            in_run.get(review.case.id, review.case),
            frozenset(tag.id for tag in review.right_tags),
            review.last_tag_id,
        )
        for review in taught.complete_reviews
        if review.case.tags or review.case.id in in_run
    ]
    if len(complete) >= FEWEST_REVIEWS:
        return complete[-_MOST_TESTED:]
    by_feedback = defaultdict(list)
    for example in taught.examples:
        if not example.added:
            by_feedback[example.feedback_id].append(example)
    verdicts = [example.verdict for several in by_feedback.values() for example in several]
    if verdicts.count("no") > verdicts.count("yes"):
        return []  # A collection of the tagger's mistakes would make any drop look good.
    return [
        _TestRow(
            replace(in_run.get(id, Case(several[0].feedback, ())), tags=tuple(e.tag for e in several)),
            frozenset(e.tag.id for e in several if e.verdict == "yes"),
            0,
        )
        for id, several in list(by_feedback.items())[-_MOST_TESTED:]
    ]


def _edits_of_run(
    project: Project, run_id: int, judge: "LocalJudge", taught: Teaching, may_add: bool
) -> dict[int, Edit]:
    """Whatever people have decided or dispute is left alone."""
    with project.reading() as db:
        ids, complete = judgements.case_ids(db, run_id), complete_reviews.covered(db)
    found, listed = {}, taught.by_id
    for start in range(0, len(ids), _CHUNK):
        with project.reading() as db:
            cases = judgements.all_cases(db, run_id, ids[start : start + _CHUNK], listed)
            decided = results.decisions_of(db, [case.id for case in cases])
        for case, edit in zip(cases, _edits(judge, cases, may_add), strict=True):
            decisions = decided[case.id]
            dropped = tuple(tag for tag in edit.dropped if tag.id not in decisions)
            standing = [tag for tag in case.tags if tag not in dropped and tag.id not in decisions]
            standing += [tag for id, d in decisions.items() if d.verdict != "no" and (tag := listed.get(id))]
            undecided = (
                tag for tag in edit.added if tag.id not in decisions and tag.id > complete.get(case.id, 0)
            )
            if (edit := Edit(dropped, _with_room(undecided, standing))) != Edit():
                found[case.id] = edit
    return found


def _edits(judge: "LocalJudge", cases: Sequence[Case], may_add: bool) -> list[Edit]:
    column = {tag.id: place for place, tag in enumerate(judge.tags)}
    edits = []
    for case, probabilities in zip(cases, judge.belonging(cases), strict=True):
        dropped = tuple(tag for tag in case.tags if probabilities[column[tag.id]] < _DROP_BELOW)
        likely = sorted(
            (probabilities >= _ADD_FROM).nonzero()[0].tolist(), key=lambda place: -probabilities[place]
        )
        missed = (judge.tags[place] for place in likely if may_add and judge.tags[place] not in case.tags)
        edits.append(Edit(dropped, _with_room(missed, [tag for tag in case.tags if tag not in dropped])))
    return edits


def _with_room(wanted: Iterable[Tag], standing: Sequence[Tag]) -> tuple[Tag, ...]:
    """A kind that allows one tag a row gets no second."""
    taken, added = {tag.kind for tag in standing}, []
    for tag in wanted:
        if not (tag.one_a_row and tag.kind in taken):
            added.append(tag)
            taken.add(tag.kind)
    return tuple(added)
