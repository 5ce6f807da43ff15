"""Bringing in a file of reviews."""

import streamlit as st

from faithfulness.files.reviews import named_after
from faithfulness.i18n import _, ngettext
from faithfulness.project import Project
from faithfulness.review import review_file
from faithfulness.ui import session
from faithfulness.ui.widgets import inputs, show


def draw(project: Project) -> None:
    state = st.session_state

    def take(data: bytes, name: str) -> str:
        state.pop("import remarks", None)
        # Two people may each bring a "reviews.csv".
        whose = state["whose file"].strip() or f"{named_after(name)} ({session.reviewer()})"
        receipt = review_file.take(project, data, name, whose)
        state["import remarks"] = receipt.remarks
        return ngettext("Imported {n} new review.", "Imported {n} new reviews.", receipt.new)

    st.text_input(_("Whose reviews are they? (optional)"), key="whose file", max_chars=60)
    inputs.file(_("A file with the columns feedback, tag and verdict, or feedback and right_tags"), take)
    for remark in state.pop("import remarks", ()):
        show.notice(remark, "warning")
