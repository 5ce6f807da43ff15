"""Moving examples between installations."""

from typing import BinaryIO

import streamlit as st

from faithfulness.files.reviews import review_records
from faithfulness.files.writing import write_table
from faithfulness.i18n import _
from faithfulness.project import Project
from faithfulness.review import reviewing
from faithfulness.ui.review import importing
from faithfulness.ui.widgets import actions


def draw(project: Project) -> None:
    def export(file: BinaryIO) -> None:
        write_table(file, "jsonl", *review_records(reviewing.exported(project, examples_only=True)))

    with st.popover(_("Import"), icon=":material/upload_file:"):
        importing.draw(project)
    actions.download(_("Export"), "examples.jsonl", export)
