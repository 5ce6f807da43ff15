"""`projects`, `runs`, `tags`, `reviews` and `backup`: what a team keeps from week to week."""

import sys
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
def import_tags(file: Path) -> None:
    """Columns: tag, and optionally kind, definition, aliases and one_a_row."""
    from faithfulness.files.tag_list import read_tags
    from faithfulness.library import tag_list

    given = read_tags(contents(file), file.name)
    with project_to_write() as project:
        say(f"{len(given):,} tags read, {tag_list.import_tags(project, given):,} new or changed.")


@tags.command("export")
@click.option("--format", type=click.Choice(["csv", "jsonl"]), default="csv", show_default=True)
def export_tags(format: _Format) -> None:
    """Print the tag list."""
    from faithfulness.files.tag_list import tag_records
    from faithfulness.files.writing import write_table
    from faithfulness.store.tags import by_id

    write_table(sys.stdout.buffer, format, *tag_records(list(open_project().read(by_id).values())))


@click.group()
def reviews() -> None:
    """Import or export people's verdicts."""


@reviews.command("import")
@click.argument("file", type=FILE)
def import_reviews(file: Path) -> None:
    """Columns: feedback, then tag and verdict, or right_tags. Optionally reason and reviewer."""
    from faithfulness.files.reviews import read_reviews
    from faithfulness.review import review_import
    from faithfulness.store.tags import ids_by_key

    with project_to_write() as project:
        given = read_reviews(contents(file), file.name, project.read(ids_by_key))
        say(f"{len(given):,} reviews read, {review_import.import_reviews(project, given):,} new.")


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
