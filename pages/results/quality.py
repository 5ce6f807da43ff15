import streamlit as st

from faithfulness.i18n import _, ngettext
from faithfulness.ui import actions, audit_controls, empty, links, quality_views, session, show
from faithfulness.usecases import advice, judging, opinions, report

store = session.store()

heading = st.container(horizontal=True, vertical_alignment="bottom")
heading.title(_("How good are the tags?"))
runs = empty.runs_or_stop(_("This page says how many of a run's tags are right, and which are worst."))
with heading, st.container(width=260):
    run = links.pick_run(runs)

if report.can_be_narrowed(store, run.id) and not judging.is_going(store, run.id):
    opinions.keep_up(store, run.id, whole=True)
made = report.of_run(store, run.id)
quality = made.quality

with st.container(border=True):
    show.text(advice.headline(quality), "headline")
    if quality.precision:
        st.html(show.range_bar(quality.precision))
        show.line(
            advice.footing(quality),
            show.anchor(_("See the rows"), links.rows_address(run.id, state="audited")),
        )
        show.text(_("Audit verdicts: {names}", names=", ".join(quality.reviewers)), "quiet")
    elif quality.supported is not None:
        show.notice(advice.footing(quality), "warning")
        show.line(show.anchor(_("See the tags that it rejects"), links.rows_address(run.id, verdict="no")))
    if quality.unjudged:
        show.text(ngettext("{n} tag is unjudged.", "{n} tags are unjudged.", quality.unjudged), "quiet")
    if quality.audit.drawn > quality.audit.reviewed:
        done = _(
            "Audit: {done} of {total} rows reviewed", done=quality.audit.reviewed, total=quality.audit.drawn
        )
        st.progress(quality.audit.reviewed / quality.audit.drawn, done)
        if st.button(_("Go on with the audit"), type="primary"):
            links.go("review", run=run.id, state="audit")
    elif not quality.precision:
        audit_controls.draw(store, quality)
    if quality.precision and opinions.catching_up(store, run.id):
        actions.wait_while(
            lambda: opinions.catching_up(store, run.id), _("Narrowing the range with the latest reviews…")
        )

if quality.precision:
    worst, steps = st.columns(2, border=True)
    with worst:
        st.header(_("The worst tags"), anchor=False)
        quality_views.worst_tags(quality)
    with steps:
        st.header(_("What to do next"), anchor=False)
        quality_views.next_steps(quality)

    with st.container(horizontal=True):
        actions.download(
            _("Download the report"),
            f"{run.name}.html",
            lambda file: file.write(report.as_html(made).encode()),
        )
        if quality.audit.reviewed == quality.audit.drawn < quality.auditable_rows:
            with st.popover(_("Audit more rows"), icon=":material/add:"):
                audit_controls.draw(store, quality)

    st.header(_("By tag, worst first"), anchor=False)
    quality_views.by_tag(quality)
    for trend in made.trends:
        quality_views.trend(trend)

if quality.precision or quality.confusions or quality.missed:
    confused, missed = st.columns(2, gap="large")
    with confused:
        quality_views.mistakes(run.id, quality.confusions, _("Mistaken for another"))
    with missed:
        quality_views.mistakes(run.id, quality.missed, _("Often missed"))
