import streamlit as st

from faithfulness.demo import samples
from faithfulness.i18n import _
from faithfulness.runs import check
from faithfulness.store import runs
from faithfulness.text import shorten
from faithfulness.ui import projects, session
from faithfulness.ui.check import paste, verdicts
from faithfulness.ui.widgets import actions, empty, erasures, links, show
from faithfulness.ui.widgets.actions import on

project, judge = session.project(), session.judge()
erased = project.revision().erasures

st.title(_("Are these tags right?"))

if checked := paste.draw(project, judge, erased):
    verdicts.draw(project, checked, judge)

sampling = project.key == samples.KEY
if sampling or not (checked or project.read(runs.newest_first, limit=1)):
    with st.container(border=True):
        if sampling:
            st.write(_("Samples and their reviews are kept apart from your own project."))
        else:
            st.write(_("Nothing at hand? Try one of these."))
        with st.container(horizontal=True):
            if sampling:
                st.button(
                    _("Back to my project"), icon=":material/arrow_back:", on_click=on(projects.leave_samples)
                )
            for label, icon, sample in (
                (_("A Chinese example"), ":material/translate:", samples.CHINESE),
                (_("An English example"), ":material/chat:", samples.ENGLISH),
            ):
                st.button(label, icon=icon, on_click=on(paste.try_sample, sample))
            empty.demo_button()

if earlier := [id for id in check.earlier(project) if not checked or id != checked.run.id]:
    with show.section(_("Earlier checks")):
        ids = actions.paged(earlier, 8, "earlier checks")
    with st.container(gap="xsmall"):
        for other in filter(None, (check.checked(project, id) for id in ids)):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                reopen = on(links.put, "run", str(other.run.id))
                st.button(_("Open"), key=f"open-{other.run.id}", size="medium", on_click=reopen)
                score = show.quiet(verdicts.score_line(other.case))
                show.line(shorten(other.case.feedback, 80), score, verdicts.left_out(other.case))

erasures.watch(project, erased)
