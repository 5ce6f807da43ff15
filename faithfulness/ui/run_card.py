"""One run on the Runs page: how far it has got, and what stands in its way."""

import streamlit as st

from faithfulness.i18n import _, ngettext
from faithfulness.store import Store
from faithfulness.store.judgements import Again
from faithfulness.store.runs import Run
from faithfulness.text import shorten
from faithfulness.ui import actions, links, run_controls, session, show
from faithfulness.ui.actions import on
from faithfulness.usecases import costs, judging, runs, wording


def draw(store: Store, run: Run) -> None:
    going = judging.is_going(store, run.id)
    status = runs.status(store, run.id)
    run = status.run
    with st.container(border=True, key=f"run-{run.id}", gap="xsmall"):
        _summary(store, status, going)
        with show.slot(f"progress-{run.id}"):
            if going:
                actions.fragment(_progress, every=1)(store, run.id)
            else:
                _troubles(store, status)
        if run.no_feedback or run.no_tags:
            _incomplete_rows(store, run)
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            links.link("review", _("Review"), "rate_review", run=run.id)
            links.link("quality", _("Quality"), "insights", run=run.id)
            st.space("stretch")
            run_controls.export(store, run)
            if not going:
                run_controls.judge_button(store, run, _("Judge again"), "all")
                run_controls.rename(store, run)
                run_controls.delete(store, run)


def _summary(store: Store, status: runs.Status, going: bool) -> None:
    run = status.run
    facts = (
        wording.row_counts(run.rows, run.no_feedback, run.no_tags),
        _("{share} reviewed", share=wording.percent(status.reviewed / max(1, status.cases))),
        _("Local judge") if run.judge == "local" else run.model,
        show.local_time(run.created_at),
    )
    rows: list[list[str]] = [
        [show.strong(run.name), _state("running" if going else status.state)],
        [show.quiet(" · ".join(facts))],
    ]
    if run.usage.requests and not going:
        rows.append([show.quiet(wording.spent(costs.spent(run, session.choice())))])
    if over := runs.rows_over_limit(store, run.id):
        words = ngettext(
            "{n} row has several tags of a kind that allows one",
            "{n} rows have several tags of a kind that allows one",
            over,
        )
        rows.append([show.quiet(show.anchor(words, links.rows_address(run.id, state="over limit")))])
    show.lines(*rows)


def _state(state: runs.State) -> str:
    return {
        "running": show.pill(_("Judging"), "info"),
        "paused": show.pill(_("Paused"), "warning"),
        "interrupted": show.pill(_("Interrupted"), "warning"),
        "done": show.pill(_("Judged"), "success"),
    }[state]


def _progress(store: Store, run_id: int) -> None:
    if not judging.is_going(store, run_id):
        st.rerun()
    run = runs.get(store, run_id)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(run.progress, wording.progress(run.progress, run.seconds_left))
        pause = on(judging.pause, store, run_id)
        st.button(
            _("Pause"), f"pause-{run_id}", icon=":material/pause:", disabled=not run.going, on_click=pause
        )


def _troubles(store: Store, status: runs.Status) -> None:
    run, counts = status.run, status.counts

    def offer(trouble: str, tone: show.Tone, label: str, again: Again | None) -> None:
        with st.container(horizontal=True, vertical_alignment="center"):
            show.notice(trouble, tone)
            run_controls.judge_button(store, run, label, again)

    if run.message:
        show.notice(run.message, "error")
    if counts.due:
        left = ngettext("{n} tag is still to be judged.", "{n} tags are still to be judged.", counts.due)
        offer(left, "info", _("Resume"), None)
    if counts.unjudged:
        causes = (
            ngettext("{n} tag is unjudged: {cause}", "{n} tags are unjudged: {cause}", n, cause=cause)
            for cause, n in status.errors.items()
        )
        offer("\n".join(causes), "warning", _("Retry these"), "unjudged")
    if counts.outdated:
        stale = ngettext(
            "{n} verdict is out of date: its tag's definition has changed.",
            "{n} verdicts are out of date: their tag's definition has changed.",
            counts.outdated,
        )
        offer(stale, "warning", _("Judge these again"), "outdated")


def _incomplete_rows(store: Store, run: Run) -> None:
    folded = st.expander(
        _("Rows with no feedback or no tags"), type="compact", key=f"lacking-{run.id}", on_change="rerun"
    )
    if folded.open:
        with folded:
            rows = runs.incomplete_rows(store, run.id, 200)
            show.table(
                ["id", _("Feedback"), _("Tags")],
                [(r.id, shorten(r.feedback, 200), show.pills(r.tags)) for r in rows],
                _("Rows"),
            )
