import streamlit as st

from faithfulness.i18n import _, ngettext
from faithfulness.quality import changes, counts, digest
from faithfulness.ui import session
from faithfulness.ui.counts import controls, views
from faithfulness.ui.widgets import empty, links, show

project = session.project()

heading = show.heading(_("What are the true counts?"))
runs = empty.runs_or_stop(
    _("This page says how many rows truly have each tag, and what rose since last week.")
)
with st.container(horizontal=True, vertical_alignment="bottom"):
    run = links.pick_run(runs)
    scope = controls.scope(project, run)
    earlier = controls.against(project, scope, runs)

found = counts.of_scope(project, scope)
moved = changes.between(project, earlier, scope) if earlier else changes.since_last(project, scope)
with heading:
    controls.share(project, found, moved)
if not found.in_use:
    show.notice(_("None of these rows has a tag."))
    st.stop()

if moved:
    with st.container(border=True, gap="xsmall"):
        views.movers(moved)

checked = any(count.interval for count in found.in_use)
if not checked:
    show.notice(" ".join(digest.footing(found)), "warning")
with st.container(horizontal=True, vertical_alignment="center"):
    rows = show.strong(ngettext("{n} row", "{n} rows", found.rows))
    show.line(rows, *map(show.quiet, digest.footing(found) if checked else []))
    if not found.footing.own:
        links.link("quality", _("Audit this run"), "fact_check", run=run.id)
    if run.id != runs[-1].id:
        controls.new_tagger(project, run)

views.table(project, found, moved)
views.over_time(project, found, moved)
