import streamlit as st

from faithfulness.i18n import _
from faithfulness.ui import actions, empty, links, run_card, session, show

PER_PAGE = 5

heading = show.heading(_("Runs"))
runs = empty.runs_or_stop(_("A run is a file of feedback with predicted tags, judged by one judge."))
if heading.button(_("Import a file"), icon=":material/upload_file:"):
    links.go("import")

cards = st.container()
for run in actions.paged(runs, PER_PAGE, key="runs page"):
    with cards:
        run_card.draw(session.store(), run)
