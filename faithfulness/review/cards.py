"""What a reviewer is shown of a feedback, on the desk and in the table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from faithfulness.decisions import Decision
from faithfulness.domain import Tag
from faithfulness.project import Project
from faithfulness.quality import comparison
from faithfulness.runs import results
from faithfulness.runs.results import CaseResult, TagResult
from faithfulness.store import Database, queue, runs, tags
from faithfulness.store.queue import Filter


@dataclass(frozen=True, slots=True)
class Card:
    case: CaseResult
    contested: Sequence[TagResult]
    """Tags that one person added and another rejected."""
    rows: int
    columns: Mapping[str, str]


class TableLine(NamedTuple):
    case: CaseResult
    result: TagResult | None
    """None for feedback that has no tag."""
    predicted: bool = False


def of_feedback(project: Project, run_id: int, ids: Sequence[int], against: int | None = None) -> list[Card]:
    """`against` is a run whose tags are shown too."""
    differences = comparison.differences(project, against, run_id) if against else []
    other_tags = {d.feedback_id: frozenset(d.first) for d in differences if d.feedback_id in ids}
    with project.reading() as db:
        run, tag_list, decided = runs.existing(db, run_id), tags.by_id(db), results.decisions_of(db, ids)
        places = queue.rows_of(db, run.id, ids)
        firsts = runs.rows(db, run.id, (first for first, _rows in places.values()))
        cases = results.of_cases(db, run.id, [id for id in ids if id in places])
    values = {row.feedback_id: row.columns for row in firsts}
    found = []
    for id, own in cases.items():
        case = _with_tags_of_both(own, other_tags[id], tag_list, decided[id]) if id in other_tags else own
        columns = {name: value for name, value in zip(run.columns, values[id], strict=True) if value.strip()}
        found.append(Card(case, _contested(case, tag_list, decided[id]), places[id][1], columns))
    return found


def page_of(db: Database, view: Filter, size: int, number: int) -> list[TableLine]:
    """The tags that match on a page of feedback, and no others: what is done to all of them must spare the rest."""
    ids = queue.find(db, view, size, (number - 1) * size)
    matching, tag_list, decided = (
        queue.matching_tags(db, view, ids),
        tags.by_id(db),
        results.decisions_of(db, ids),
    )
    lines = []
    for id, case in results.of_cases(db, view.run_id, ids).items():
        every = [TableLine(case, result, True) for result in case.tags]
        every += [
            TableLine(case, result) for result in (*case.added, *_contested(case, tag_list, decided[id]))
        ]
        lines += [line for line in every if line.result and (id, line.result.tag.id) in matching]
        if not every:
            lines.append(TableLine(case, None))
    return lines


def _contested(
    case: CaseResult, tag_list: Mapping[int, Tag], decided: Mapping[int, Decision]
) -> list[TagResult]:
    predicted = {result.tag.id for result in case.tags}
    return [
        TagResult(tag_list[id], case.feedback, None, decision)
        for id, decision in decided.items()
        if decision.verdict is None and id in tag_list and id not in predicted
    ]


def _with_tags_of_both(
    case: CaseResult, others: frozenset[int], tag_list: Mapping[int, Tag], decided: Mapping[int, Decision]
) -> CaseResult:
    """In the tag list's order, which does not give away which tagger chose which."""
    ids = sorted(others | {result.tag.id for result in case.tags})
    both = [TagResult(tag_list[id], case.feedback, None, decided.get(id)) for id in ids]
    return replace(case, tags=both, added=[result for result in case.added if result.tag.id not in ids])
