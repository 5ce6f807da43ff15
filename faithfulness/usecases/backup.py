"""A copy of the live database."""

from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from faithfulness.errors import UserError
from faithfulness.i18n import _
from faithfulness.store import Store


def write(store: Store, target: Path) -> None:
    if target.exists():
        raise UserError(_("{path} exists already. Choose a new name for the backup.", path=target))
    store.copy_to(target)


def as_bytes(store: Store) -> bytes:
    with TemporaryDirectory() as folder:
        target = Path(folder, "backup.db")
        store.copy_to(target)
        return target.read_bytes()


def dated_name() -> str:
    return f"faithfulness-{datetime.now():%Y-%m-%d-%H%M%S}.db"
