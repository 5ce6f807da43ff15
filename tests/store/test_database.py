import shutil
import sqlite3
import stat
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from faithfulness import backup, paths
from faithfulness.errors import UserError
from faithfulness.project import Project
from faithfulness.store import Store, tags
from faithfulness.store.database import containing
from tests import workers
from tests.support import query, review, taught


def refused_untouched(path, words):
    before = path.read_bytes()
    with pytest.raises(UserError, match=words):
        taught(Project(path))
    assert path.read_bytes() == before


def test_a_new_database_is_private_with_wal_and_foreign_keys(tmp_path):
    project = Project(tmp_path / "new" / "a?b#c.db")
    with project.writing() as db:
        db.execute("INSERT INTO actions VALUES ('a')")
        assert (db.journal_mode, db.execute("PRAGMA foreign_keys").fetchone()) == ("wal", (1,))
        assert {
            stat.S_IMODE(path.stat().st_mode)
            for path in project.store.path.parent.glob("*.db*")
            if path.is_file()
        } == {0o600}


def test_many_first_starts_at_once_all_succeed(tmp_path):
    def first_start(number):
        review(Project(tmp_path / "raced.db"), f"feedback {number}", "BUG", "no")

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(first_start, range(8)))
    assert len(taught(Project(tmp_path / "raced.db"))) == 8


def test_another_programs_database_is_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.executescript("CREATE TABLE notes (text); INSERT INTO notes VALUES ('mine')")
    refused_untouched(tmp_path / "other.db", "another program")


@pytest.mark.parametrize("damage", [lambda data: b"id,feedback\n" * 99, lambda data: data[: len(data) // 2]])
def test_a_damaged_file_is_refused(project, damage):
    review(project, "slow", "BUG", "no")
    project.store.path.write_bytes(damage(project.store.path.read_bytes()))
    refused_untouched(project.store.path, "damaged.*Restore a backup")


@pytest.fixture
def next_version(tmp_path):
    folder = Path(shutil.copytree(paths.APP / "db", tmp_path / "db"))
    (folder / "999_later.sql").write_text("ALTER TABLE tags ADD colour TEXT;")
    return folder


def test_a_migration_backs_up_first_and_an_older_version_then_refuses(project, next_version):
    review(project, "slow", "BUG", "no")
    assert query(Store(project.store.path, next_version), "SELECT colour FROM tags") == [(None,)]
    assert taught(Project(project.store.path.with_name("faithfulness.before-999_later.db"))) == {
        ("slow", "BUG"): "no"
    }
    refused_untouched(project.store.path, "newer version")


def test_a_failed_migration_changes_nothing(project, next_version):
    (next_version / "999_later.sql").write_text("DROP TABLE decisions;\nnot sql;")
    review(project, "slow", "BUG", "no")
    with pytest.raises(sqlite3.OperationalError):
        Store(project.store.path, next_version)
    assert taught(Project(project.store.path)) == {("slow", "BUG"): "no"}


def test_a_full_disk_is_named_and_loses_nothing(project):
    review(project, "slow", "BUG", "no")
    before = project.store.path.read_bytes()
    process, heard = workers.start(workers.import_on_a_full_disk, project.store.path)
    assert "is full" in heard.recv()
    process.join()
    assert query(project, "SELECT count(*) FROM runs") == [(0,)]
    assert project.store.path.read_bytes() == before


@pytest.mark.parametrize("name", ["existing.db", "new.db"])
def test_a_read_only_folder_is_named(project, name):
    with tempfile.TemporaryDirectory() as folder:
        existing = Path(shutil.copy(project.store.path, Path(folder, "existing.db")))
        existing.chmod(0o444)
        Path(folder).chmod(0o555)
        process, heard = workers.start(workers.review_without_permission, Path(folder, name))
        assert "Cannot write" in heard.recv()
        process.join()
        assert list(Path(folder).iterdir()) == [existing]
        assert existing.read_bytes() == project.store.path.read_bytes()


def test_a_backup_of_a_live_database_restores(workspace, project, tmp_path):
    review(project, "slow", "BUG", "no")
    with project.writing() as db:
        db.execute("DELETE FROM decisions")  # Another process is halfway through something.
        backup.write(workspace, tmp_path / "copy.db")
    assert stat.S_IMODE((tmp_path / "copy.db").stat().st_mode) == 0o600
    with pytest.raises(UserError, match="exists already"):
        backup.write(workspace, tmp_path / "copy.db")

    shutil.copy(tmp_path / "copy.db", project.store.path)
    restored = Project(project.store.path)
    assert taught(restored) == {("slow", "BUG"): "no"}
    assert query(restored, "PRAGMA journal_mode") == [("wal",)]


def test_an_old_sqlite_is_refused_before_anything_is_written(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.34.1")
    with pytest.raises(UserError, match=r"has SQLite 3\.34\.1, and 3\.35 or later"):
        Store(tmp_path / "new.db")
    assert list(tmp_path.iterdir()) == []


@given(*[st.text("aAéÉжЖß闪 *?[]^-%_\\", max_size=size) for size in (8, 3)])
def test_a_search_ignores_letter_case_and_takes_every_sign_as_it_is(text, wanted):
    with closing(sqlite3.connect(":memory:")) as connection:
        [found] = connection.execute("SELECT ? GLOB ?", [text, containing(wanted)]).fetchone()
    assert found == (wanted.lower() in text.lower())


def test_reads_that_share_a_connection_each_have_their_own_view(project):
    with project.store.reading_often():
        with project.reading() as db:
            assert not tags.by_id(db)
            review(project, "It shuts", "BUG", "yes")
            assert project.read(tags.by_id)
            assert not tags.by_id(db)
        assert project.read(tags.by_id)
