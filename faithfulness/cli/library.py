"""`prompt` and `tags`."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Literal

import click

from faithfulness.cli.common import FILE, contents, open_project, printable, project_to_write, say
from faithfulness.cli.output import stream_to


@click.command()
@click.option(
    "--test-rows", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE",
    help="Write the completely reviewed rows that no prompt has quoted, as .csv, .jsonl or .xlsx.",
)  # fmt: skip
@click.option(
    "--size", type=click.IntRange(min=1), metavar="CHARACTERS",
    help="The most that it may take. By default, the tags and rules and 3,000 more.",
)  # fmt: skip
def prompt(test_rows: Path | None, size: int | None) -> None:
    """Print a prompt for your own tagger: the tags, definitions, rules and a few examples."""
    from faithfulness.files.writing import Format
    from faithfulness.library import tagger_prompt

    project = open_project()
    written = tagger_prompt.write(project, size)
    if test_rows:
        formats: dict[str, Format] = {".jsonl": "jsonl", ".xlsx": "xlsx"}
        with stream_to(test_rows) as stream:
            tagger_prompt.write_test_rows(project, stream, formats.get(test_rows.suffix.lower(), "csv"))
    click.echo(printable(written.text), nl=False)
    say(f"{len(written.text):,} characters, {written.examples} examples, {written.test_rows:,} test rows.")
    if not written.test_rows:
        say(
            "Examples and test rows come from complete reviews. Audit a run, or import reviews with right_tags."
        )


@click.group()
def tags() -> None:
    """Import, export or delete tags."""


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
def export_tags(format: Literal["csv", "jsonl"]) -> None:
    """Print the tag list."""
    from faithfulness.library import tag_import

    tag_import.export(open_project(), sys.stdout.buffer, format)


@tags.command("delete")
@click.argument("names", nargs=-1)
@click.option(
    "--unused", is_flag=True, help="Every tag that has no rows, reviews, definition, kind or rules."
)
def delete_tags(names: tuple[str, ...], unused: bool) -> None:
    """Delete tags that no run or review uses, with their rules."""
    from faithfulness.library import tag_list

    if bool(names) == unused:
        raise click.UsageError("Name the tags, or give --unused.")
    project = open_project()
    ids = tag_list.strays(project) if unused else tag_list.ids_of(project, names)
    tag_list.delete(project, *ids)
    say(f"{len(ids):,} deleted.")
