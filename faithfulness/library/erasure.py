"""Deleting a user's feedback for good."""

from faithfulness.errors import UserError
from faithfulness.i18n import _
from faithfulness.project import Project
from faithfulness.store import caches, feedback


def erase(project: Project, feedback_id: int) -> None:
    """Delete a feedback for good: from runs, reviews, prompts, reasons and caches, and from the file's free pages."""
    from faithfulness.judges.local import encoded_texts

    with project.writing() as db:
        for text in feedback.texts(db, [feedback_id]).values():
            caches.delete_vectors(db, [text, *encoded_texts(text)])
        feedback.erase(db, feedback_id)
    project.cache.clear()
    if not project.store.compact():
        raise UserError(
            _(
                "It is deleted, but stays on the disk until a running export or another reader of the database ends."
            )
        )


def find_feedback(project: Project, text: str, limit: int = 20) -> dict[int, str]:
    """Stored feedback that holds this text, reviewed or not."""
    if not text.strip():
        raise UserError(_("Enter some words of the feedback."))
    with project.reading() as db:
        return feedback.containing(db, text.strip(), limit)
