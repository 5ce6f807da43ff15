"""Writing and editing one example."""

from dataclasses import replace
from functools import partial

import streamlit as st

from faithfulness.domain import Example, Tag, Verdict
from faithfulness.i18n import _, ngettext
from faithfulness.library import curating
from faithfulness.project import Project
from faithfulness.store import examples, tags
from faithfulness.text import shorten
from faithfulness.ui import session
from faithfulness.ui.widgets import actions, history, links, show
from faithfulness.ui.widgets.actions import on

_VERDICTS: list[Verdict] = ["yes", "no"]


def write_button(project: Project, tag: Tag | None = None) -> None:
    st.button(_("Write one"), icon=":material/add:", on_click=on(actions.open_dialog, "write example"))
    actions.dialog("write example", _("Write one"), partial(_write, project, tag))


def open_edit(example_id: int) -> None:
    st.session_state["edited example"] = example_id
    actions.open_dialog("edit example")


def edit_dialog(project: Project) -> None:
    """It keeps the review that it was opened on, so that a colleague's later one is not overwritten unseen."""
    for example in project.read(examples.by_ids, [st.session_state.get("edited example", 0)]):
        actions.dialog("edit example", _("Example"), partial(_edit, project, example))


def _write(project: Project, tag: Tag | None) -> None:
    st.write(_("Teach the judge a case that has not come up yet."))
    with st.form("write example", border=False):
        text = st.text_area(_("Feedback"))
        left, right = st.columns(2)
        names = [tag.name] if tag else [each.name for each in project.read(tags.by_id).values()]
        name = left.selectbox(
            _("Tag"), names, 0 if tag else None, accept_new_options=True, placeholder=_("Choose or type one")
        )
        with right:
            verdict = _verdict_input("yes", "new verdict")
        reason = st.text_input(_("Reason"), max_chars=1000, placeholder=_("Why? (optional)"))
        if st.form_submit_button(_("Save example"), type="primary"):
            curating.write(project, text, name or "", verdict, reason, session.reviewer())
            actions.tell(_("Saved."))
            actions.close_dialog()


def _edit(project: Project, example: Example) -> None:
    show.text(example.feedback, "feedback")
    show.line(
        show.strong(example.tag.name), show.quiet(f"{example.reviewer} · {show.local_time(example.time)}")
    )
    with st.form(f"edit {example.id}", border=False):
        verdict = _verdict_input(example.verdict, f"verdict {example.id}")
        reason = st.text_input(_("Reason"), example.reason, max_chars=1000)
        statement = st.text_input(_("Statement"), example.statement, max_chars=1000)
        if st.form_submit_button(_("Save changes"), type="primary"):
            new = replace(example, verdict=verdict, reason=reason.strip(), statement=statement.strip())
            curating.revise(project, [(example, new)], session.reviewer())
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
