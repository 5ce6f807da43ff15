"""Moving examples between installations."""

from typing import BinaryIO

import streamlit as st

from faithfulness.files.reviews import named_after, review_records
from faithfulness.files.writing import write_table
from faithfulness.i18n import _, ngettext
from faithfulness.project import Project
from faithfulness.review import review_file, reviewing
from faithfulness.ui import session
from faithfulness.ui.widgets import actions, inputs, show

_FILE, _WHOSE, _REMARKS = "reviews file", "whose file", "import remarks"


def draw(project: Project) -> None:
    def export(file: BinaryIO) -> None:
        write_table(file, "jsonl", *review_records(reviewing.exported(project, examples_only=True)))

    with st.popover(_("Import"), icon=":material/upload_file:"):
        st.text_input(_("Whose reviews are they? (optional)"), key=_WHOSE, max_chars=60)
        label = _("A file with the columns feedback, tag and verdict, or feedback and right_tags")
        st.file_uploader(label, type=inputs.FILE_TYPES, key=_FILE, on_change=actions.on(_import, project))
        for remark in st.session_state.pop(_REMARKS, ()):
            show.notice(remark, "warning")
    actions.download(_("Export"), "examples.jsonl", export)


def _import(project: Project) -> None:
    state = st.session_state
    if file := state[_FILE]:
        # Two people may each bring a "reviews.csv".
        whose = state[_WHOSE].strip() or f"{named_after(file.name)} ({session.reviewer()})"
        receipt = review_file.take(project, file.getvalue(), file.name, whose)
        state[_REMARKS] = receipt.remarks
        actions.tell(ngettext("Imported {n} new review.", "Imported {n} new reviews.", receipt.new))
