import streamlit as st

from faithfulness.i18n import _, ngettext
from faithfulness.library import tag_list
from faithfulness.runs import status
from faithfulness.ui import session
from faithfulness.ui.tags import editor, tools
from faithfulness.ui.widgets import links, run_controls, show

project = session.project()
entries = tag_list.entries(project)

with show.heading(_("Tags")):
    tools.draw(project, entries)

if not entries:
    show.notice(
        _("There are no tags yet. They are added as the judge meets them, or you can import your list.")
    )
    st.stop()

st.caption(_("Double-click a cell to edit it. A kind and a definition tell the judge what a tag means."))
editor.draw(project, entries)

stale_runs, stale_reviews = tag_list.out_of_date(project)
for run in stale_runs:
    if not status.is_going(project, run.id):
        with st.container(horizontal=True, vertical_alignment="center"):
            show.notice(_("The run {name} was judged under an earlier definition.", name=run.name), "warning")
            run_controls.judge_button(project, run, _("Judge these again"), "outdated")
if stale_reviews:
    label = ngettext(
        "{n} review was made under an earlier definition: take another look",
        "{n} reviews were made under an earlier definition: take another look",
        stale_reviews,
    )
    links.link("examples", label, "history", shelf="outdated")
