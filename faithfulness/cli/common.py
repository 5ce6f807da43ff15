"""What several commands share."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, cast

import click

from faithfulness.errors import UserError
from faithfulness.judges.settings import KINDS

if TYPE_CHECKING:
    from faithfulness.project import Project
    from faithfulness.workspace import Workspace

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

judge_option = click.option(
    "--judge", "judge_name", type=click.Choice(KINDS), default="local", show_default=True,
    help="llm asks the model in FAITHFULNESS_MODEL, or else the one on the Settings page. cascade asks it only "
    "about the rows that the local judge doubts.",
)  # fmt: skip


def open_workspace() -> "Workspace":
    from faithfulness import paths
    from faithfulness.workspace import Workspace

    root = click.get_current_context().find_root()
    if root.obj is None:
        root.obj = Workspace(paths.database(), lambda share: say(f"Upgrading the database: {share:.0%}"))
    return cast(Workspace, root.obj)


def project_name() -> str | None:
    return cast(str | None, click.get_current_context().find_root().params["project"])


def open_project() -> "Project":
    return open_workspace().named(project_name())


@contextmanager
def project_to_write() -> Iterator["Project"]:
    """A named project is created if it is new, and taken away again if the command is refused."""
    workspace, name = open_workspace(), project_name()
    if found := workspace.find(name):
        yield found
        return
    project = workspace.create(name or "")
    try:
        yield project
    except UserError:
        workspace.delete(project)
        raise
    say(f"Created the project {project.name}.")


def contents(file: Path) -> bytes:
    """No more than shows that a file is over the limit, which its reader then refuses."""
    from faithfulness import limits

    with file.open("rb") as stream:
        return stream.read(limits.FILE_BYTES + 1)


def say(message: str) -> None:
    click.echo(printable(message), err=True)


def printable(text: str) -> str:
    """Users' text must not steer the terminal. The two joiners are part of how Persian and emoji are spelled."""
    return "".join(c if c.isprintable() or c in "\n\u200c\u200d" else " " for c in text)


def print_json_lines(records: Iterable[object]) -> None:
    from faithfulness.files.writing import json_line

    sys.stdout.writelines(map(json_line, records))
