"""`--output`, since PowerShell's `>` re-encodes what passes through it, and so corrupts a workbook."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO, TypeVar

import click

from faithfulness.errors import UserError

_Format = TypeVar("_Format", bound=str)

output_option = click.option(
    "--output", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE",
    help="Write this file, in the format that its name ends in unless --format is given.",
)  # fmt: skip


def format_for(output: Path | None, given: _Format, by_ending: Mapping[str, _Format]) -> _Format:
    source = click.get_current_context().get_parameter_source("format")
    if output is None or not output.suffix or source is not click.core.ParameterSource.DEFAULT:
        return given
    if found := by_ending.get(output.suffix.lower()):
        return found
    raise UserError(f"No format ends in {output.suffix}. Use {', '.join(by_ending)}, or give --format.")


@contextmanager
def stream_to(output: Path | None) -> Iterator[BinaryIO]:
    """A file appears whole or not at all, so that a full disk leaves last week's as it was."""
    if output is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif output.exists() and not output.is_file():  # A pipe or a device cannot be replaced.
        with output.open("wb") as stream:
            yield stream
    else:
        try:
            with TemporaryDirectory(dir=output.resolve().parent, prefix=".writing-") as folder:
                draft = Path(folder, output.name)
                with draft.open("wb") as stream:
                    yield stream
                draft.replace(output.resolve())
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(output)) from error
