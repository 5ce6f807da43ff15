import streamlit as st

from faithfulness.i18n import _
from faithfulness.runs import status
from faithfulness.store.runs import newest_first
from faithfulness.ui import projects, session
from faithfulness.ui.runs import import_view, run_card, waiting
from faithfulness.ui.widgets import actions, links, show

PER_PAGE = 5

projects.not_in_samples()
heading = show.heading(_("Runs"))
if refusal := session.project().jobs.failure(st.session_state.get("import job")):
    show.notice(_("The run was not kept. {cause}", cause=refusal), "error")
runs = session.project().read(newest_first)
if not runs or st.query_params.get("view") == "import":
    if runs:
        heading.button(
            _("Back to the runs"), icon=":material/arrow_back:", on_click=links.put, args=("view", None)
        )
    st.header(_("Import a file"), anchor=False)
    if not runs:
        purpose = _("A run is a file of feedback with predicted tags, judged by one judge.")
        show.text(f"{_('There are no runs yet.')} {purpose}", "quiet")
    import_view.draw(session.project())
    st.stop()
if heading.button(_("Import a file"), icon=":material/upload_file:"):
    links.go("runs", view="import")

with show.slot("waiting"):
    if not status.is_going(session.project(), runs[0].id):
        waiting.draw(session.project(), runs[0])

cards = st.container()
for run in actions.paged(runs, PER_PAGE, key="runs page"):
    with cards:
        run_card.draw(session.project(), run)
