"""`prompt` and `tags delete`."""

from pathlib import Path
from typing import cast

import click

from faithfulness.cli.common import open_project, printable, say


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
        suffix = test_rows.suffix.lower().lstrip(".")
        with test_rows.open("wb") as stream:
            tagger_prompt.write_test_rows(
                project, stream, cast(Format, suffix) if suffix in ("jsonl", "xlsx") else "csv"
            )
    click.echo(printable(written.text), nl=False)
    say(f"{len(written.text):,} characters, {written.examples} examples, {written.test_rows:,} test rows.")
    if not written.test_rows:
        say(
            "Examples and test rows come from complete reviews. Audit a run, or import reviews with right_tags."
        )


@click.command("delete")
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
