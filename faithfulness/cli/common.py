"""What several commands share."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from faithfulness.store import Store

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

judge_option = click.option(
    "--judge", "judge_name", type=click.Choice(["local", "llm"]), default="local", show_default=True,
    help="llm asks the model in FAITHFULNESS_MODEL, or else the one on the Settings page.",
)  # fmt: skip


def open_store() -> "Store":
    from faithfulness import paths
    from faithfulness.store import Store

    return Store(paths.database())


def contents(file: Path) -> bytes:
    """No more than shows that a file is over the limit, which its reader then refuses."""
    from faithfulness import limits

    with file.open("rb") as stream:
        return stream.read(limits.FILE_BYTES + 1)


def say(message: str) -> None:
    click.echo(printable(message), err=True)


def printable(text: str) -> str:
    """Users' text must not steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else " " for c in text)


def print_json_lines(records: Iterable[object]) -> None:
    from faithfulness.files.writing import json_line

    sys.stdout.writelines(map(json_line, records))
