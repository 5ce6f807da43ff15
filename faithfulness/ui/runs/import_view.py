"""From a file to a run that is being judged."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from faithfulness import limits
from faithfulness.domain import DEFAULT_QUESTION, Row
from faithfulness.i18n import _, ngettext
from faithfulness.judges.settings import JudgeKind, JudgeSettings
from faithfulness.library import unlisted_tags
from faithfulness.project import Project
from faithfulness.review import review_import
from faithfulness.runs import costs, importing
from faithfulness.runs.judging import Order
from faithfulness.ui import session
from faithfulness.ui.runs import preview, upload
from faithfulness.ui.widgets import actions, empty, inputs, links, show

TRY_FIRST = 20


def draw(project: Project) -> None:
    judge, given = session.judge(), upload.given()
    if given is None:
        st.caption(
            _(
                "Any export of up to {rows:,} rows will do. Columns are recognised by name, and the others are kept.",
                rows=limits.ROWS,
            )
        )
        empty.demo_button()
        return
    if (read := upload.understood(project, given)) is None:
        return
    preview.rows(read)
    meanings = preview.unlisted(project, read, given.identity)

    cost, controls = show.slot("cost"), st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        name = st.text_input(_("Name of the run"), placeholder=given.title, max_chars=200, key="run name")
        question = inputs.question(read.question or DEFAULT_QUESTION)

    with cost:
        judge, quoted = _chosen(project, judge, read.rows, name, question)
        if quoted:
            show.notice(quoted.destination if quoted.usage.requests else quoted.in_advance)
        else:
            show.text(_("The local judge will judge them. Nothing leaves this machine."), "quiet")

    with controls:
        max_cost = inputs.max_cost() if quoted and quoted.dollars else None
    worth_trying = quoted is not None and quoted.usage.requests > TRY_FIRST
    trying = worth_trying and controls.button(_("Try {rows} rows first", rows=TRY_FIRST))
    if not (controls.button(_("Judge all rows"), type="primary") or trying):
        return
    with st.spinner(_("Importing…")):
        imported = importing.open_or_create(
            project,
            read.rows,
            judge,
            name=name,
            suggested_name=given.title,
            question=question,
            headings=read.headings,
            settle=partial(unlisted_tags.settle, meanings=meanings),
        )
        if imported.labels:
            new = review_import.import_reviews(project, imported.labels)
            actions.tell(ngettext("{n} complete review is new.", "{n} complete reviews are new.", new))
    if not imported.new:
        message = _("These rows were imported before, so the run {name} carries on.", name=imported.run.name)
        actions.tell(message, "info")
    order = Order(judge, limit=TRY_FIRST if trying else None, max_cost=max_cost)
    st.session_state["import job"] = importing.start(project, imported, order)
    upload.forget()
    st.session_state["last run"] = str(imported.run.id)
    links.go("runs")


def _chosen(
    project: Project, judge: JudgeSettings, rows: Sequence[Row], name: str, question: str
) -> tuple[JudgeSettings, costs.Quote | None]:
    """With a model connected, the user chooses which rows it is asked about."""
    if not judge.asks_a_model:
        return judge, None
    labels: dict[JudgeKind, str] = {"cascade": _("The doubtful rows"), "llm": _("Every row")}
    with st.spinner(_("Working out the cost…")):
        quotes = {
            kind: importing.quote(
                project, rows, Order(replace(judge, kind=kind)), name=name, question=question
            )
            for kind in labels
        }
    kind = st.radio(
        _("Which rows should the model judge? The local judge takes the rest."),
        list(labels),
        format_func=labels.__getitem__,
        captions=[quoted.in_brief.replace("$", r"\$") if quoted else "" for quoted in quotes.values()],
        key="rows for the model",
        horizontal=True,
    )
    return replace(judge, kind=kind), quotes[kind]
