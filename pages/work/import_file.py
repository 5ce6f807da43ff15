import streamlit as st

from faithfulness import limits
from faithfulness.domain import DEFAULT_QUESTION
from faithfulness.i18n import _
from faithfulness.ui import actions, empty, inputs, links, session, show, upload
from faithfulness.usecases import costs, judging, runs, wording

TRY_FIRST = 20

store, choice = session.store(), session.choice()

st.title(_("Import tagged feedback"))

if session.in_demo():
    show.notice(
        _("What you import here is deleted with the demo. For real work, leave the demo first."), "warning"
    )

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
read = upload.understood(store, source)
if read is None:
    st.stop()
upload.preview(read.rows)

cost, controls = show.slot("cost"), st.container(horizontal=True, vertical_alignment="bottom")
with controls:
    name = st.text_input(_("Name of the run"), placeholder=source.title, max_chars=200)
    question = inputs.question(read.question or DEFAULT_QUESTION)

endpoint = choice.endpoint(session.typed_keys()) if choice.judge == "llm" else None
with cost:
    if endpoint:
        with st.spinner(_("Working out the cost…")):
            quoted = costs.quote_rows(store, read.rows, choice, session.typed_keys(), question)
        show.notice(wording.quote(quoted))
    else:
        show.text(_("The local judge will judge them. Nothing leaves this machine."), "quiet")

worth_trying = endpoint is not None and len(read.rows) > TRY_FIRST
trying = worth_trying and controls.button(_("Try {rows} rows first", rows=TRY_FIRST))
whole = controls.button(_("Judge all rows"), type="primary")
if whole or trying:
    with st.spinner(_("Importing…")):
        run, new = runs.open_or_create(
            store, read.rows, choice, name=name, suggested_name=source.title, question=question
        )
    if not new:
        actions.tell(
            _("These rows were imported before, so the run {name} carries on.", name=run.name), "info"
        )
    judging.start(store, run.id, endpoint, limit=TRY_FIRST if trying else None)
    upload.forget()
    st.session_state["last run"] = str(run.id)
    links.go("runs")
