import streamlit as st

from faithfulness.i18n import _
from faithfulness.quality import precision, report, trend
from faithfulness.runs import opinions, status
from faithfulness.ui import session
from faithfulness.ui.quality import views
from faithfulness.ui.widgets import actions, audit_controls, empty, links, show

project = session.project()

heading = show.heading(_("How good are the tags?"))
runs = empty.runs_or_stop(_("This page says how many of a run's tags are right, and which are worst."))
with heading, st.container(width=240):
    run = links.pick_run(runs)

being_judged = status.is_going(project, run.id)
if report.can_be_narrowed(project, run.id) and not being_judged:
    opinions.keep_up(project, run.id, whole=True)
quality = precision.of_run(project, run.id)

with heading:
    actions.download(
        _("Download the report"),
        f"{run.name}.html",
        lambda file: file.write(report.as_html(report.of_run(project, run.id)).encode()),
    )

with st.container(border=True, gap="xsmall"):
    views.answer(quality)
    if being_judged:
        actions.wait_while(lambda: status.is_going(project, run.id), _("The run is still being judged…"))
    elif quality.precision and opinions.catching_up(project, run.id):
        actions.wait_while(
            lambda: opinions.catching_up(project, run.id), _("Narrowing the range with the latest reviews…")
        )

if quality.precision:
    views.next_steps(project, quality)
else:
    with st.container(border=True):
        st.header(_("Get a real figure"), anchor=False)
        audit_controls.draw(project, run)

if quality.mistakes:
    views.mistakes(quality)
if quality.scored:
    views.by_tag(quality)
for each in trend.of_run(project, run.id):
    views.trend(each)
