"""Importing a tag list, after saying what it would overwrite."""

import streamlit as st

from faithfulness.files.tag_list import TagFile, read_tag_file
from faithfulness.i18n import _
from faithfulness.library import tag_import
from faithfulness.project import Project
from faithfulness.ui import session
from faithfulness.ui.widgets import actions, inputs, show

_WAITING = "tag file"


def draw(project: Project) -> None:
    def take(data: bytes, name: str) -> str:
        file = read_tag_file(data, name)
        if tag_import.import_file(project, file, rehearse=True).overwritten:
            st.session_state[_WAITING] = file
            actions.open_dialog(_WAITING)
            return ""
        return _imported(project, file)

    with st.popover(_("Import"), icon=":material/upload_file:"):
        inputs.file(_("A file with a tag column, and optionally kind, definition and aliases"), take)
    actions.dialog(_WAITING, _("This file changes tags that you have"), lambda: _confirm(project))


def _confirm(project: Project) -> None:
    file: TagFile = st.session_state[_WAITING]
    changes = tag_import.import_file(project, file, rehearse=True)
    with st.container(height=300 if len(changes.overwritten) > 6 else "content", border=False):
        show.lines(*([sentence] for sentence in (*changes.overwritten, *changes.followed)))
    with st.container(horizontal=True):
        if st.button(_("Import and change them"), type="primary"):
            actions.tell(_imported(project, file))
            actions.close_dialog()
        if st.button(_("Cancel")):
            actions.close_dialog()


def _imported(project: Project, file: TagFile) -> str:
    changes = tag_import.import_file(project, file, session.reviewer())
    return " ".join([changes.summary, *changes.followed[:3]])
