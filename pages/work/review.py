import streamlit as st

from faithfulness.i18n import _
from faithfulness.store import audits
from faithfulness.ui import session
from faithfulness.ui.review import desk, filters, table
from faithfulness.ui.widgets import actions, audit_controls, empty, links, name, show

project = session.project()

heading = st.container(horizontal=True, vertical_alignment="center")
heading.title(_("Review"))
runs = empty.runs_or_stop(_("Once a file is judged, its most doubtful tags come up here first."))
layout = "one"
if not links.number("against"):
    with heading:
        layout = links.switch(_("View"), "view", {"one": _("One at a time"), "table": _("Table")})
run, view = filters.draw(project, runs, as_table=layout == "table")

if view.audit and not project.read(audits.drawn, run.id):
    audit_controls.draw(project, run)
    st.stop()

with heading:
    if view.against:
        links.link("compare", _("See the result"), run=run.id, against=view.against)
    elif view.audit:
        links.link("quality", _("See the result"), run=run.id)

if layout == "table":
    table.draw(project, view.filter)

if not session.named_reviewer():
    name.form()
elif layout == "one":
    if view.blind:
        which = (
            _("Rows that the two runs tag differently.")
            if view.against
            else _("Random rows, with the judge hidden.")
        )
        show.text(which + " " + _("Flip each wrong tag, add each missing one, then confirm."), "quiet")
    actions.fragment(desk.draw)(project, view)
