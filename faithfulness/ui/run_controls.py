"""What can be done with a run."""

from functools import partial

import streamlit as st

from faithfulness.errors import JudgeError
from faithfulness.files.writing import Format
from faithfulness.i18n import _
from faithfulness.store import Store
from faithfulness.store.judgements import Again
from faithfulness.store.runs import Run
from faithfulness.ui import actions, inputs, session, show
from faithfulness.ui.actions import on
from faithfulness.usecases import costs, exporting, judging, runs, wording

_FORMATS: dict[Format, str] = {"xlsx": "Excel", "csv": "CSV", "jsonl": "JSON Lines"}


def judge_button(store: Store, run: Run, label: str, again: Again | None) -> None:
    """Free with the local judge, and so at once. With a model, only after saying where to and at what cost."""
    key = f"judge-{again}-{run.id}"
    pressed = (
        on(judging.start, store, run.id, None, again)
        if run.judge == "local"
        else on(actions.open_dialog, key)
    )
    icon = ":material/refresh:" if again else ":material/play_arrow:"
    st.button(label, key, icon=icon, type="secondary" if again else "primary", on_click=pressed)
    actions.dialog(key, label, partial(_confirm_sending, store, run, again))


def export(store: Store, run: Run) -> None:
    with st.popover(_("Export"), icon=":material/download:"):
        st.caption(_("Your own columns, with verdicts, reasons and corrected tags."))
        with st.container(horizontal=True):
            for format, label in _FORMATS.items():
                write = partial(exporting.write_run, store, run, format=format)
                actions.download(label, f"{run.name}.{format}", write, key=f"{format}-{run.id}")


def rename(store: Store, run: Run) -> None:
    key = f"name-{run.id}"
    with (
        actions.popover(_("Rename"), "edit", closes_with=(run.id, run.name)),
        st.form(f"rename-{run.id}", border=False),
    ):
        st.text_input(_("New name"), run.name, key=key, max_chars=200)
        st.form_submit_button(
            _("Save name"), on_click=on(lambda: runs.rename(store, run.id, st.session_state[key]))
        )


def delete(store: Store, run: Run) -> None:
    with st.popover(_("Delete"), icon=":material/delete:"):
        st.write(_("**Goes:** this run's rows, judgements, prompts and audit."))
        st.write(_("**Stays:** every review and example, with its feedback, and the tag list."))
        st.button(
            _("Delete this run"), f"delete-{run.id}", type="primary", on_click=on(runs.delete, store, run.id)
        )


def _confirm_sending(store: Store, run: Run, again: Again | None) -> None:
    choice = session.choice()
    with st.container():
        try:
            endpoint = judging.endpoint_for(run, choice, session.typed_keys())
            assert endpoint
            with st.spinner(_("Working out the cost…")):
                show.text(wording.quote(costs.quote_run(store, run, endpoint, choice, again)))
        except JudgeError as error:
            show.notice(str(error), "warning")
            endpoint = None
    if run.needs_key or run.message:  # The key may be gone, or be why the run stopped.
        inputs.api_key(endpoint.base_url if endpoint else run.base_url)
    if st.button(_("Send"), type="primary") and endpoint:
        judging.start(store, run.id, endpoint, again)
        actions.close_dialog()
