"""The bare address: what is waiting once a project has runs, and until then Check."""

import streamlit as st

from faithfulness.store import runs
from faithfulness.ui import session
from faithfulness.ui.widgets import links

if links.number("run"):  # A link to a check, from when Check lived here.
    links.go("check", run=st.query_params["run"])
links.go("runs" if session.project().read(runs.newest_first, limit=1) else "check")
