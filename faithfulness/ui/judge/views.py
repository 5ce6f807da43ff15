"""The parts of the page about the judge."""

from collections.abc import Mapping
from functools import partial

import streamlit as st

from faithfulness.errors import JudgeError
from faithfulness.i18n import _
from faithfulness.project import Project
from faithfulness.quality import trials, wording
from faithfulness.runs import choosing
from faithfulness.stats.agreement import HANDFUL, Agreement
from faithfulness.stats.intervals import Estimate
from faithfulness.store.runs import Run
from faithfulness.text import shorten
from faithfulness.ui import session
from faithfulness.ui.widgets import charts, inputs, show, trial_parts


def agreement(columns: Mapping[str, Agreement]) -> None:
    shown = {title: found for title, found in columns.items() if found.tags}
    found = shown.values()
    show.table(
        [_("Measure"), *shown],
        [
            (_("Wrong tags that it caught"), *(_share(a.caught, a.wrong) for a in found)),
            (_("Right tags that it rejected"), *(_share(a.wrongly_rejected, a.right) for a in found)),
            (_("Agrees with people"), *(_share(a.agreed, a.tags) for a in found)),
            (_("Kappa (0 is guessing, 1 is perfect)"), *(wording.kappa(a) for a in found)),
            (_("Tags reviewed"), *(f"{a.tags:,}" for a in found)),
        ],
        " · ".join(shown),
    )


def trial(project: Project, done: trials.Trial) -> None:
    with st.container(border=True, gap="xsmall"):
        show.text(wording.trial(done), "feedback")
        show.text(trial_parts.origin(done), "quiet")
        trial_parts.unjudged(done)
        if done.outcomes:
            agreement({_("Without examples"): done.before, _("With examples"): done.after})
        for title, changed in trial_parts.changes(project, done):
            with st.expander(f"{title} ({len(changed)})", type="compact"):
                rows = [(shorten(text, 200), tag, show.verdict(said)) for text, tag, said in changed]
                show.table([_("Feedback"), _("Tag"), _("People")], rows, title)


def offer(project: Project, run: Run, *, again: bool) -> None:
    """Of a trial of the run's own judge."""
    job = trials.JOB, run.id
    if trial_parts.under_way(project, job):
        return
    if not trials.can_run_trial(project, run.id):
        show.notice(trials.too_few())
        return
    if failure := project.jobs.failure(job):
        show.notice(failure, "error")
    try:
        judge = choosing.for_run(run, session.judge())
    except JudgeError as error:
        show.notice(str(error), "warning")
        inputs.api_key(run.judge.base_url)
        return
    with st.spinner(_("Working out the cost…")):
        quoted = trials.quote(project, judge, run_id=run.id) if judge.asks_a_model else None
    if quoted:
        show.notice(quoted.in_advance)
    trial_parts.start_button(
        project, job, partial(trials.run_trial, project, judge, run_id=run.id), again=again
    )


def curve(done: trials.Trial) -> None:
    st.header(_("Agreement as reviews come in"), anchor=False)
    points = [{"x": str(rows), "estimate": agreed} for rows, agreed in done.curve]
    charts.share_line(points, _("Reviewed rows learned from"), _("Agrees with people"))


def _share(estimate: Estimate | None, tags: int) -> str:
    return show.share(estimate) if tags >= HANDFUL else wording.part(estimate, tags)
