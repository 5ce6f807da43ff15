import streamlit as st

from faithfulness.i18n import _
from faithfulness.quality import trials, trust, wording
from faithfulness.ui import session
from faithfulness.ui.judge import views
from faithfulness.ui.widgets import empty, links, show

project = session.project()

heading = show.heading(_("Can the judge be trusted?"))
runs = empty.runs_or_stop(
    _("This page compares the judge with your reviewers, and tests whether it is learning.")
)
with heading, st.container(width=240):
    run = links.pick_run(runs)

audit, queue = trust.agreement_in(project, run.id)
with st.container(border=True, gap="xsmall"):
    answer, grounds = wording.trust(audit, queue)
    show.text(answer, "feedback")
    if grounds:
        show.text(grounds)
    if audit.tags or queue.tags:
        views.agreement({_("In the audit"): audit, _("In other reviews"): queue})
        show.line(
            show.quiet(_("The judge had not seen these reviews when it gave its verdicts.")),
            show.anchor(_("See where they differ"), links.rows_address(run.id, state="overridden")),
        )
    if not audit.is_telling:
        links.link("review", _("Audit this run"), run=run.id, state="audit")

st.header(_("Did the corrections help?"), anchor=False)
st.write(
    _("This run's reviewed rows are judged twice: with no examples, and with what the other reviews teach.")
)
trial = trials.last_trial(project, run.judge.kind, run_id=run.id)
if trial:
    views.trial(project, trial)
with show.slot("trial"):
    views.offer(project, run, again=trial is not None)
if trial and trial.curve:
    views.curve(trial)
