"""Previewing a prompt, moving examples between installations, and meeting an erasure request."""

import streamlit as st

from faithfulness.files.reviews import read_reviews, review_records
from faithfulness.files.writing import write_table
from faithfulness.i18n import _, ngettext
from faithfulness.library import curating
from faithfulness.project import Project
from faithfulness.review import review_import, reviewing
from faithfulness.store.tags import ids_by_key
from faithfulness.ui import session
from faithfulness.ui.widgets import actions, inputs, show


def preview(project: Project) -> None:
    st.write(_("See the prompt that a language model would get now, with its examples. Nothing is sent."))
    with st.form("preview", border=False):
        left, right = st.columns([3, 2])
        feedback = left.text_area(_("Feedback"), height=68)
        tags = right.text_area(_("Predicted tags"), height=68)
        pressed = st.form_submit_button(_("Show the prompt"), type="primary")
    if pressed:
        with st.spinner(_("Choosing examples…")):
            prompt = curating.preview_prompt(project, feedback, tags, session.judge())
        show.verbatim(prompt)


def files(project: Project) -> None:
    def take(data: bytes, name: str) -> str:
        new = review_import.import_reviews(project, read_reviews(data, name, project.read(ids_by_key)))
        return ngettext("Imported {n} new review.", "Imported {n} new reviews.", new)

    out, into = st.columns(2, border=True)
    with out:
        st.write(_("All the examples as JSON Lines, to keep in git or to import into another installation."))
        actions.download(
            _("Export the examples"),
            "examples.jsonl",
            lambda file: write_table(
                file, "jsonl", *review_records(reviewing.exported(project, examples_only=True))
            ),
        )
    with into:
        inputs.file(_("Import such an export, or any file with the columns feedback, tag and verdict"), take)
