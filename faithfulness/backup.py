"""A copy of every project, made while they are in use and laid out as they are."""

from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

from faithfulness.errors import UserError
from faithfulness.i18n import _
from faithfulness.workspace import Workspace, folder_beside


def write(workspace: Workspace, target: Path) -> list[Path]:
    """The first project goes to `target`, and the others into a folder beside it. Returns the files."""
    folder = folder_beside(target)
    if taken := next(filter(Path.exists, (target, folder)), None):
        raise UserError(_("{path} exists already. Choose a new name for the backup.", path=taken))
    written = []
    for project in workspace.projects():
        if project.key:
            folder.mkdir(mode=0o700, exist_ok=True)
        written.append(folder / project.store.path.name if project.key else target)
        project.store.copy_to(written[-1])
    return written


def write_zip(workspace: Workspace, stream: BinaryIO) -> None:
    with TemporaryDirectory() as folder, ZipFile(stream, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for file in write(workspace, Path(folder, workspace.path.name)):
            archive.write(file, file.relative_to(folder))


def dated_name(suffix: str) -> str:
    return f"faithfulness-{datetime.now():%Y-%m-%d-%H%M%S}.{suffix}"
