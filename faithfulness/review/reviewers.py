"""A reviewer is a name, the same in every project."""

from faithfulness.store import claims, reviews, rules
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
