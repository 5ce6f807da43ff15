"""Importing a tag list, after saying what it would overwrite."""

import streamlit as st

from faithfulness.files.tag_list import TagFile, read_tag_file
from faithfulness.i18n import _
from faithfulness.library import tag_import
from faithfulness.project import Project
from faithfulness.ui import session
from faithfulness.ui.widgets import actions, inputs, show

_FIELD, _WAITING = "tag file", "tag file waiting"


def draw(project: Project) -> None:
    def take() -> None:
        st.session_state.pop(_WAITING, None)
        if given := st.session_state[_FIELD]:
            file = read_tag_file(given.getvalue(), given.name)
            if tag_import.import_file(project, file, rehearse=True).overwritten:
                st.session_state[_WAITING] = file
            else:
                _import(project, file)

    with st.popover(_("Import"), icon=":material/upload_file:"), st.container(width=420):
        label = _("A file with a tag column, and optionally kind, definition and aliases")
        given = st.file_uploader(label, type=inputs.FILE_TYPES, key=_FIELD, on_change=actions.on(take))
        if given and (file := st.session_state.get(_WAITING)):
            changes = tag_import.import_file(project, file, rehearse=True)
            show.notice(_("Nothing is imported yet, since this file changes tags that you have."), "warning")
            with st.container(height=240 if len(changes.overwritten) > 4 else "content", border=False):
                show.lines(*([sentence] for sentence in (*changes.overwritten, *changes.followed)))
            st.button(
                _("Import and change them"), type="primary", on_click=actions.on(_import, project, file)
            )


def _import(project: Project, file: TagFile) -> None:
    changes = tag_import.import_file(project, file, session.reviewer())
    st.session_state.pop(_WAITING, None)
    actions.tell(" ".join([changes.summary, *changes.followed[:3]]))
