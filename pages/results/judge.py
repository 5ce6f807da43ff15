import streamlit as st

from faithfulness.i18n import _, ngettext
from faithfulness.stats.agreement import Agreement
from faithfulness.text import shorten
from faithfulness.ui import actions, charts, empty, links, session, show
from faithfulness.usecases import background, trust, wording

store, choice = session.store(), session.choice()


def agreement_table(columns: dict[str, Agreement]) -> None:
    found = columns.values()
    show.table(
        [_("Measure"), *columns],
        [
            (_("Tags reviewed"), *(f"{a.tags:,}" for a in found)),
            (_("Wrong tags that it caught"), *(show.share(a.caught) for a in found)),
            (_("Right tags that it rejected"), *(show.share(a.wrongly_rejected) for a in found)),
            (_("Agrees with people"), *(show.share(a.agreed) for a in found)),
            (
                _("Kappa (0 is guessing, 1 is perfect)"),
                *("–" if a.kappa is None else f"{a.kappa:.2f}" for a in found),
            ),
        ],
        _("Agreement with people"),
    )


heading = st.container(horizontal=True, vertical_alignment="bottom")
heading.title(_("Can the judge be trusted?"))
runs = empty.runs_or_stop(
    _("This page compares the judge with your reviewers, and tests whether it is learning.")
)
with heading, st.container(width=260):
    run = links.pick_run(runs)

audit, queue = trust.agreement_in(store, run.id)
if audit.tags or queue.tags:
    agreement_table({_("In the audit"): audit, _("In other reviews"): queue})
    show.line(
        show.quiet(
            _(
                "Go by the audit: other reviews favour the hard rows. The judge never sees a row's own reviews."
            )
        ),
        show.anchor(_("See where they differ"), links.rows_address(run.id, state="overridden")),
    )
else:
    show.notice(_("Nobody has reviewed this run yet, so there is nothing to compare the judge with."))
    links.link("review", _("Review"), run=run.id)

st.header(_("Did the corrections help?"), anchor=False)
st.write(
    _(
        "The judge is tested on reviewed rows from all runs: once with no examples, and once with the others."
    )
)
endpoint = choice.endpoint(session.typed_keys()) if choice.judge == "llm" else None
if background.running(trust.trial_key(store)):
    actions.wait_while(lambda: background.running(trust.trial_key(store)), _("Judging the held-out rows…"))
elif trust.can_run_trial(store):
    if failure := background.failure(trust.trial_key(store)):
        show.notice(failure, "error")
    if endpoint:
        show.notice(wording.quote(trust.quote(store, endpoint, choice)))
    st.button(_("Test it now"), type="primary", on_click=actions.on(trust.start_trial, store, endpoint))
else:
    show.notice(trust.too_few())

if trial := trust.last_trial(store, choice.judge):
    show.text(wording.trial(trial), "feedback")
    show.text(f"{trial.model or _('Local judge')} · {show.local_time(trial.time)}", "quiet")
    if trial.unjudged:
        show.notice(ngettext("{n} tag is unjudged.", "{n} tags are unjudged.", trial.unjudged), "warning")
    agreement_table({_("Without examples"): trial.before, _("With examples"): trial.after})
    if trial.curve:
        st.subheader(_("Agreement as reviews come in"), anchor=False)
        points = [{"x": str(rows), "estimate": agreed} for rows, agreed in trial.curve]
        charts.share_line(points, _("Reviewed rows learned from"), _("Agrees with people"))
    for title, outcomes in ((_("Fixed"), trial.fixed), (_("Broken"), trial.broken)):
        with st.expander(f"{title} ({len(outcomes)})"):
            rows = [
                (shorten(text, 200), tag, show.verdict(v))
                for text, tag, v in trust.described(store, outcomes)
            ]
            show.table([_("Feedback"), _("Tag"), _("People")], rows, title)
