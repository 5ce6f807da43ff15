"""What the counts are, how good the tags are, and how good the judge is."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Literal

import click

from faithfulness.cli.common import (
    judge_option,
    open_project,
    open_workspace,
    print_json_lines,
    printable,
    say,
)
from faithfulness.cli.output import format_for, output_option, stream_to
from faithfulness.errors import UserError
from faithfulness.judges.settings import JudgeKind


def _speak(_context: click.Context, _option: click.Parameter, language: Literal["en", "zh"]) -> None:
    from faithfulness import i18n

    i18n.language.set(language)


_language_option = click.option(
    "--language", type=click.Choice(["en", "zh"]), default="en", show_default=True, expose_value=False,
    callback=_speak,
)  # fmt: skip


@click.command()
@click.argument("run")
@click.option(
    "--size", type=click.IntRange(1), required=True, metavar="N", help="Rows in all. More extends the audit."
)
def audit(run: str, size: int) -> None:
    """Draw a run's audit, and print its rows. Reviews of them, from any source, fill it."""
    from faithfulness.quality import audit
    from faithfulness.runs import catalogue

    project = open_project()
    rows = audit.draw(project, catalogue.named(project, run).id, size)
    print_json_lines({"id": row.id, "feedback": row.feedback, "tags": row.tags} for row in rows)
    say(f"The audit has {len(rows):,} rows. Review them in this order.")


@click.command()
@click.argument("run")
@click.option("--against", metavar="RUN", help="Also say what rose or fell since that run.")
@click.option(
    "--where", multiple=True, metavar="COLUMN=VALUE", help="Count only such rows. Repeat it for more values."
)
@click.option("--format", type=click.Choice(["text", "json", "csv"]), default="text", show_default=True)
@_language_option
def counts(run: str, against: str | None, where: tuple[str, ...], format: str) -> None:
    """Say how many of a run's rows truly have each tag."""
    from faithfulness.files.writing import write_table
    from faithfulness.quality import changes, counts, digest, scope
    from faithfulness.runs import catalogue

    project = open_project()
    wanted = scope.where(project, catalogue.named(project, run), where)
    found, moved = counts.of_scope(project, wanted), None
    if against is not None:
        moved = changes.between(project, changes.in_run(wanted, catalogue.named(project, against).id), wanted)
    if format == "json":
        print_json_lines([digest.as_record(found, moved)])
    elif format == "csv":
        write_table(sys.stdout.buffer, "csv", digest.header(moved), digest.records(found, moved))
    else:
        click.echo(printable("\n".join(digest.lines(found, moved))))


@click.command()
@click.argument("run")
@click.option(
    "--format", type=click.Choice(["text", "chat", "json", "html"]), default="text", show_default=True,
    help="chat is a few lines to paste.",
)  # fmt: skip
@_language_option
@output_option
@click.option(
    "--fail-under",
    type=click.FloatRange(0, 1),
    metavar="P",
    help="Exit 1 if precision may be below P, such as 0.8, or the audit is missing or out of date.",
)
def report(run: str, format: str, output: Path | None, fail_under: float | None) -> None:
    """Give a run's counts, what rose and fell, and how right its tags are."""
    from faithfulness.quality import advice, report
    from faithfulness.runs import catalogue

    format = format_for(output, format, {".txt": "text", ".html": "html", ".json": "json"})
    project = open_project()
    made = report.up_to_date(project, catalogue.named(project, run).id)
    if format == "json":
        text = json.dumps(report.as_record(made), ensure_ascii=False)
    elif format == "html":
        text = report.as_html(made)
    else:
        text = printable(report.as_chat(made) if format == "chat" else report.as_text(made))
    with stream_to(output) as stream:
        stream.write(f"{text}\n".encode())
    if fail_under is not None and (shortfall := advice.shortfall(made.quality, fail_under)):
        say(shortfall)
        sys.exit(1)


@click.command()
@click.argument("old")
@click.argument("new")
@click.option("--format", type=click.Choice(["text", "json"]), default="text", show_default=True)
@_language_option
def compare(old: str, new: str, format: str) -> None:
    """Say whether a new tagger does better than an old one on the same feedback."""
    from faithfulness.quality import comparison, comparison_wording
    from faithfulness.runs import catalogue

    project = open_project()
    found = comparison.compare(project, catalogue.named(project, old).id, catalogue.named(project, new).id)
    if not found.shared:
        raise UserError(comparison_wording.nothing_shared(found))
    if format == "json":
        print_json_lines([comparison_wording.as_record(found)])
    else:
        click.echo(printable(comparison_wording.as_text(found)))


@click.command()
@judge_option
@click.option(
    "--rows", type=click.IntRange(10), default=200, show_default=True, help="Reviewed rows to hold out."
)
@click.option("--format", type=click.Choice(["text", "json"]), default="text", show_default=True)
def trial(judge_name: JudgeKind, rows: int, format: str) -> None:
    """Score a judge against your own reviews, with and without the examples."""
    from faithfulness.quality import trials, wording
    from faithfulness.runs import choosing

    project = open_project()
    chosen = choosing.for_script(open_workspace(), judge_name)
    if quoted := trials.quote(project, chosen, rows):
        say(quoted.in_advance)
    done = trials.run_trial(project, chosen, rows)
    if format == "json":
        figures = {"without_examples": asdict(done.before), "with_examples": asdict(done.after)}
        counts = {"fixed": len(done.fixed), "broken": len(done.broken), "unjudged": done.unjudged}
        click.echo(json.dumps(figures | counts | {"chance": done.chance, "usage": asdict(done.usage)}))
    else:
        click.echo(wording.trial(done))
        click.echo(f"Without examples: {wording.agreement(done.before)}")
        click.echo(f"With examples: {wording.agreement(done.after)}")
    if done.unjudged:
        say(f"{done.unjudged:,} tags could not be judged, and are left out.")
        sys.exit(1)
