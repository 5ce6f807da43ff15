"""A reviewer is a name, the same in every project."""

from hashlib import sha256
from pathlib import Path

from faithfulness.files.cells import storable
from faithfulness.files.reviews import named_after
from faithfulness.project import Project
from faithfulness.store import claims, reviews, rules, settings
from faithfulness.workspace import Workspace


def has_reviews(workspace: Workspace, name: str) -> bool:
    return any(project.read(reviews.count_by, name) for project in workspace.projects())


def hand_over(workspace: Workspace, old: str, new: str | None) -> None:
    """Free the rows that a name holds. Given the same person's new name, their reviews and rules move to it."""
    for project in workspace.projects():
        with project.writing() as db:
            claims.release_all_of(db, old)
            if new:
                reviews.rename_reviewer(db, old, new)
                rules.rename_author(db, old, new)


def of_file(project: Project, file: Path, data: bytes) -> str:
    """Whose a file on disk is, when nobody says. Its place tells: a correction is saved where the original was.

    So another file of the same name is someone else's, and is named with its folder. A mere copy is not.
    """
    folders = [storable(part) for part in file.absolute().parent.resolve().parts]
    names = [str(Path(*folders[start:], named_after(file.name))) for start in range(len(folders), -1, -1)]
    place, digest = names[-1], sha256(data).hexdigest()
    with project.writing() as db:
        seen: dict[str, list[str]] = settings.get(db, "review files") or {}
        name = next(name for name in names if name not in seen or seen[name][0] == place)
        if name not in seen:
            for other, (_place, last_digest) in seen.items():
                if last_digest == digest and Path(other).name == names[0]:
                    return other
        settings.put(db, "review files", seen | {name: [place, digest]})
    return name
