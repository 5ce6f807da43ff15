"""`judge` and `export`."""

import sys
import time
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from faithfulness.cli.common import (
    FILE,
    contents,
    judge_option,
    open_project,
    open_workspace,
    print_json_lines,
    printable,
    project_name,
    project_to_write,
    say,
)
from faithfulness.cli.output import format_for, output_option, stream_to
from faithfulness.errors import UserError
from faithfulness.judges.settings import JudgeKind, JudgeSettings

if TYPE_CHECKING:
    from faithfulness.files.rows import RowFile
    from faithfulness.files.writing import Format
    from faithfulness.project import Project
    from faithfulness.runs.judging import OnProgress
    from faithfulness.runs.status import Status


@click.command()
@click.argument("file", type=FILE)
@judge_option
@click.option("--name", metavar="RUN", help="The run's name. By default, the file's.")
@click.option("--format", type=click.Choice(["table", "jsonl"]), default="table", show_default=True)
@click.option(
    "--feedback-column",
    metavar="NAME",
    multiple=True,
    help="Where it is not recognised. Twice for title and body.",
)
@click.option(
    "--tags-column", metavar="NAME", multiple=True, help="Where it is not recognised. May be repeated."
)
@click.option("--id-column", metavar="NAME", help="Where it is not recognised. '' for none.")
@click.option(
    "--reviews-column", metavar="NAME", multiple=True, help="People's labels, to import as complete reviews."
)
@click.option(
    "--header-line", type=click.IntRange(0), metavar="N", help="Where the column names are. 0 for none."
)
@click.option("--sheet", metavar="NAME", help="A workbook's sheet.")
@click.option("--question", help="What the tagger was asked.")
@click.option("--concurrency", type=click.IntRange(1, 1024), metavar="N", help="LLM requests at a time.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Stop after N rows, to try the judge.")
@click.option(
    "--max-cost",
    type=click.FloatRange(0),
    metavar="DOLLARS",
    help="Stop before the run has cost more. It holds across resumes.",
)
@click.option("--estimate", is_flag=True, help="Only say what a model would be sent and cost.")
@click.option(
    "--again",
    is_flag=True,
    help="Judge every row anew, with today's examples. A cascade pays for new rows only.",
)
def judge(
    file: Path,
    judge_name: JudgeKind,
    name: str | None,
    format: str,
    feedback_column: tuple[str, ...],
    tags_column: tuple[str, ...],
    id_column: str | None,
    reviews_column: tuple[str, ...],
    header_line: int | None,
    sheet: str | None,
    question: str | None,
    concurrency: int | None,
    limit: int | None,
    max_cost: float | None,
    estimate: bool,
    again: bool,
) -> None:
    """Import a file and judge its tags. The same command again resumes."""
    from faithfulness import paths
    from faithfulness.domain import DEFAULT_QUESTION
    from faithfulness.files.rows import UnclearColumns, read_rows
    from faithfulness.review import review_import
    from faithfulness.runs import choosing, exporting, importing, status
    from faithfulness.runs.judging import Order
    from faithfulness.store import judgements, tags

    # A file that is refused must leave no database and no project behind.
    found = open_workspace().find(project_name()) if paths.database().exists() else None
    try:
        read = read_rows(
            contents(file),
            file.name,
            feedback=feedback_column,
            tags=tags_column,
            id=id_column,
            reviews=reviews_column,
            sheet=sheet,
            header_line=header_line,
            known=found.read(tags.ids_by_key) if found else (),
        )
    except UnclearColumns as error:
        raise UserError(
            f"{error} The options are --feedback-column, --tags-column, --id-column, --header-line and --sheet."
        ) from error
    _say_how_it_was_read(read)
    question = question or read.question or DEFAULT_QUESTION
    chosen = choosing.for_script(
        open_workspace(), "llm" if estimate and judge_name == "local" else judge_name
    )
    chosen = replace(chosen, concurrency=concurrency or chosen.concurrency).checked()
    order = Order(chosen, "all" if again else "unjudged", limit, _progress_printer(), max_cost)
    if estimate and (
        quoted := importing.quote(open_project(), read.rows, order, name=name, question=question)
    ):
        click.echo(quoted.in_advance)
        return
    if chosen.asks_a_model:
        say(f"Sending feedback to {chosen.model} at {chosen.base_url}.")

    with project_to_write() as project:
        _name_unlisted_tags(project, read)
        imported = importing.open_or_create(
            project,
            read.rows,
            chosen,
            name=name,
            suggested_name=file.stem,
            question=question,
            headings=read.headings,
        )
        run = importing.judge(project, imported, order)
        if reviews_column:
            new = review_import.import_reviews(project, imported.labels)
            say(f"{len(imported.labels):,} complete reviews read, {new:,} new.")
    del read  # A large file's rows would otherwise stay in memory while the results are printed.
    if format == "jsonl":
        print_json_lines(exporting.records(project, run.id))
    else:
        _print_table(project, run.id)
    _summarise(status.of_run(project, run.id), chosen)
    if lacking := project.read(judgements.without_verdict, run.id):
        say(f"Tags without a verdict: {lacking:,}.")
    if lacking or run.stopped_because:
        sys.exit(1)


@click.command()
@click.argument("run")
@click.option("--format", type=click.Choice(["csv", "jsonl", "xlsx"]), default="csv", show_default=True)
@output_option
def export(run: str, format: "Format", output: Path | None) -> None:
    """Print a run with its verdicts, reasons and corrected tags."""
    from faithfulness.runs import catalogue, corrections, exporting

    format = format_for(output, format, {".csv": "csv", ".xlsx": "xlsx", ".jsonl": "jsonl"})
    if format == "xlsx" and not output and sys.stdout.isatty():
        raise UserError("A workbook cannot be shown here. Write it to a file: --output results.xlsx")
    project = open_project()
    found = catalogue.named(project, run)
    with stream_to(output) as stream:
        exporting.write_run(project, found, stream, format)
    say(corrections.of_run(project, found.id).sentence)


def _say_how_it_was_read(read: "RowFile") -> None:
    from faithfulness.files import summary
    from faithfulness.files.table import listing

    for sentence in filter(
        None, [summary.columns_used(read), *summary.lines_changed(read), summary.unreadable(read)]
    ):
        say(sentence)
    if len(read.outline.sheets) > 1:
        say("--sheet chooses another sheet.")
    if read.columns.by_people and not read.columns.reviews:
        say(
            f"Not judged, since it seems to hold people's labels: {listing(read.columns.by_people)}. "
            "--reviews-column brings them in as complete reviews."
        )


def _name_unlisted_tags(project: "Project", read: "RowFile") -> None:
    from faithfulness.library import unlisted_tags

    found = project.read(unlisted_tags.find, read.rows)
    if found.left_out:
        say(found.left_out_sentence)
    if found.rows:
        say("Tags that are not on the tag list, and are added:")
    for position, (name, rows) in enumerate(found.rows.most_common()):
        nearest = position < unlisted_tags.COMPARED and found.nearest(name)
        say(f"  {name} ({rows:,})" + (f", nearest: {nearest.name}" if nearest else ""))


def _progress_printer() -> "OnProgress":
    from faithfulness.runs.status import progress

    last = time.monotonic()

    def show(share: float, seconds_left: float | None) -> None:
        nonlocal last
        if time.monotonic() - last >= (2 if sys.stderr.isatty() else 15):
            last = time.monotonic()
            say(progress(share, seconds_left))

    return show


def _print_table(project: "Project", run_id: int) -> None:
    from faithfulness.runs import results
    from faithfulness.text import shorten

    marks = {"yes": "✓", "no": "✗", None: "?"}
    click.echo(f"{'id':<8} {'score':>5}  tags | feedback")
    for row, case in results.of_rows(project, run_id):
        score = "-" if case.score is None else f"{case.score:.2f}"
        tags = (
            "  ".join(f"{marks[r.verdict]}{'?' * r.is_a_lean} {r.tag.name}" for r in case.tags)
            or case.no_score_because
        )
        sys.stdout.write(
            printable(f"{shorten(row.id, 40):<8} {score:>5}  {tags} | {shorten(row.feedback, 60)}\n")
        )


def _summarise(status: "Status", chosen: JudgeSettings) -> None:
    from faithfulness.runs import costs
    from faithfulness.runs.status import row_counts

    run, counts = status.run, status.counts
    say(f"Run {run.name}: {row_counts(run.rows, run.no_feedback, run.no_tags)}")
    if run.usage.requests:
        say(costs.spent(run, chosen).so_far)
    for cause, count in status.errors.items():
        say(f"{count:,} unjudged: {cause}")
    if run.stopped_because:
        say(f"Stopped: {run.stopped_because}")
    if counts.due or counts.unjudged:
        say("The judge has not finished. The same command carries on, if given without --again.")
    if counts.outdated:
        say(f"{counts.outdated:,} verdicts were given under an earlier definition. --again judges them anew.")
