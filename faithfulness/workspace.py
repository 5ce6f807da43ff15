"""A team's projects: the first, which also holds the settings that all share, and the others beside it."""

from pathlib import Path
from threading import RLock
from uuid import uuid4

from faithfulness import limits
from faithfulness.errors import UserError
from faithfulness.i18n import _
from faithfulness.jobs import Jobs
from faithfulness.project import Project
from faithfulness.store import runs, settings
from faithfulness.store.database import OnUpgrade
from faithfulness.text import fold


def folder_beside(first: Path) -> Path:
    """Where the other projects lie."""
    return first.with_name(f"{first.stem}-projects")


class Workspace:
    """Opens each project once, when it is first asked for. Other processes may add and delete projects meanwhile."""

    def __init__(self, first: Path, on_upgrade: OnUpgrade | None = None) -> None:
        self.path = first.resolve()
        self.jobs = Jobs()
        self.upgraded: float | None = None
        """How far the latest upgrade of a database has got."""
        self._folder = folder_beside(self.path)
        self._on_upgrade = on_upgrade
        self._open: dict[str, Project] = {}
        self._lock = RLock()
        # Format 1 kept the demo, with whatever people had added to it, in a folder of its own.
        if (old := self.path.with_name(f"{self.path.stem}-demo")).is_dir() and not self._folder.exists():
            old.rename(self._folder)

    @property
    def first(self) -> Project:
        return self._opened("")

    def projects(self) -> list[Project]:
        return [self.first, *sorted(map(self._opened, self._keys()), key=lambda other: fold(other.name))]

    def with_key(self, key: str) -> Project | None:
        return self._opened(key) if not key or key in self._keys() else None

    def find(self, name: str | None) -> Project | None:
        """Without a name, the first."""
        if not name:
            return self.first
        return next((project for project in self.projects() if fold(project.name) == fold(name)), None)

    def named(self, name: str | None) -> Project:
        if project := self.find(name):
            return project
        names = ", ".join(project.name for project in self.projects())
        raise UserError(
            _("There is no project named {name}. The projects are: {names}", name=name, names=names)
        )

    def create(self, name: str, key: str = "") -> Project:
        with self.first.store.lock("projects"):
            name, key = self._free(name), key or uuid4().hex[:8]
            # Named before it is put in place, so that nobody meets it half made.
            draft = Project(self._folder / f"{key}-draft.part")
            try:
                draft.write(settings.put, "name", name)
                draft.store.copy_to(self._path(key))
            finally:
                draft.store.delete()
            return self._opened(key)

    def rename(self, project: Project, name: str) -> None:
        with self.first.store.lock("projects"):
            project.write(settings.put, "name", self._free(name, project))

    def delete(self, project: Project) -> None:
        if not project.key:
            raise UserError(_("The first project holds the settings of all, so it cannot be deleted."))
        if not project.store.path.exists():
            return
        if any(project.store.is_locked(run.lock) for run in project.read(runs.newest_first)):
            raise UserError(_("A run of this project is being judged right now. Pause it first."))
        project.store.delete()
        self._open.pop(project.key, None)

    def _free(self, name: str, owner: Project | None = None) -> str:
        name = " ".join(name.split())
        if not name.isprintable() or not 0 < len(name) <= limits.PROJECT_CHARACTERS:
            raise UserError(
                _("A project needs a name of up to {limit} characters.", limit=limits.PROJECT_CHARACTERS)
            )
        if self.find(name) not in (None, owner):
            raise UserError(_("Another project is named {name}. Choose a different name.", name=name))
        return name

    def _keys(self) -> list[str]:
        """A file with a second dot is a copy made before an upgrade."""
        return [path.stem for path in self._folder.glob("*.db") if "." not in path.stem]

    def _path(self, key: str) -> Path:
        return self._folder / f"{key}.db" if key else self.path

    def _upgrading(self, share: float) -> None:
        self.upgraded = share
        if self._on_upgrade:
            self._on_upgrade(share)

    def _opened(self, key: str) -> Project:
        with self._lock:
            if key not in self._open:
                self._open[key] = Project(self._path(key), key, self._upgrading)
            return self._open[key]
