"""What a page says before there is anything to show."""

import streamlit as st

from faithfulness import demo
from faithfulness.i18n import _
from faithfulness.store import runs
from faithfulness.store.runs import Run
from faithfulness.ui import session
from faithfulness.ui.widgets import links, loading, show


def runs_or_stop(purpose: str) -> list[Run]:
    found = session.project().read(runs.newest_first)
    if not found:
        with st.container(border=True, gap="xsmall"):
            show.text(_("There are no runs yet."), "feedback")
            show.text(purpose)
            with st.container(horizontal=True):
                if st.button(_("Import a file"), type="primary", icon=":material/upload_file:"):
                    links.go("runs", view="import")
                demo_button()
        st.stop()
    return found


def demo_button() -> None:
    if st.button(_("Try the demo"), icon=":material/science:"):
        loading.wait()
        with st.spinner(_("The local judge is judging 400 made-up rows…"), show_time=True):
            built = demo.build(session.workspace())
        session.enter(built.key)
        links.go("counts", run=demo.LATEST_RUN)
