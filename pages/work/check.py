import streamlit as st

from faithfulness.i18n import _
from faithfulness.runs import check
from faithfulness.text import shorten
from faithfulness.ui import session
from faithfulness.ui.check import paste, verdicts
from faithfulness.ui.widgets import actions, empty, erasures, links, show
from faithfulness.ui.widgets.actions import on

project, judge = session.project(), session.judge()
erased = project.revision().erasures

st.title(_("Are these tags right?"))

if checked := paste.draw(project, judge, erased):
    verdicts.draw(project, checked, judge)
elif check.takes_samples(project):
    with st.container(border=True):
        st.write(_("Nothing at hand? Try one of these."))
        with st.container(horizontal=True):
            for label, icon, sample in (
                (_("A Chinese example"), ":material/translate:", check.CHINESE_SHOWCASE),
                (_("An English example"), ":material/chat:", check.ENGLISH_SHOWCASE),
            ):
                st.button(label, icon=icon, on_click=on(paste.try_sample, project, sample))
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
