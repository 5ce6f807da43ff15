"""Setting a run's judge to work."""

from functools import partial

import streamlit as st

from faithfulness.errors import JudgeError
from faithfulness.i18n import _
from faithfulness.project import Project
from faithfulness.runs import choosing, costs, judging
from faithfulness.runs.judging import Order
from faithfulness.store.judgements import Again
from faithfulness.store.runs import Run
from faithfulness.ui import session
from faithfulness.ui.widgets import actions, inputs, show
from faithfulness.ui.widgets.actions import on


def judge_button(project: Project, run: Run, label: str, again: Again | None) -> None:
    """Free with the local judge, and so at once. With a model, only after saying where to and at what cost."""
    key = f"judge-{again}-{run.id}"
    asks = run.judge.asks_a_model
    pressed = (
        on(actions.open_dialog, key) if asks else on(judging.start, project, run.id, Order(run.judge, again))
    )
    icon = ":material/refresh:" if again else ":material/play_arrow:"
    st.button(label, key, icon=icon, type="secondary" if again else "primary", on_click=pressed)
    actions.dialog(key, label, partial(_confirm_sending, project, run, again))


def _confirm_sending(project: Project, run: Run, again: Again | None) -> None:
    chosen, said = session.judge(), st.container()
    if run.needs_key or run.stopped_because:  # The key may be gone, or be why the run stopped.
        inputs.api_key((chosen if chosen.model == run.judge.model else run.judge).base_url)
    judge, max_cost = None, None
    with said:
        try:
            judge = choosing.for_run(run, chosen)
            with st.spinner(_("Working out the cost…")):
                quoted = costs.quote_run(project, run, judge, again)
            show.text(quoted.in_advance if quoted else "")
            if again == "all" and judge.asks_selectively:
                show.text(
                    _(
                        "Every row is judged anew with today's reviews. Earlier answers are not paid for again."
                    )
                )
            elif again == "all" and quoted and not quoted.usage.requests:
                show.text(_("A row is asked anew only when its examples, rules or definitions have changed."))
        except JudgeError as error:
            quoted = None
            show.notice(str(error), "warning")
        if run.usage.requests:
            show.text(costs.spent(run, chosen).so_far, "quiet")
    if run.max_cost is not None or (quoted and quoted.dollars):
        max_cost = inputs.max_cost(run.max_cost, f"limit {run.id} {run.max_cost}")
    if st.button(_("Send"), type="primary") and judge:
        judging.start(project, run.id, Order(judge, again, max_cost=max_cost))
        actions.close_dialog()
