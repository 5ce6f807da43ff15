"""The prompt that a language model would get for a row with this tag."""

import streamlit as st

from faithfulness.domain import Tag
from faithfulness.i18n import _, ngettext
from faithfulness.library import prompt_use
from faithfulness.project import Project
from faithfulness.ui import session
from faithfulness.ui.widgets import show


def draw(project: Project, tag: Tag) -> None:
    text, names = prompt_use.sample_row(project, tag)
    with st.form("preview", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        feedback = st.text_input(_("Feedback"), text)
        predicted = st.text_input(_("Predicted tags"), names, width=280)
        st.form_submit_button(_("Show the prompt"))
    show.text(
        _("See the prompt that a language model would get now, with its examples. Nothing is sent."), "quiet"
    )
    if not feedback.strip():
        return
    with st.spinner(_("Choosing examples…")):
        prompt = prompt_use.preview(project, feedback, predicted, session.judge())
        crowded = prompt_use.of_tag(project, tag).crowded_rules
    if crowded:
        message = ngettext(
            "{n} rule does not fit in every prompt. Those nearest to the feedback go first.",
            "{n} rules do not fit in every prompt. Those nearest to the feedback go first.",
            len(crowded),
        )
        show.notice(message, "warning")
    show.verbatim(prompt)
