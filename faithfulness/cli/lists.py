"""`projects`, `runs`, `tags`, `reviews` and `backup`: what a team keeps from week to week."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Literal

import click

from faithfulness.cli.common import (
    FILE,
    contents,
    open_project,
    open_workspace,
    printable,
    project_to_write,
    say,
)
from faithfulness.errors import UserError

_Format = Literal["csv", "jsonl"]


@click.command()
def projects() -> None:
    """List the projects, the first one first."""
    for project in open_workspace().projects():
        click.echo(printable(project.name))


@click.command("runs")
def list_runs() -> None:
    """List the runs, newest first: name, date, rows, judge and state, with tabs between."""
    from faithfulness.runs import status
    from faithfulness.store import runs

    project = open_project()
    for run in project.read(runs.newest_first):
        fields = (
            run.name,
            run.created_at[:10],
            str(run.rows),
            run.judge.label,
            status.of_run(project, run.id).state,
        )
        click.echo("\t".join(map(printable, fields)))


@click.group()
def tags() -> None:
    """Import or export the tag list."""


@tags.command("import")
@click.argument("file", type=FILE)
@click.option("--dry-run", is_flag=True, help="Only say what would change.")
def import_tags(file: Path, dry_run: bool) -> None:
    """Columns: tag, and optionally kind, definition, parent, aliases, one_a_row and rules."""
    from faithfulness.files.tag_list import read_tag_file
    from faithfulness.library import tag_import

    given = read_tag_file(contents(file), file.name)
    with nullcontext(open_project()) if dry_run else project_to_write() as project:
        changes = tag_import.import_file(project, given, file.name, rehearse=dry_run)
    for sentence in (*changes.overwritten, *changes.followed):
        say(sentence)
    rules = f" New rules: {changes.rules:,}." if changes.rules else ""
    say(f"{len(given.tags):,} tags read, {len(changes.changed):,} new or changed.{rules}")
    if dry_run:
        say("Nothing was saved.")


@tags.command("export")
@click.option("--format", type=click.Choice(["csv", "jsonl"]), default="csv", show_default=True)
def export_tags(format: _Format) -> None:
    """Print the tag list."""
    from faithfulness.library import tag_import

    tag_import.export(open_project(), sys.stdout.buffer, format)


@click.group()
def reviews() -> None:
    """Import or export people's verdicts."""


@reviews.command("import")
@click.argument("file", type=FILE)
@click.option(
    "--reviewer", default="", metavar="NAME", help="For lines that name nobody. By default, the file's name."
)
def import_reviews(file: Path, reviewer: str) -> None:
    """Columns: feedback, then tag and verdict, or right_tags. Optionally reason and reviewer."""
    from faithfulness.review import review_file

    with project_to_write() as project:
        receipt = review_file.take(project, contents(file), file.name, reviewer.strip())
        say("\n".join([f"{receipt.read:,} reviews read, {receipt.new:,} new.", *receipt.remarks]))


@reviews.command("export")
@click.option("--format", type=click.Choice(["jsonl", "csv"]), default="jsonl", show_default=True)
def export_reviews(format: _Format) -> None:
    """Print the current reviews."""
    from faithfulness.files.reviews import review_records
    from faithfulness.files.writing import write_table
    from faithfulness.review import reviewing

    write_table(sys.stdout.buffer, format, *review_records(reviewing.exported(open_project())))


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path), required=False)
def backup(file: Path | None) -> None:
    """Copy every project, even while it is in use. By default, to a dated file here."""
    from faithfulness import backup, paths

    if not paths.database().exists():
        raise UserError(f"There is no database at {paths.database()}. Check FAITHFULNESS_DB.")
    target = file or Path(backup.dated_name("db"))
    for written in backup.write(open_workspace(), target):
        click.echo(written)
