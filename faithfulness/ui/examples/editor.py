"""Writing, editing and erasing one example."""

import streamlit as st

from faithfulness.domain import Example, Verdict
from faithfulness.i18n import _, ngettext
from faithfulness.library import curating
from faithfulness.project import Project
from faithfulness.store import examples, tags
from faithfulness.text import shorten
from faithfulness.ui import session
from faithfulness.ui.widgets import actions, history, links, show
from faithfulness.ui.widgets.actions import on

_VERDICTS: list[Verdict] = ["yes", "no"]


def write(project: Project) -> None:
    state = st.session_state

    def save() -> None:
        text, tag, verdict, reason = (state[f"new {part}"] for part in ("text", "tag", "verdict", "reason"))
        curating.write(project, text, tag or "", verdict, reason, session.reviewer())
        state["new text"] = state["new reason"] = ""
        actions.tell(_("Saved."))

    st.write(_("Teach the judge a case that has not come up yet."))
    with st.form("write example", border=False):
        st.text_area(_("Feedback"), key="new text")
        left, right = st.columns(2)
        names = [tag.name for tag in project.read(tags.by_id).values()]
        left.selectbox(
            _("Tag"), names, None, key="new tag", accept_new_options=True, placeholder=_("Choose or type one")
        )
        with right:
            _verdict_input("yes", "new verdict")
        st.text_input(_("Reason"), key="new reason", max_chars=1000, placeholder=_("Why? (optional)"))
        st.form_submit_button(_("Save example"), type="primary", on_click=on(save))


def edit(project: Project, example: Example) -> None:
    show.text(example.feedback, "feedback")
    show.line(
        show.strong(example.tag.name), show.quiet(f"{example.reviewer} · {show.local_time(example.time)}")
    )
    with st.form(f"edit {example.id}", border=False):
        verdict = _verdict_input(example.verdict, f"verdict {example.id}")
        reason = st.text_input(_("Reason"), example.reason, max_chars=1000)
        statement = st.text_input(_("Statement"), example.statement, max_chars=1000)
        if st.form_submit_button(_("Save changes"), type="primary"):
            curating.edit(project, example, session.reviewer(), verdict, reason, statement)
            actions.tell(_("Saved."))
            actions.close_dialog()
    seen = project.read(examples.shown_to, example.feedback_id, example.tag.id)
    with st.container(gap="xxsmall"):
        with st.expander(
            ngettext("Shown to {n} verdict", "Shown to {n} verdicts", len(seen)), type="compact"
        ):
            rows = [
                (shorten(text, 160), show.verdict(judge), show.verdict(person) if person else "")
                for text, judge, person in seen[:100]
            ]
            show.table([_("Feedback"), _("Judge"), _("People")], rows, _("Verdicts"))
        with st.expander(_("History of this feedback"), type="compact"):
            history.draw(project, example.feedback_id)
    links.link("settings", _("Erase this feedback"), "delete_forever", erase=example.feedback_id)


def _verdict_input(chosen: Verdict, key: str) -> Verdict:
    words = {verdict: show.verdict_word(verdict) for verdict in _VERDICTS}
    return st.radio(
        _("The tag is"), _VERDICTS, _VERDICTS.index(chosen), words.__getitem__, key, horizontal=True
    )
