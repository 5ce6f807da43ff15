"""Moving examples between installations."""

from typing import BinaryIO

import streamlit as st

from faithfulness.files.reviews import read_reviews, review_records
from faithfulness.files.writing import write_table
from faithfulness.i18n import _, ngettext
from faithfulness.project import Project
from faithfulness.review import review_import, reviewing
from faithfulness.store.tags import ids_by_key
from faithfulness.ui.widgets import actions, inputs


def draw(project: Project) -> None:
    def take(data: bytes, name: str) -> str:
        new = review_import.import_reviews(project, read_reviews(data, name, project.read(ids_by_key)))
        return ngettext("Imported {n} new review.", "Imported {n} new reviews.", new)

    def export(file: BinaryIO) -> None:
        write_table(file, "jsonl", *review_records(reviewing.exported(project, examples_only=True)))

    with st.popover(_("Import"), icon=":material/upload_file:"):
        inputs.file(_("An export of examples, or any file with the columns feedback, tag and verdict"), take)
    actions.download(_("Export"), "examples.jsonl", export)
