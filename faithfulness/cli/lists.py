"""`tags`, `reviews` and `backup`: what a team keeps from week to week."""

import sys
from pathlib import Path
from typing import Literal

import click

from faithfulness.cli.common import FILE, contents, open_store, say
from faithfulness.errors import UserError

_Format = Literal["csv", "jsonl"]


@click.group()
def tags() -> None:
    """Import or export the tag list."""


@tags.command("import")
@click.argument("file", type=FILE)
def import_tags(file: Path) -> None:
    """Columns: tag, and optionally kind, definition, aliases and one_a_row."""
    from faithfulness.files.tag_list import read_tags
    from faithfulness.usecases import tag_list

    given = read_tags(contents(file), file.name)
    say(f"{len(given):,} tags read, {tag_list.import_tags(open_store(), given):,} new or changed.")


@tags.command("export")
@click.option("--format", type=click.Choice(["csv", "jsonl"]), default="csv", show_default=True)
def export_tags(format: _Format) -> None:
    """Print the tag list."""
    from faithfulness.files.tag_list import tag_records
    from faithfulness.files.writing import write_table
    from faithfulness.usecases import tag_list

    write_table(sys.stdout.buffer, format, *tag_records(list(tag_list.by_id(open_store()).values())))


@click.group()
def reviews() -> None:
    """Import or export people's verdicts."""


@reviews.command("import")
@click.argument("file", type=FILE)
def import_reviews(file: Path) -> None:
    """Columns: feedback, tag, verdict, and optionally reason and reviewer."""
    from faithfulness.files.reviews import read_reviews
    from faithfulness.usecases import review_import

    given = read_reviews(contents(file), file.name)
    say(f"{len(given):,} reviews read, {review_import.import_reviews(open_store(), given):,} new.")


@reviews.command("export")
@click.option("--format", type=click.Choice(["jsonl", "csv"]), default="jsonl", show_default=True)
def export_reviews(format: _Format) -> None:
    """Print the current reviews."""
    from faithfulness.files.reviews import review_records
    from faithfulness.files.writing import write_table
    from faithfulness.usecases import reviewing

    write_table(sys.stdout.buffer, format, *review_records(reviewing.current(open_store())))


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path), required=False)
def backup(file: Path | None) -> None:
    """Copy the database, even while it is in use. By default, to a dated file here."""
    from faithfulness import paths
    from faithfulness.usecases import backup

    if not paths.database().exists():
        raise UserError(f"There is no database at {paths.database()}. Check FAITHFULNESS_DB.")
    target = file or Path(backup.dated_name())
    backup.write(open_store(), target)
    click.echo(target)
