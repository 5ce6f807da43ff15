import streamlit as st

from faithfulness.domain import DEFAULT_QUESTION
from faithfulness.errors import UserError
from faithfulness.files.tag_cells import join_tags
from faithfulness.i18n import _
from faithfulness.library import tag_list
from faithfulness.runs import check
from faithfulness.text import shorten
from faithfulness.ui import session
from faithfulness.ui.check import verdicts
from faithfulness.ui.widgets import empty, inputs, links, loading, show
from faithfulness.ui.widgets.actions import on

project, judge, state = session.project(), session.judge(), st.session_state
checked = check.checked(project, links.number("run") or 0)


def fill(feedback: str, tags: list[str]) -> None:
    state.update(feedback=feedback, tags=join_tags(tags))


def try_sample(sample: check.Showcase) -> None:
    tag_list.import_tags(project, sample.tags, only_new=True)
    fill(sample.feedback, [tag.name for tag in sample.tags])
    state["check now"] = True


def reopen(earlier: check.Checked) -> None:
    links.put("run", str(earlier.run.id))
    fill(earlier.case.feedback, [result.tag.name for result in earlier.case.tags])
    state["question"] = earlier.run.question


if checked and "feedback" not in state:
    reopen(checked)

st.title(_("Are these tags right?"))

with st.form("check", border=False), st.container(gap="xsmall"):
    left, right = st.columns([3, 2])
    feedback = left.text_area(
        _("Feedback"), key="feedback", height=68, persist_state="session", placeholder=_("What a user wrote")
    )
    tags = right.text_area(
        _("Predicted tags"), key="tags", height=68, persist_state="session", placeholder=_("Editor, BUG")
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        pressed = st.form_submit_button(_("Check tags"), type="primary")
        question = inputs.question(state.get("question", DEFAULT_QUESTION))
        if judge.asks_a_model:
            show.text(
                _("Judged by {model} at {address}.", model=judge.model, address=judge.base_url), "quiet"
            )
        else:
            show.text(_("The local judge is a small, private model that learns from your reviews."), "quiet")
            links.link("settings", _("Connect a stronger model"), "settings")

with show.slot("judging"):
    if pressed or state.pop("check now", False):
        try:
            if not judge.asks_a_model:
                loading.wait()
            with st.spinner(_("Judging…"), show_time=True):
                run_id = check.check(project, feedback, tags, question, judge)
            checked = check.checked(project, run_id)
        except UserError as error:
            show.notice(str(error), "error")
            checked = None
        links.put("run", str(checked.run.id) if checked else None)
    elif not checked and not judge.asks_a_model:
        loading.watch()

if checked:
    verdicts.draw(project, checked)
else:
    with st.container(border=True):
        st.write(_("Nothing at hand? Try one of these."))
        with st.container(horizontal=True):
            for label, icon, sample in (
                (_("A Chinese example"), ":material/translate:", check.CHINESE_SHOWCASE),
                (_("An English example"), ":material/chat:", check.ENGLISH_SHOWCASE),
            ):
                st.button(label, icon=icon, on_click=on(try_sample, sample))
            empty.demo_button()

if earlier := [other for other in check.recent(project) if not checked or other.run.id != checked.run.id]:
    st.header(_("Earlier checks"), anchor=False)
    with st.container(gap="xsmall"):
        for other in earlier:
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.button(_("Open"), key=f"open-{other.run.id}", size="medium", on_click=on(reopen, other))
                show.line(shorten(other.case.feedback, 80), show.quiet(verdicts.score_line(other.case)))
