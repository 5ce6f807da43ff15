"""`projects`, `runs` and `backup`: all that a team keeps."""

from pathlib import Path

import click

from faithfulness.cli.common import (
    open_project,
    open_workspace,
    printable,
)
from faithfulness.errors import UserError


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
