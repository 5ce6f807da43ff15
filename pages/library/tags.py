import streamlit as st

from faithfulness.i18n import _, ngettext
from faithfulness.ui import links, run_controls, session, show, tag_editor, tag_tools
from faithfulness.usecases import judging, tag_list

store = session.store()
entries = tag_list.entries(store)

with show.heading(_("Tags")):
    tag_tools.draw(store, entries)

if not entries:
    show.notice(
        _("There are no tags yet. They are added as the judge meets them, or you can import your list.")
    )
    st.stop()

st.caption(_("Double-click a cell to edit it. A kind and a definition tell the judge what a tag means."))
tag_editor.draw(store, entries)

stale_runs, stale_reviews = tag_list.out_of_date(store)
for run in stale_runs:
    if not judging.is_going(store, run.id):
        with st.container(horizontal=True, vertical_alignment="center"):
            show.notice(_("The run {name} was judged under an earlier definition.", name=run.name), "warning")
            run_controls.judge_button(store, run, _("Judge these again"), "outdated")
if stale_reviews:
    label = ngettext(
        "{n} review was made under an earlier definition: take another look",
        "{n} reviews were made under an earlier definition: take another look",
        stale_reviews,
    )
    links.link("examples", label, "history", shelf="outdated")
