import streamlit as st

from faithfulness.i18n import _
from faithfulness.ui import actions, empty, links, session, show, trust_views
from faithfulness.usecases import background, trials, trust, wording

store, choice = session.store(), session.choice()

heading = show.heading(_("Can the judge be trusted?"))
runs = empty.runs_or_stop(
    _("This page compares the judge with your reviewers, and tests whether it is learning.")
)
with heading, st.container(width=240):
    run = links.pick_run(runs)

audit, queue = trust.agreement_in(store, run.id)
with st.container(border=True, gap="xsmall"):
    show.text(wording.trust(audit, queue), "feedback")
    if audit.tags or queue.tags:
        trust_views.agreement({_("In the audit"): audit, _("In other reviews"): queue})
        show.line(
            show.quiet(_("The judge had not seen these reviews when it gave its verdicts.")),
            show.anchor(_("See where they differ"), links.rows_address(run.id, state="overridden")),
        )
    if not audit.tags:
        links.link("review", _("Audit this run"), run=run.id, state="audit")

st.header(_("Did the corrections help?"), anchor=False)
st.write(_("Reviewed rows are judged twice: with no examples, and with what the other reviews teach."))
trial = trials.last_trial(store, choice.judge)
if trial:
    trust_views.trial(store, trial)
with show.slot("trial"):
    if background.running(trials.trial_key(store)):
        actions.wait_while(
            lambda: background.running(trials.trial_key(store)), _("Judging the reviewed rows…")
        )
    elif trials.can_run_trial(store):
        endpoint = choice.endpoint(session.typed_keys()) if choice.judge == "llm" else None
        if failure := background.failure(trials.trial_key(store)):
            show.notice(failure, "error")
        if endpoint:
            with st.spinner(_("Working out the cost…")):
                show.notice(wording.quote(trials.quote(store, endpoint, choice)))
        start = actions.on(trials.start_trial, store, endpoint)
        st.button(
            _("Test it again") if trial else _("Test it now"),
            type="secondary" if trial else "primary",
            on_click=start,
        )
    else:
        show.notice(trials.too_few())
if trial and trial.curve:
    trust_views.curve(trial)
