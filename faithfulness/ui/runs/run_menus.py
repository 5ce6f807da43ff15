"""The two menus on a run's card."""

from functools import partial

import streamlit as st

from faithfulness.files.writing import Format
from faithfulness.i18n import _
from faithfulness.project import Project
from faithfulness.runs import catalogue, corrections, exporting
from faithfulness.store.runs import Run
from faithfulness.ui.widgets import actions, run_controls, show
from faithfulness.ui.widgets.actions import on

_FORMATS: dict[Format, str] = {"xlsx": "Excel", "csv": "CSV", "jsonl": "JSON Lines"}


def export(project: Project, run: Run) -> None:
    opened = st.popover(_("Export"), icon=":material/download:", key=f"export-{run.id}", on_change="rerun")
    if not opened.open:
        return  # Opening it runs the page again, and a download that was offered before then fails.
    with opened:
        st.caption(_("Your own columns, with verdicts, reasons and corrected tags."))
        with st.container(horizontal=True):
            for format, label in _FORMATS.items():
                write = partial(exporting.write_run, project, run, format=format)
                actions.download(label, f"{run.name}.{format}", write, key=f"{format}-{run.id}")
        with st.spinner(_("Correcting tags…")):
            show.text(corrections.of_run(project, run.id).sentence, "quiet")


def more(project: Project, run: Run) -> None:
    """What is seldom needed, behind one button."""
    key, changed = f"name-{run.id}", (run.id, run.name, st.session_state.get("dialog"))
    with actions.popover(_("More"), "more_horiz", closes_with=changed), st.container(width=360):
        if not run.judge.asks_selectively:
            run_controls.judge_button(project, run, _("Judge again"), "all")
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
