"""One run on the Runs page: how far it has got, and what can be done with it."""

from functools import partial
from typing import Literal

import streamlit as st

from faithfulness.errors import JudgeError
from faithfulness.files.writing import Format
from faithfulness.i18n import _, ngettext
from faithfulness.store import Store
from faithfulness.store.judgements import Again
from faithfulness.store.runs import Run
from faithfulness.ui import actions, links, session, show
from faithfulness.ui.actions import on
from faithfulness.usecases import choice, exporting, importing, judging, runs, wording

_FORMATS: dict[Format, str] = {"xlsx": "Excel", "csv": "CSV", "jsonl": "JSON Lines"}


def draw(store: Store, run: Run) -> None:
    going = judging.is_going(store, run.id)
    status = runs.status(store, run.id)
    run = status.run
    with st.container(border=True, key=f"run-{run.id}"):
        judge = _("Local judge") if run.judge == "local" else run.model
        show.line(
            show.strong(run.name),
            _state("running" if going else status.state),
            show.quiet(f"{judge} · {show.local_time(run.created_at)}"),
        )
        reviewed = _(
            "{done} of {total} distinct feedback reviewed",
            done=f"{status.reviewed:,}",
            total=f"{status.cases:,}",
        )
        show.text(f"{wording.row_counts(run.rows, run.no_feedback, run.no_tags)} · {reviewed}", "quiet")
        if going:
            actions.fragment(_progress, every=1)(store, run.id)
        else:
            _troubles(store, status)
        if run.usage.requests:
            show.text(wording.spent(importing.spent(run, session.choice())), "quiet")
        if over := runs.rows_over_limit(store, run.id):
            words = ngettext(
                "{n} row has several tags of a kind that allows one",
                "{n} rows have several tags of a kind that allows one",
                over,
            )
            show.line(show.anchor(words, links.rows_address(run.id, state="over limit")))
        if run.no_feedback or run.no_tags:
            _incomplete_rows(store, run)
        with st.container(horizontal=True, vertical_alignment="center"):
            links.link("review", _("Review"), "rate_review", run=run.id)
            links.link("quality", _("Quality"), "insights", run=run.id)
            st.space("stretch")
            with st.popover(_("Export"), icon=":material/download:"):
                for format, label in _FORMATS.items():
                    write = partial(exporting.write_run, store, run, format=format)
                    actions.download(label, f"{run.name}.{format}", write, key=f"{format}-{run.id}")
            if not going:
                _manage(store, run)


def judge_button(store: Store, run: Run, label: str, again: Again | None, primary: bool = False) -> None:
    """Free with the local judge, and so at once. With a model, only after saying where to and at what cost."""
    if st.button(label, key=f"judge-{again}-{run.id}", type="primary" if primary else "secondary"):
        if run.judge == "local":
            judging.start(store, run.id, None, again)
            st.rerun()
        st.dialog(label)(actions.fragment(_confirm_sending))(store, run, again)


def _confirm_sending(store: Store, run: Run, again: Again | None) -> None:
    try:
        endpoint = judging.endpoint_for(run, session.choice(), session.typed_keys())
    except JudgeError as error:
        show.notice(str(error), "warning")
        if key := st.text_input(_("API key"), type="password").strip():
            session.typed_keys()[choice.address(run.base_url)] = key
            st.rerun(scope="fragment")
        return
    assert endpoint
    show.text(wording.quote(importing.quote_run(store, run, endpoint, session.choice(), again)))
    if st.button(_("Send"), type="primary"):
        judging.start(store, run.id, endpoint, again)
        st.rerun()


def _state(state: runs.State) -> str:
    tone: Literal["info", "success", "warning"] = (
        "info" if state == "running" else "success" if state == "done" else "warning"
    )
    words = {
        "running": _("Judging"),
        "paused": _("Paused"),
        "interrupted": _("Interrupted"),
        "done": _("Judged"),
    }
    return show.pill(words[state], tone)


def _progress(store: Store, run_id: int) -> None:
    if not judging.is_going(store, run_id):
        st.rerun()
    run = runs.get(store, run_id)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(run.progress, wording.progress(run.progress, run.seconds_left))
        st.button(
            _("Pause"),
            key=f"pause-{run_id}",
            icon=":material/pause:",
            on_click=on(judging.pause, store, run_id),
        )


def _troubles(store: Store, status: runs.Status) -> None:
    run, counts = status.run, status.counts
    if run.message:
        show.notice(run.message, "error")
    if counts.due:
        show.text(ngettext("{n} tag is still to be judged.", "{n} tags are still to be judged.", counts.due))
        judge_button(store, run, _("Resume"), None, primary=True)
    if counts.unjudged:
        causes = (
            ngettext("{n} tag is unjudged: {cause}", "{n} tags are unjudged: {cause}", n, cause=cause)
            for cause, n in status.errors.items()
        )
        show.notice("\n".join(causes), "warning")
        judge_button(store, run, _("Retry these"), "unjudged")
    if counts.outdated:
        show.notice(
            ngettext(
                "{n} verdict is out of date: its tag's definition has changed.",
                "{n} verdicts are out of date: their tag's definition has changed.",
                counts.outdated,
            ),
            "warning",
        )
        judge_button(store, run, _("Judge these again"), "outdated")


def _incomplete_rows(store: Store, run: Run) -> None:
    folded = st.expander(
        _("Rows with no feedback or no tags"), type="compact", key=f"lacking-{run.id}", on_change="rerun"
    )
    if folded.open:
        with folded:
            rows = runs.incomplete_rows(store, run.id, 200)
            show.table(
                ["id", _("Feedback"), _("Tags")],
                [(r.id, r.feedback, ", ".join(r.tags)) for r in rows],
                _("Rows"),
            )


def _manage(store: Store, run: Run) -> None:
    judge_button(store, run, _("Judge again"), "all")
    with st.popover(_("Rename"), icon=":material/edit:"), st.form(f"rename-{run.id}", border=False):
        key = f"name-{run.id}"
        st.text_input(_("New name"), run.name, key=key, max_chars=200)
        st.form_submit_button(
            _("Save name"), on_click=on(lambda: runs.rename(store, run.id, st.session_state[key]))
        )
    with st.popover(_("Delete"), icon=":material/delete:"):
        st.write(_("**Goes:** this run's rows, judgements, prompts and audit."))
        st.write(_("**Stays:** every review and example, with its feedback, and the tag list."))
        st.button(
            _("Delete this run"),
            key=f"delete-{run.id}",
            type="primary",
            on_click=on(runs.delete, store, run.id),
        )
