"""Meeting an erasure request: finding a user's rows in every project, and deleting them for good."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from heapq import nsmallest
from pathlib import Path

from faithfulness.errors import UserError
from faithfulness.i18n import _
from faithfulness.library.quotations import Quotations
from faithfulness.project import Project
from faithfulness.store import caches, erasure, feedback, tags
from faithfulness.store.erasure import Holding, RowKey
from faithfulness.text import fold
from faithfulness.workspace import Workspace

LISTED = 1_000


@dataclass(frozen=True, slots=True)
class Match:
    project: Project
    holding: Holding
    column: str
    """Where the words stand. Empty for the feedback itself."""
    whole: bool
    """They are all of that cell, as a user's id would be."""


@dataclass(frozen=True, slots=True)
class Loss:
    """What one project would lose."""

    project: Project
    rows: Collection[RowKey]
    feedback_ids: Collection[int]
    reviews: int
    kept_for: int
    """Rows that were not chosen and have the same text as one that was. They keep it."""


def find(workspace: Workspace, words: str) -> tuple[list[Match], int]:
    """The first matches, whole cells before parts of them, and how many there are in all."""
    if not (wanted := _plain(words)):
        raise UserError(_("Enter some words of the feedback, or a value from any column."))
    total = 0

    def matches() -> Iterator[Match]:
        nonlocal total
        for project in workspace.projects():
            with project.reading() as db:
                for holding in erasure.holdings(db):
                    if match := _match(project, holding, wanted):
                        total += 1
                        yield match

    return nsmallest(LISTED, matches(), key=lambda match: not match.whole), total


def losses(workspace: Workspace, chosen: Sequence[Match]) -> list[Loss]:
    """A text goes from a project with its last row there, and from all with its last row anywhere."""
    texts = {match.holding.feedback for match in chosen} - {""}
    rows = {
        p: {m.holding.key for m in chosen if m.project is p and m.holding.key} for p in workspace.projects()
    }
    stored, left = {}, {}
    for project in rows:
        with project.reading() as db:
            stored[project] = {text: id for text in texts if (id := feedback.find(db, text))}
            left[project] = {
                text: len(erasure.rows_of(db, id) - rows[project]) for text, id in stored[project].items()
            }
    found = []
    for project, its_rows in rows.items():
        here = {match.holding.feedback for match in chosen if match.project is project}
        gone = {
            id
            for text, id in stored[project].items()
            if not left[project][text] and (text in here or not any(each.get(text) for each in left.values()))
        }
        kept_for = sum({stored[project][text]: count for text, count in left[project].items()}.values())
        found.append(Loss(project, its_rows, gone, project.read(erasure.reviews_of, gone), kept_for))
    return found


def upgrade_copies(workspace: Workspace) -> list[Path]:
    return [copy for project in workspace.projects() for copy in project.store.upgrade_copies()]


def delete_upgrade_copies(workspace: Workspace) -> None:
    """They are in an older format, and may hold what has been deleted since, so they go whole."""
    for copy in upgrade_copies(workspace):
        copy.unlink(missing_ok=True)


def carry_out(workspace: Workspace, chosen: Sequence[Match]) -> int:
    """Returns the number of rules that quoted what is gone."""
    planned = losses(workspace, chosen)
    # Rules travel with the tag list, so a project may quote a text that it never held.
    texts = [
        text for loss in planned for text in loss.project.read(feedback.texts, loss.feedback_ids).values()
    ]
    flagged = sum(_erase(loss.project, loss.feedback_ids, loss.rows, texts) for loss in planned)
    delete_upgrade_copies(workspace)
    compacted = [loss.project.store.compact() for loss in planned]
    if not all(compacted):
        raise UserError(
            _(
                "It is deleted, but stays on the disk until a running export or another reader of the database ends."
            )
        )
    return flagged


def _erase(
    project: Project, feedback_ids: Collection[int], rows: Collection[RowKey], texts: Sequence[str]
) -> int:
    from faithfulness.judges.local import encoded_texts

    with project.writing() as db:
        for text in feedback.texts(db, feedback_ids).values():
            caches.delete_vectors(db, encoded_texts(text))
        strays = erasure.stray_tags(db)
        erasure.delete_rows(db, rows)
        erasure.delete_feedback(
            db, feedback_ids, _("Erased, since it may have quoted feedback that was deleted for good.")
        )
        # A tagger may have made a tag out of the words.
        tags.delete_if_unused(db, *erasure.stray_tags(db) - strays)
        quotations, mark = Quotations(texts, erasure.remaining_words(db)), _("[erased]")
        flagged = erasure.cut_everywhere(db, lambda text: quotations.cut(text, mark)) if texts else 0
        erasure.finish(db)
    project.cache.clear()
    return flagged


def _match(project: Project, holding: Holding, wanted: str) -> Match | None:
    cells = [("", holding.feedback), ("id", holding.id), *holding.cells.items(), *holding.written]
    hits = [(plain == wanted, column) for column, cell in cells if wanted in (plain := _plain(cell))]
    if not hits:
        return None
    whole, column = max(hits, key=lambda hit: hit[0])
    return Match(project, holding, column, whole)


def _plain(text: str) -> str:
    """Without spaces, since a line may break anywhere in Chinese."""
    return fold(text).replace(" ", "")
