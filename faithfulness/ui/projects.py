"""The sidebar's project switcher."""

import streamlit as st

from faithfulness import demo
from faithfulness.demo import samples
from faithfulness.i18n import _, ngettext
from faithfulness.project import Project
from faithfulness.store import examples, runs
from faithfulness.ui import session
from faithfulness.ui.widgets import actions, show
from faithfulness.ui.widgets.actions import on


def switcher(current: Project) -> None:
    if current.key not in (demo.KEY, samples.KEY):
        session.remember("project", current.key)
    listed = (p for p in session.workspace().projects() if p.key != samples.KEY or p is current)
    names = {project.key: project.name for project in listed}
    # A new key for each list of names, since the browser remembers the chosen option by its label.
    key = f"project {hash(tuple(names.items()))}"
    st.session_state[key] = current.key
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xxsmall", wrap=False):
        st.selectbox(
            _("Project"),
            names,
            format_func=names.__getitem__,
            key=key,
            on_change=lambda: session.enter(st.session_state[key]),
        )
        st.button(_("Manage"), type="tertiary", on_click=on(actions.open_dialog, "projects"))
    actions.dialog("projects", _("Projects"), lambda: _manage(current))


def own() -> Project:
    """The one that this browser last worked in, the demo and the samples aside."""
    return session.workspace().with_key(session.remembered("project")) or session.workspace().first


def leave_samples() -> None:
    session.enter(own().key)
    actions.tell(_("You are back in the project {name}.", name=own().name), "info")


def not_in_samples() -> None:
    """For a page that takes a team's own files."""
    if session.project_key() == samples.KEY:
        leave_samples()
        st.rerun()


def _manage(current: Project) -> None:
    workspace = session.workspace()
    st.write(_("Each product has a project, with its own tags, examples and runs."))
    if (name := _name_form(_("New project"), "", _("Create"))) is not None:
        session.enter(workspace.create(name).key)
        actions.close_dialog()
    if (name := _name_form(_("This project's name"), current.name, _("Rename"))) is not None:
        workspace.rename(current, name)
        actions.close_dialog()
    if current.key:
        _delete(current)


def _name_form(label: str, value: str, button: str) -> str | None:
    with st.form(label, border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        typed = st.text_input(label, value)
        return typed if st.form_submit_button(button) else None


def _delete(current: Project) -> None:
    with st.expander(_("Delete this project"), type="compact"):
        with current.reading() as db:
            held = [
                ngettext("{n} run", "{n} runs", len(runs.newest_first(db))),
                ngettext("{n} example", "{n} examples", sum(map(sum, examples.coverage(db).values()))),
            ]
        show.text(
            _(
                "{name} goes for good, with its tags and all it holds: {held}.",
                name=current.name,
                held=", ".join(held),
            )
        )
        if st.button(_("Delete it for good"), type="primary"):
            session.workspace().delete(current)
            session.enter("")
            actions.close_dialog()
