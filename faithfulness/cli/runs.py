"""`judge` and `export`."""

import sys
import time
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from faithfulness.cli.common import FILE, contents, judge_option, open_store, print_json_lines, printable, say
from faithfulness.errors import UserError

if TYPE_CHECKING:
    from faithfulness.store import Store
    from faithfulness.usecases.choice import Choice
    from faithfulness.usecases.judging import OnProgress
    from faithfulness.usecases.runs import Status


@click.command()
@click.argument("file", type=FILE)
@judge_option
@click.option("--name", metavar="RUN", help="The run's name. By default, the file's.")
@click.option("--format", type=click.Choice(["table", "jsonl"]), default="table", show_default=True)
@click.option("--feedback-column", metavar="NAME", help="Where it is not recognised.")
@click.option(
    "--tags-column", metavar="NAME", multiple=True, help="Where it is not recognised. May be repeated."
)
@click.option("--id-column", metavar="NAME", help="Where it is not recognised. '' for none.")
@click.option("--sheet", metavar="NAME", help="A workbook's sheet.")
@click.option("--question", help="What the tagger was asked.")
@click.option("--concurrency", type=click.IntRange(1, 1024), metavar="N", help="LLM requests at a time.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Stop after N rows, to try the judge.")
@click.option("--estimate", is_flag=True, help="Only say what the LLM judge would be sent and cost.")
@click.option("--again", is_flag=True, help="Judge every row anew, with today's examples.")
def judge(
    file: Path,
    judge_name: Literal["local", "llm"],
    name: str | None,
    format: str,
    feedback_column: str | None,
    tags_column: tuple[str, ...],
    id_column: str | None,
    sheet: str | None,
    question: str | None,
    concurrency: int | None,
    limit: int | None,
    estimate: bool,
    again: bool,
) -> None:
    """Import a file and judge its tags. The same command again resumes."""
    from faithfulness import paths
    from faithfulness.domain import DEFAULT_QUESTION
    from faithfulness.files.rows import UnclearColumns, read_rows
    from faithfulness.usecases import choice, costs, exporting, importing, runs, wording

    try:
        read = read_rows(
            contents(file),
            file.name,
            feedback=feedback_column,
            tags=tags_column,
            id=id_column,
            sheet=sheet,
            known=runs.known_tags(open_store()) if paths.database().exists() else (),
        )
    except UnclearColumns as error:
        raise UserError(
            f"{error} The options are --feedback-column, --tags-column, --id-column and --sheet."
        ) from error
    if len(read.sheets) > 1:
        say(f"Reading the sheet {read.sheet}. --sheet chooses another.")
    store = open_store()
    question = question or read.question or DEFAULT_QUESTION
    chosen = choice.for_script(store, "llm" if estimate else judge_name)
    chosen = replace(chosen, concurrency=concurrency or chosen.concurrency)
    if estimate:
        click.echo(wording.quote(costs.quote_rows(store, read.rows, chosen, {}, question)))
        return
    if judge_name == "llm":
        say(f"Sending feedback to {chosen.endpoint({}).model} at {chosen.base_url}.")

    run = importing.judge_rows(
        store,
        read.rows,
        chosen,
        {},
        name=name,
        suggested_name=file.stem,
        question=question,
        again=again,
        limit=limit,
        on_progress=_progress_printer(),
    )
    del read  # A large file's rows would otherwise stay in memory while the results are printed.
    if format == "jsonl":
        print_json_lines(exporting.records(store, run.id))
    else:
        _print_table(store, run.id)
    status = runs.status(store, run.id)
    _summarise(status, chosen)
    if lacking := runs.without_verdict(store, run.id):
        say(f"Tags without a verdict: {lacking:,}.")
    if lacking or status.run.message:
        sys.exit(1)


@click.command()
@click.argument("run")
@click.option("--format", type=click.Choice(["csv", "jsonl", "xlsx"]), default="csv", show_default=True)
def export(run: str, format: Literal["csv", "jsonl", "xlsx"]) -> None:
    """Print a run with its verdicts, reasons and corrected tags."""
    from faithfulness.usecases import exporting, runs

    if format == "xlsx" and sys.stdout.isatty():
        raise UserError("A workbook cannot be shown here. Send it to a file: > results.xlsx")
    store = open_store()
    exporting.write_run(store, runs.named(store, run), sys.stdout.buffer, format)


def _progress_printer() -> "OnProgress":
    from faithfulness.usecases import wording

    last = time.monotonic()

    def show(share: float, seconds_left: float | None) -> None:
        nonlocal last
        if time.monotonic() - last >= (2 if sys.stderr.isatty() else 15):
            last = time.monotonic()
            say(wording.progress(share, seconds_left))

    return show


def _print_table(store: "Store", run_id: int) -> None:
    from faithfulness.text import shorten
    from faithfulness.usecases import results

    marks = {"yes": "✓", "no": "✗", None: "?"}
    click.echo(f"{'id':<8} {'score':>5}  tags | feedback")
    for row, case in results.of_rows(store, run_id):
        score = "-" if case.score is None else f"{case.score:.2f}"
        tags = "  ".join(f"{marks[r.verdict]} {r.tag.name}" for r in case.tags) or case.no_score_because
        sys.stdout.write(
            printable(f"{shorten(row.id, 40):<8} {score:>5}  {tags} | {shorten(row.feedback, 60)}\n")
        )


def _summarise(status: "Status", chosen: "Choice") -> None:
    from faithfulness.usecases import costs, wording

    run, counts = status.run, status.counts
    say(f"Run {run.name}: {wording.row_counts(run.rows, run.no_feedback, run.no_tags)}")
    if run.usage.requests:
        say(wording.spent(costs.spent(run, chosen)))
    for cause, count in status.errors.items():
        say(f"{count:,} unjudged: {cause}")
    if run.message:
        say(f"Stopped: {run.message}")
    if counts.due or counts.unjudged:
        say("The judge has not finished. The same command carries on, if given without --again.")
    if counts.outdated:
        say(f"{counts.outdated:,} verdicts were given under an earlier definition. --again judges them anew.")
