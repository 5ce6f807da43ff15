"""The `faithfulness` command. Each command imports what it needs when it runs, so that all start quickly."""

import gc
import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from faithfulness.cli import library, lists, results, reviews, runs
from faithfulness.cli.common import printable
from faithfulness.cli.serve import serve
from faithfulness.errors import UserError


class _Refusal(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UserError as error:
            raise _Refusal(printable(str(error))) from error
        # click would exit 1 for the next two, which here means that results were printed.
        except KeyboardInterrupt:
            ctx.exit(130)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or the last flush fails again.
            ctx.exit(141)
        except OSError as error:
            raise _Refusal(f"{error.filename or 'Output'}: {error.strerror}.") from error


@click.group(cls=_Commands)
@click.version_option(package_name="tag-faithfulness")
@click.option(
    "--project",
    metavar="NAME",
    envvar="FAITHFULNESS_PROJECT",
    help="The project to work in. Importing into a new one creates it.",
)
def main(project: str | None) -> None:
    """Check the tags that a model puts on user feedback.

    Exit 0: done. 1: some tags are unjudged, or a report is under its bar. 2: refused, and nothing written.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # Whatever the console's code page, a pipe gets UTF-8.
    if click.get_current_context().invoked_subcommand != "serve":
        # Rows hold no cycles, and looking for some after every 700 new objects doubles the work on a large file.
        gc.set_threshold(100_000)
    # NumPy and SciPy each bring an OpenBLAS. By default, idle threads of one spin on the cores that the other needs.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "18")
    _import_store_without_pandas()


def _import_store_without_pandas() -> None:
    """sqlite-utils imports pandas if it can, only to name one type. That would double a quick command's time."""
    if "pandas" not in sys.modules:
        sys.modules["pandas"] = None  # type: ignore[assignment]
        import_module("faithfulness.store")
        del sys.modules["pandas"]


for command in (
    serve,
    runs.judge,
    runs.export,
    lists.projects,
    lists.list_runs,
    lists.backup,
    reviews.reviews,
    library.tags,
    library.prompt,
    results.audit,
    results.counts,
    results.report,
    results.compare,
    results.trial,
):
    main.add_command(command)
