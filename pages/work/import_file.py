import streamlit as st

from faithfulness import limits
from faithfulness.domain import DEFAULT_QUESTION
from faithfulness.i18n import _
from faithfulness.runs import importing
from faithfulness.runs.judging import Order
from faithfulness.ui import session
from faithfulness.ui.runs import upload
from faithfulness.ui.widgets import actions, empty, inputs, links, show

TRY_FIRST = 20

project, judge = session.project(), session.judge()

st.title(_("Import tagged feedback"))

source = upload.source()
if source is None:
    st.caption(
        _(
            "Any export of up to {rows:,} rows will do. Columns are recognised by name, and the others are kept.",
            rows=limits.ROWS,
        )
    )
    empty.demo_button()
    st.stop()
read = upload.understood(project, source)
if read is None:
    st.stop()
upload.preview(read.rows)

cost, controls = show.slot("cost"), st.container(horizontal=True, vertical_alignment="bottom")
with controls:
    name = st.text_input(_("Name of the run"), placeholder=source.title, max_chars=200)
    question = inputs.question(read.question or DEFAULT_QUESTION)

with cost:
    with st.spinner(_("Working out the cost…")):
        quoted = importing.quote(project, read.rows, Order(judge), name=name, question=question)
    if quoted:
        show.notice(quoted.in_advance)
    else:
        show.text(_("The local judge will judge them. Nothing leaves this machine."), "quiet")

with controls:
    max_cost = inputs.max_cost() if quoted and quoted.dollars else None
worth_trying = quoted is not None and quoted.usage.requests > TRY_FIRST
trying = worth_trying and controls.button(_("Try {rows} rows first", rows=TRY_FIRST))
whole = controls.button(_("Judge all rows"), type="primary")
if whole or trying:
    with st.spinner(_("Importing…")):
        imported = importing.open_or_create(
            project, read.rows, judge, name=name, suggested_name=source.title, question=question
        )
    if not imported.new:
        actions.tell(
            _("These rows were imported before, so the run {name} carries on.", name=imported.run.name),
            "info",
        )
    st.session_state["import job"] = importing.start(
        project, imported, Order(judge, limit=TRY_FIRST if trying else None, max_cost=max_cost)
    )
    upload.forget()
    st.session_state["last run"] = str(imported.run.id)
    links.go("runs")
