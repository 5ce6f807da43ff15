"""Finding, renaming and deleting runs."""

from collections.abc import Collection

from faithfulness.domain import Row
from faithfulness.errors import UserError
from faithfulness.files.cells import storable
from faithfulness.i18n import _
from faithfulness.project import Project
from faithfulness.runs import status
from faithfulness.store import Database, caches, feedback, runs, tags
from faithfulness.store.runs import Run


def named(project: Project, name: str) -> Run:
    with project.reading() as db:
        if run := runs.named(db, storable(name)):
            return run
        names = ", ".join(run.name for run in runs.newest_first(db, limit=10))
    if not names:
        raise UserError(_("There are no runs yet. Make one with: faithfulness judge FILE --name RUN"))
    raise UserError(_("There is no run named {name}. The latest are: {names}", name=name, names=names))


def incomplete_rows(project: Project, run_id: int, limit: int) -> list[Row]:
    """The rows that lack feedback or tags."""
    with project.reading() as db:
        tag_list = tags.by_id(db)
        found = runs.rows(db, run_id, runs.numbers(db, run_id, judgeable=False)[:limit])
    return [Row(row.id, row.feedback, tuple(tag_list[id].name for id in row.tag_ids)) for row in found]


def rename(project: Project, run_id: int, name: str) -> None:
    with project.writing() as db:
        if name.strip() != runs.existing(db, run_id).name:
            runs.rename(db, run_id, free(db, name.strip()))


def delete(project: Project, run_id: int, *, tags_too: Collection[int] = ()) -> None:
    """Its rows, judgements and audit go. Reviews, with their feedback, and tags stay."""
    from faithfulness.judges.local import encoded_texts

    with status.exclusively(project, run_id), project.writing() as db:
        runs.delete(db, run_id)
        caches.delete_vectors(
            db, (part for text in feedback.delete_unused(db) for part in encoded_texts(text))
        )
        tags.delete_if_unused(db, *tags_too)


def free(db: Database, name: str) -> str:
    if not name:
        raise UserError(_("A run needs a name."))
    if runs.named(db, name):
        raise UserError(_("Another run is named {name}. Choose a different name.", name=name))
    return name
