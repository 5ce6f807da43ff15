import streamlit as st

from faithfulness.domain import DEFAULT_QUESTION
from faithfulness.i18n import _
from faithfulness.text import shorten
from faithfulness.ui import actions, empty, links, session, show, upload
from faithfulness.usecases import importing, judging, runs, wording

TRY_FIRST = 20

store, choice = session.store(), session.choice()

st.title(_("Import tagged feedback"))

source = upload.source()
if source is None:
    st.caption(
        _(
            "Any export will do. Columns are recognised by name, and the others are kept for filtering and export."
        )
    )
    empty.demo_button()
    st.stop()
read = upload.understood(store, source)
if read is None:
    st.stop()

no_feedback = sum(not row.feedback for row in read.rows)
no_tags = sum(bool(row.feedback) and not row.tags for row in read.rows)
show.line(show.strong(wording.row_counts(len(read.rows), no_feedback, no_tags)))
others = list(read.rows[0].columns)[:3]
show.table(
    ["id", _("Feedback"), _("Tags"), *others],
    [
        (
            row.id,
            shorten(row.feedback, 120),
            show.pills(row.tags),
            *(shorten(row.columns[name], 30) for name in others),
        )
        for row in read.rows[:5]
    ],
    _("The first rows"),
)

left, right = st.columns([1, 2])
name = left.text_input(_("Name of the run"), placeholder=source.title, max_chars=200)
question = right.text_input(_("What the tagger was asked"), read.question or DEFAULT_QUESTION, max_chars=2000)

endpoint = choice.endpoint(session.typed_keys()) if choice.judge == "llm" else None
if endpoint:
    show.notice(wording.quote(importing.quote_rows(store, read.rows, choice, session.typed_keys(), question)))
else:
    st.caption(_("The local judge will judge them. Nothing leaves this machine."))

with st.container(horizontal=True):
    whole = st.button(_("Judge all rows"), type="primary")
    trying = (
        bool(endpoint)
        and len(read.rows) > TRY_FIRST
        and st.button(_("Try {rows} rows first", rows=TRY_FIRST))
    )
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
