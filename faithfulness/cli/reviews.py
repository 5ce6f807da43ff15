"""`reviews`."""

import sys
from pathlib import Path
from typing import Literal

import click

from faithfulness.cli.common import FILE, contents, open_project, project_to_write, say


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
    from faithfulness.review import review_file, reviewers

    with project_to_write() as project:
        data = contents(file)
        whose = reviewer.strip() or reviewers.of_file(project, file, data)
        receipt = review_file.take(project, data, file.name, whose)
        say("\n".join([f"{receipt.read:,} reviews read, {receipt.new:,} new.", *receipt.remarks]))


@reviews.command("export")
@click.option("--format", type=click.Choice(["jsonl", "csv"]), default="jsonl", show_default=True)
def export_reviews(format: Literal["csv", "jsonl"]) -> None:
    """Print the current reviews."""
    from faithfulness.files.reviews import review_records
    from faithfulness.files.writing import write_table
    from faithfulness.review import reviewing

    write_table(sys.stdout.buffer, format, *review_records(reviewing.exported(open_project())))
