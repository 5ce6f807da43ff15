import streamlit as st

from faithfulness.i18n import _
from faithfulness.ui import actions, empty, links, quality_views, session, show
from faithfulness.usecases import judging, opinions, report

store = session.store()

heading = show.heading(_("How good are the tags?"))
runs = empty.runs_or_stop(_("This page says how many of a run's tags are right, and which are worst."))
with heading, st.container(width=240):
    run = links.pick_run(runs)

being_judged = judging.is_going(store, run.id)
if report.can_be_narrowed(store, run.id) and not being_judged:
    opinions.keep_up(store, run.id, whole=True)
made = report.of_run(store, run.id)
quality = made.quality

with heading:
    actions.download(
        _("Download the report"), f"{run.name}.html", lambda file: file.write(report.as_html(made).encode())
    )

with st.container(border=True, gap="xsmall"):
    quality_views.answer(quality)
    if being_judged:
        actions.wait_while(lambda: judging.is_going(store, run.id), _("The run is still being judged…"))
    elif quality.precision and opinions.catching_up(store, run.id):
        actions.wait_while(
            lambda: opinions.catching_up(store, run.id), _("Narrowing the range with the latest reviews…")
        )

if quality.precision:
    worst, steps = st.columns(2, border=True)
    with worst:
        quality_views.worst_tags(quality)
    with steps:
        quality_views.next_steps(store, quality)
    quality_views.by_tag(quality)
    for trend in made.trends:
        quality_views.trend(trend)
else:
    with st.container(border=True):
        st.header(_("Get a real figure"), anchor=False)
        quality_views.audit(store, quality)

if quality.precision or quality.confusions or quality.missed:
    confused, missed = st.columns(2, gap="large")
    with confused:
        quality_views.mistakes(run.id, quality.confusions, _("Mistaken for another"))
    with missed:
        quality_views.mistakes(run.id, quality.missed, _("Often missed"))
