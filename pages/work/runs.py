from math import ceil

import streamlit as st

from faithfulness.i18n import _
from faithfulness.ui import empty, links, run_card, session

PER_PAGE = 5

st.title(_("Runs"))
runs = empty.runs_or_stop(_("A run is a file of feedback with predicted tags, judged by one judge."))
links.link("import", _("Import a file"), "upload_file")

cards = st.container()
pages = ceil(len(runs) / PER_PAGE)
start = (st.pagination(pages) - 1) * PER_PAGE if pages > 1 else 0
with cards:
    for run in runs[start : start + PER_PAGE]:
        run_card.draw(session.store(), run)
