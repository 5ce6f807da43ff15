"""Taking erased feedback off a page that nobody is touching."""

import streamlit as st

from faithfulness.project import Project
from faithfulness.ui.widgets import actions

_SECONDS = 5


def watch(project: Project, erasures: int) -> None:
    """Draw the page again once the project's count of erasures is no longer this one."""

    def poll() -> None:
        if project.revision().erasures != erasures:
            st.rerun()

    actions.fragment(poll, every=_SECONDS)()
