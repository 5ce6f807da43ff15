"""A run's results, for a script or a spreadsheet."""

from collections.abc import Iterator
from typing import BinaryIO

from faithfulness.files.writing import Cell, Format, write_table
from faithfulness.project import Project
from faithfulness.runs import corrections, results
from faithfulness.runs.corrections import Corrections
from faithfulness.runs.results import CaseResult, TagResult
from faithfulness.store import originals, tags
from faithfulness.store.runs import Run
from faithfulness.text import tag_key

_INPUT = ("id", "feedback", "tags")


def records(project: Project, run_id: int) -> Iterator[dict[str, object]]:
    """The command line's JSON Lines."""
    for row, case in results.of_rows(project, run_id):
        record: dict[str, object] = {"id": row.id, "feedback": row.feedback, "score": case.score}
        record["verdicts"] = [_verdict(result) for result in case.tags]
        if record["score"] is None:
            record["note"] = case.no_score_because
        yield record


def _verdict(result: TagResult) -> dict[str, object]:
    probability = result.judgement.probability if result.judgement else None
    record: dict[str, object] = {
        "tag": result.tag.name,
        "statement": result.statement,
        "reason": result.reason,
        "verdict": result.verdict,
        "probability": None if probability is None else round(probability, 4),
        "source": result.source,
    }
    if result.verdict is None:
        record["error"] = result.error
    if result.disputed:
        record["disputed"] = True
    if result.source == "judge" and result.judgement and result.judgement.unsure:
        record["unsure"] = True
    if result.judgement and result.judgement.model:
        record["model"] = result.judgement.model
    if result.judgement and result.judgement.contested:
        record["contested"] = True
    return record


def write_run(project: Project, run: Run, stream: BinaryIO, format: Format) -> None:
    """A workbook is the user's own file with the results beside it. The other formats have fixed names, for scripts."""
    headings = project.read(originals.headings, run.id) if format == "xlsx" else []
    corrected = corrections.of_run(project, run.id)
    header, records = (
        (headings, _as_written(project, run, corrected))
        if headings
        else _under_our_names(project, run, corrected)
    )
    write_table(stream, format, [*header, *results.COLUMNS], records)


def _as_written(project: Project, run: Run, corrected: Corrections) -> Iterator[list[Cell]]:
    with project.reading() as db:
        for row, case in results.of_rows(project, run.id):
            found = _results(case, corrected)
            for line in originals.lines(db, run.id, row.number, row.feedback):
                yield [*line, *found]


def _under_our_names(
    project: Project, run: Run, corrected: Corrections
) -> tuple[list[str], Iterator[list[Cell]]]:
    ours = set(map(tag_key, _INPUT + results.COLUMNS))
    own = [f"{name} (original)" if tag_key(name) in ours else name for name in run.columns]
    tag_list = project.read(tags.by_id)

    def rows() -> Iterator[list[Cell]]:
        for row, case in results.of_rows(project, run.id):
            yield [
                row.id,
                row.feedback,
                [tag_list[id].name for id in row.tag_ids],
                *row.columns,
                *_results(case, corrected),
            ]

    return [*_INPUT, *own], rows()


def _results(case: CaseResult, corrected: Corrections) -> list[Cell]:
    return [
        case.score,
        "\n".join(f"{r.tag.name}: {r.verdict or 'unjudged'}" for r in case.tags),
        "\n".join(f"{r.tag.name}: {r.reason or r.error}" for r in case.tags),
        "\n".join(f"{r.tag.name}: {_decider(r)}" for r in (*case.tags, *case.added)),
        case.supported_tags,
        corrected.origin(case),
        corrected.tags(case),
    ]


def _decider(result: TagResult) -> str:
    if result.decision and result.people_verdict:
        return ", ".join(dict.fromkeys(review.reviewer for review in result.decision.reviews))
    return "judge (disputed)" if result.disputed else "judge" if result.verdict else "nobody"
