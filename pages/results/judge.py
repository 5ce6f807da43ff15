import streamlit as st

from faithfulness.i18n import _
from faithfulness.quality import trials, trust, wording
from faithfulness.ui import session
from faithfulness.ui.judge import views
from faithfulness.ui.widgets import actions, empty, links, show

project, judge = session.project(), session.judge()

heading = show.heading(_("Can the judge be trusted?"))
runs = empty.runs_or_stop(
    _("This page compares the judge with your reviewers, and tests whether it is learning.")
)
with heading, st.container(width=240):
    run = links.pick_run(runs)

audit, queue = trust.agreement_in(project, run.id)
with st.container(border=True, gap="xsmall"):
    show.text(wording.trust(audit, queue), "feedback")
    if audit.tags or queue.tags:
        views.agreement({_("In the audit"): audit, _("In other reviews"): queue})
        show.line(
            show.quiet(_("The judge had not seen these reviews when it gave its verdicts.")),
            show.anchor(_("See where they differ"), links.rows_address(run.id, state="overridden")),
        )
    if not audit.tags:
        links.link("review", _("Audit this run"), run=run.id, state="audit")

st.header(_("Did the corrections help?"), anchor=False)
st.write(_("Reviewed rows are judged twice: with no examples, and with what the other reviews teach."))
trial = trials.last_trial(project, judge.kind)
if trial:
    views.trial(project, trial)
with show.slot("trial"):
    if project.jobs.running(trials.JOB):
        actions.wait_while(lambda: project.jobs.running(trials.JOB), _("Judging the reviewed rows…"))
    elif trials.can_run_trial(project):
        if failure := project.jobs.failure(trials.JOB):
            show.notice(failure, "error")
        with st.spinner(_("Working out the cost…")):
            quoted = trials.quote(project, judge)
        if quoted:
            show.notice(quoted.in_advance)
        start = actions.on(project.jobs.start, trials.JOB, lambda: trials.run_trial(project, judge))
        st.button(
            _("Test it again") if trial else _("Test it now"),
            type="secondary" if trial else "primary",
            on_click=start,
        )
    else:
        show.notice(trials.too_few())
if trial and trial.curve:
    views.curve(trial)
