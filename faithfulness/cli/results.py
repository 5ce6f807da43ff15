"""`audit`, `report` and `trial`: how good the tags are, and how good the judge is."""

import json
import sys
from dataclasses import asdict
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
from faithfulness.judges.settings import JudgeKind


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
@click.option("--format", type=click.Choice(["text", "json", "html"]), default="text", show_default=True)
@click.option("--language", type=click.Choice(["en", "zh"]), default="en", show_default=True)
@click.option(
    "--fail-under",
    type=click.FloatRange(0, 1),
    metavar="P",
    help="Exit 1 if the interval's lower end is below P, such as 0.8, or there is no audit.",
)
def report(run: str, format: str, language: Literal["en", "zh"], fail_under: float | None) -> None:
    """Say how many of a run's tags are right."""
    from faithfulness import i18n
    from faithfulness.quality import report
    from faithfulness.runs import catalogue

    i18n.language.set(language)
    project = open_project()
    made = report.up_to_date(project, catalogue.named(project, run).id)
    if format == "json":
        click.echo(json.dumps(report.as_record(made), ensure_ascii=False))
    else:
        click.echo(report.as_html(made) if format == "html" else printable(report.as_text(made)))
    precision = made.quality.precision
    if fail_under is not None and (precision is None or precision.low < fail_under):
        say(
            f"Precision may be as low as {precision.low:.3f}." if precision else "There is no finished audit."
        )
        sys.exit(1)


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
