"""What a page says before there is anything to show."""

import streamlit as st

from faithfulness.i18n import _
from faithfulness.store.runs import Run
from faithfulness.ui import links, session, show
from faithfulness.usecases import demo, runs


def runs_or_stop(purpose: str) -> list[Run]:
    found = runs.newest_first(session.store())
    if not found:
        with st.container(border=True, gap="xsmall"):
            show.text(_("There are no runs yet."), "feedback")
            show.text(purpose)
            with st.container(horizontal=True):
                if st.button(_("Import a file"), type="primary", icon=":material/upload_file:"):
                    links.go("import")
                demo_button()
        st.stop()
    return found


def demo_button() -> None:
    if not session.in_demo() and st.button(_("Try the demo"), icon=":material/science:"):
        with st.spinner(_("The local judge is judging 300 made-up rows…"), show_time=True):
            run_id = demo.build(session.home())
        session.set_demo(True)
        links.go("quality", run=run_id)
