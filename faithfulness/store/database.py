"""Opening the file safely: connections, transactions, migrations and copies."""

import json
import os
import shutil
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout
from sqlite_utils import Database, Migrations

from faithfulness import paths
from faithfulness.domain import standing
from faithfulness.errors import UserError
from faithfulness.i18n import _

APPLICATION_ID = int.from_bytes(b"TagF")
OLDEST_SQLITE = (3, 35)  # The first with RETURNING.
WAIT_SECONDS = 60  # Longer than the longest write, which is the import of a file at the row limit.
_LONGEST_SEARCH = 5_000  # SQLite refuses a pattern of more than 50,000 bytes.

OnUpgrade = Callable[[float], object]
"""Takes the share done."""


class Store:
    """A checked, migrated database. A connection belongs to its thread, so each operation opens its own."""

    def __init__(
        self, path: Path, migrations: Path = paths.APP / "db", on_upgrade: OnUpgrade | None = None
    ) -> None:
        _refuse_old_sqlite()
        self.path, self._thread = path.resolve(), threading.local()
        with _writing_to(self.path):
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self.path.exists():
                _create_private(self.path)
            self._migrate(migrations, on_upgrade or (lambda share: None))

    @contextmanager
    def reading(self) -> Iterator[Database]:
        """One consistent view, which no writer blocks."""
        spare: list[Database] = getattr(self._thread, "spare", [])
        with self._borrowed(spare) if spare else self.connected() as db:
            db.begin()
            yield db

    @contextmanager
    def reading_often(self) -> Iterator[None]:
        """Meanwhile this thread's reads share a connection, since opening one takes longer than most queries."""
        if hasattr(self._thread, "spare"):
            yield
            return
        with self.connected() as db:
            self._thread.spare = [db]
            try:
                yield
            finally:
                del self._thread.spare

    @contextmanager
    def writing(self) -> Iterator[Database]:
        """All or nothing. IMMEDIATE, because a deferred transaction fails once another one has written."""
        with self.connected() as db:
            db.conn.execute("BEGIN IMMEDIATE")
            yield db
            db.commit()

    @contextmanager
    def connected(self) -> Iterator[Database]:
        # mode=rw: a file that was deleted meanwhile must not come back empty.
        address = f"{self.path.as_uri()}?mode=rw"
        with _explained(self.path), closing(sqlite3.connect(address, WAIT_SECONDS, uri=True)) as connection:
            connection.executescript("PRAGMA foreign_keys = ON; PRAGMA cache_size = -65536")
            connection.create_function("standing", 2, standing, deterministic=True)
            yield Database(connection, execute_plugins=False)

    def lock(self, name: str) -> FileLock:
        """A lock across threads and processes, which dies with its holder."""
        return FileLock(Path(f"{self.path}.locks", name), mode=0o600, thread_local=False)

    def is_locked(self, name: str) -> bool:
        try:
            with self.lock(name).acquire(timeout=0.02, poll_interval=0.005):
                return False
        except Timeout:
            return True

    def delete(self) -> None:
        """With its log, its locks, and the copies made before upgrades."""
        with _writing_to(self.path):
            for file in [self.path, *self.path.parent.glob(f"{self.path.stem}.*")]:
                if file.is_dir():
                    shutil.rmtree(file)
                else:
                    file.unlink(missing_ok=True)

    def upgrade_copies(self) -> list[Path]:
        start = f"{self.path.stem}.before-"
        return [file for file in self.path.parent.iterdir() if file.name.startswith(start)]

    def copy_to(self, target: Path) -> None:
        """Copy the live database. The target appears whole or not at all."""
        unfinished = target.with_name(f"{target.name}.part")
        with self.connected() as db, _writing_to(target), _explained(target):
            try:
                unfinished.unlink(missing_ok=True)
                _create_private(unfinished)
                db.conn.execute("VACUUM INTO ?", [str(unfinished)])
                unfinished.replace(target)
            finally:
                unfinished.unlink(missing_ok=True)

    def compact(self) -> bool:
        """Rewrite the file and empty its log, so that deleted text leaves the disk. False if a reader holds it back."""
        with self.connected() as db:
            db.conn.executescript("VACUUM; PRAGMA busy_timeout = 5000")  # Writers wait while this does.
            return not one(db, "PRAGMA wal_checkpoint(TRUNCATE)")

    @contextmanager
    def _borrowed(self, spare: list[Database]) -> Iterator[Database]:
        db = spare.pop()
        try:
            with _explained(self.path):
                yield db
        finally:
            db.conn.rollback()
            spare.append(db)

    def _migrate(self, folder: Path, on_upgrade: OnUpgrade) -> None:
        migrations = _migrations(folder, lambda share: None)
        with self.reading() as db:
            self._refuse_strangers(db, migrations)
            if not migrations.pending(db) and db.journal_mode == "wal":
                return
        with self.lock("setup"):
            with self.connected() as db:
                db.enable_wal()  # Also for a restored copy, which comes without it.
                applied, pending = migrations.applied(db), migrations.pending(db)
            if applied and pending:
                on_upgrade(0)
                migrations = _migrations(folder, on_upgrade)
                self.copy_to(self.path.with_name(f"{self.path.stem}.before-{pending[0].name}.db"))
            with self.writing() as db:
                db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                migrations.apply(db)

    def _refuse_strangers(self, db: Database, migrations: Migrations) -> None:
        if db.table_names() and one(db, "PRAGMA application_id") != APPLICATION_ID:
            raise UserError(
                _(
                    "{path} is another program's database. Set FAITHFULNESS_DB to another file.",
                    path=self.path,
                )
            )
        if {applied.name for applied in migrations.applied(db)} - {m.name for m in migrations._migrations}:
            raise UserError(
                _("{path} was saved by a newer version. Upgrade tag-faithfulness to open it.", path=self.path)
            )


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


def one(db: Database, sql: str, *values: object) -> int:
    """The single whole number that a query gives, or 0 for none."""
    row = db.execute(sql, values).fetchone()
    return int(row[0] or 0) if row else 0


def listed(values: Iterable[object]) -> str:
    """Values as one JSON parameter, for a JSON column or for `json_each`."""
    return _encode(list(values))


def containing(text: str) -> str:
    """A GLOB pattern that finds the text in any letter case. SQLite's own LIKE and lower know only ASCII's."""

    def either(letter: str) -> str:
        cases = {each for each in (letter, letter.lower(), letter.upper()) if len(each) == 1}
        return f"[{''.join(sorted(cases))}]" if len(cases) > 1 or letter in "*?[" else letter

    return f"*{''.join(map(either, text[:_LONGEST_SEARCH]))}*"


_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def _refuse_old_sqlite() -> None:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise UserError(
            _(
                "This Python has SQLite {found}, and {needed} or later is needed. Install the app with a Python "
                "that brings its own, such as one from python.org, uv or conda-forge.",
                found=sqlite3.sqlite_version,
                needed=".".join(map(str, OLDEST_SQLITE)),
            )
        )


def _create_private(path: Path) -> None:
    os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))


def _migrations(folder: Path, on_step: OnUpgrade) -> Migrations:
    def run(script: Path, db: Database) -> None:
        steps = script.read_text(encoding="utf-8").split(";\n\n")
        for done, step in enumerate(steps, 1):
            db.executescript(f"{step};")
            on_step(done / len(steps))

    migrations = Migrations("faithfulness")
    for script in sorted(folder.glob("*.sql")):
        migrations(name=script.stem)(partial(run, script))  # type: ignore[type-var]
    return migrations


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    """Say what the disk or the file did wrong. A mistake in our own SQL stays an exception."""
    try:
        yield
    except sqlite3.Error as error:
        if message := _trouble(getattr(error, "sqlite_errorcode", 0) & 0xFF, path):
            raise UserError(message) from error
        raise


@contextmanager
def _writing_to(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(
            _(
                "Cannot write {path}: {cause}. Choose a folder that you can write to, with free space.",
                path=path,
                cause=error.strerror,
            )
        ) from error


def _trouble(code: int, path: Path) -> str | None:
    match code:
        case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
            return _(
                "The disk that holds {path} is full or failing. Free some space and try again.", path=path
            )
        case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
            return _(
                "Cannot write to {path}. Make the file and its folder writable, or choose another.", path=path
            )
        case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
            return _(
                "{path} is damaged or is not a database. Restore a backup, or choose another file.", path=path
            )
        case sqlite3.SQLITE_BUSY:
            return _("Another program is holding {path}. Close it and try again.", path=path)
    return None
