"""One run on the Runs page: how far it has got, and what stands in its way."""

import streamlit as st

from faithfulness.i18n import _, ngettext, percent
from faithfulness.project import Project
from faithfulness.quality import precision
from faithfulness.runs import catalogue, costs, judging
from faithfulness.runs.status import Status, is_going, of_run, progress, row_counts
from faithfulness.store import audits, queue, runs
from faithfulness.store.judgements import Again
from faithfulness.store.runs import Run
from faithfulness.text import shorten
from faithfulness.ui import session
from faithfulness.ui.runs import run_menus
from faithfulness.ui.widgets import actions, links, loading, run_controls, show
from faithfulness.ui.widgets.actions import on


def draw(project: Project, run: Run) -> None:
    status = of_run(project, run.id)
    run, going = status.run, status.going
    with st.container(border=True, key=f"run-{run.id}", gap="xsmall"):
        _summary(project, status)
        with show.slot(f"progress-{run.id}"):
            if going:
                actions.fragment(_progress, every=1)(project, run.id)
            else:
                _troubles(project, status)
        if run.no_feedback or run.no_tags:
            _incomplete_rows(project, run)
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            links.link("review", _("Review"), "rate_review", run=run.id)
            links.link("counts", _("Counts"), "bar_chart", run=run.id)
            links.link("quality", _("Quality"), "insights", run=run.id)
            st.space("stretch")
            if run.judge.asks_selectively and not going:
                run_controls.judge_button(project, run, _("Ask about the rows that are doubtful now"), "all")
            run_menus.export(project, run)
            if not going:
                run_menus.more(project, run)


def _summary(project: Project, status: Status) -> None:
    run = status.run
    facts = (
        show.local_time(run.created_at),
        row_counts(run.rows, run.no_feedback, run.no_tags),
        _("{share} reviewed", share=percent(status.reviewed / max(1, status.cases))),
        run.judge.label,
    )
    rows: list[list[str]] = [
        [show.strong(run.name), _state(status), "" if status.going else _quality(project, run)],
        [show.quiet(" · ".join(facts))],
    ]
    if run.usage.requests and not status.going:
        rows.append([show.quiet(costs.spent(run, session.judge()).so_far)])
    if over := sum(project.read(queue.crowded, run.id).values()):
        words = ngettext(
            "{n} row has several tags of a kind that allows one",
            "{n} rows have several tags of a kind that allows one",
            over,
        )
        rows.append([show.quiet(show.anchor(words, links.rows_address(run.id, state="over limit")))])
    show.lines(*rows)


def _quality(project: Project, run: Run) -> str:
    if found := precision.overall(project, run):
        return show.share(found) + " " + _("of the tags are right")
    return show.quiet(
        _("No figure from its audit yet") if project.read(audits.drawn, run.id) else _("Not audited")
    )


def _state(status: Status) -> str:
    if status.state == "done" and (unjudged := status.counts.unjudged):
        if unjudged == status.counts.total:
            return show.pill(_("Not judged"), "error")
        return show.pill(_("Partly judged"), "warning")
    return {
        "running": show.pill(_("Judging"), "info"),
        "pausing": show.pill(_("Pausing"), "info"),
        "paused": show.pill(_("Paused"), "warning"),
        "interrupted": show.pill(_("Interrupted"), "warning"),
        "done": show.pill(_("Judged"), "success"),
    }[status.state]


def _progress(project: Project, run_id: int) -> None:
    if not is_going(project, run_id):
        st.rerun()
    loading.download_bar()
    run = project.read(runs.existing, run_id)
    with st.container(horizontal=True, vertical_alignment="center"):
        pausing = _("Pausing. Replies that are already paid for get a few seconds to arrive.")
        waiting = not run.goal and run.judge.asks_a_model
        st.progress(run.progress, pausing if waiting else progress(run.progress, run.seconds_left))
        pause = on(judging.pause, project, run_id)
        if st.button(
            _("Pause"), f"pause-{run_id}", icon=":material/pause:", disabled=not run.goal, on_click=pause
        ):
            st.rerun()  # The whole card, for its state.


def _troubles(project: Project, status: Status) -> None:
    run, counts = status.run, status.counts

    def offer(trouble: str, tone: show.Tone, label: str, again: Again | None) -> None:
        with st.container(horizontal=True, vertical_alignment="center"):
            show.notice(trouble, tone)
            run_controls.judge_button(project, run, label, again)

    if run.stopped_because:
        show.notice(run.stopped_because, "error")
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


def _incomplete_rows(project: Project, run: Run) -> None:
    folded = st.expander(
        _("Rows with no feedback or no tags"), type="compact", key=f"lacking-{run.id}", on_change="rerun"
    )
    if folded.open:
        with folded:
            rows = catalogue.incomplete_rows(project, run.id, 200)
            show.table(
                ["id", _("Feedback"), _("Tags")],
                [(r.id, shorten(r.feedback, 200), show.pills(r.tags)) for r in rows],
                _("Rows"),
            )
