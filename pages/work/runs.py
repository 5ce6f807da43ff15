import streamlit as st

from faithfulness.i18n import _
from faithfulness.ui import session
from faithfulness.ui.runs import run_card
from faithfulness.ui.widgets import actions, empty, links, show

PER_PAGE = 5

heading = show.heading(_("Runs"))
if refusal := session.project().jobs.failure(st.session_state.get("import job")):
    show.notice(_("Nothing was imported. {cause}", cause=refusal), "error")
runs = empty.runs_or_stop(_("A run is a file of feedback with predicted tags, judged by one judge."))
if heading.button(_("Import a file"), icon=":material/upload_file:"):
    links.go("import")

cards = st.container()
for run in actions.paged(runs, PER_PAGE, key="runs page"):
    with cards:
        run_card.draw(session.project(), run)
