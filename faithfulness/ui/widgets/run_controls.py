"""What can be done with a run."""

from functools import partial

import streamlit as st

from faithfulness.errors import JudgeError
from faithfulness.files.writing import Format
from faithfulness.i18n import _
from faithfulness.project import Project
from faithfulness.runs import catalogue, choosing, corrections, costs, exporting, judging
from faithfulness.runs.judging import Order
from faithfulness.store.judgements import Again
from faithfulness.store.runs import Run
from faithfulness.ui import session
from faithfulness.ui.widgets import actions, inputs, show
from faithfulness.ui.widgets.actions import on

_FORMATS: dict[Format, str] = {"xlsx": "Excel", "csv": "CSV", "jsonl": "JSON Lines"}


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


def export(project: Project, run: Run) -> None:
    opened = st.popover(_("Export"), icon=":material/download:", key=f"export-{run.id}", on_change="rerun")
    with opened:
        st.caption(_("Your own columns, with verdicts, reasons and corrected tags."))
        with st.container(horizontal=True):
            for format, label in _FORMATS.items():
                write = partial(exporting.write_run, project, run, format=format)
                actions.download(label, f"{run.name}.{format}", write, key=f"{format}-{run.id}")
        if opened.open:
            with st.spinner(_("Correcting tags…")):
                show.text(corrections.of_run(project, run.id).sentence, "quiet")


def more(project: Project, run: Run) -> None:
    """What is seldom needed, behind one button."""
    key, changed = f"name-{run.id}", (run.id, run.name, st.session_state.get("dialog"))
    with actions.popover(_("More"), "more_horiz", closes_with=changed), st.container(width=360):
        if not run.judge.asks_selectively:
            judge_button(project, run, _("Judge again"), "all")
        with (
            st.form(f"rename-{run.id}", border=False),
            st.container(horizontal=True, vertical_alignment="bottom"),
        ):
            st.text_input(_("New name"), run.name, key=key, max_chars=200)
            rename = on(lambda: catalogue.rename(project, run.id, st.session_state[key]))
            st.form_submit_button(_("Rename"), on_click=rename)
        with st.expander(_("Delete"), type="compact"):
            st.write(_("**Goes:** this run's rows, judgements, prompts and audit."))
            st.write(_("**Stays:** every review and example, with its feedback, and the tag list."))
            delete = on(catalogue.delete, project, run.id)
            st.button(_("Delete this run"), f"delete-{run.id}", type="primary", on_click=delete)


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
