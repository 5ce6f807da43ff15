"""The Check page's fields, kept in step with the check that the address names."""

import streamlit as st

from faithfulness.demo import samples
from faithfulness.domain import DEFAULT_QUESTION
from faithfulness.errors import UserError
from faithfulness.files.tag_cells import join_tags
from faithfulness.i18n import _
from faithfulness.judges.settings import JudgeSettings
from faithfulness.project import Project
from faithfulness.runs import check
from faithfulness.store.tags import ids_by_key
from faithfulness.text import tag_key
from faithfulness.ui import projects, session
from faithfulness.ui.settings import model_form
from faithfulness.ui.widgets import actions, inputs, links, loading, show
from faithfulness.ui.widgets.actions import on

_CONNECTING = "connect a model"


def draw(project: Project, judge: JudgeSettings, erasures: int) -> check.Checked | None:
    """Judges what was pasted, if asked to. Returns the check to show."""
    state = st.session_state
    erased = _drop_if_erased(project, erasures)
    checked, entered = check.checked(project, links.number("run") or 0), state.pop(session.ENTERED, False)
    if checked and (state.get("linked check") != checked.run.id or "feedback" not in state):
        _hold(checked)
    elif entered and "feedback" not in state:
        _fill("", [])  # The browser keeps another project's text until it is sent a new one.
    _offer_a_model(judge)
    pressed, feedback, tags, question = _form(judge)
    with show.slot("judging"):
        if (state.pop("check now", False) or pressed) and not erased:
            checked = _judge(project, judge, feedback, tags, question)
            links.put("run", str(checked.run.id) if checked else None)
        elif not checked and not judge.asks_a_model:
            loading.watch()
    state["linked check"] = checked and checked.run.id
    if checked:
        state["held check"] = checked.run.id
    return checked


def try_sample(sample: samples.Showcase) -> None:
    session.enter(samples.project_for(session.workspace(), sample).key)
    _fill(sample.feedback, [tag.name for tag in sample.tags])
    st.session_state["check now"] = True


def again(checked: check.Checked) -> None:
    _hold(checked)
    st.session_state["check now"] = True


def connect() -> None:
    actions.open_dialog(_CONNECTING)


def _fill(feedback: str, tags: list[str]) -> None:
    st.session_state.update(feedback=feedback, tags=join_tags(tags))


def _hold(checked: check.Checked) -> None:
    _fill(checked.case.feedback, [result.tag.name for result in checked.case.tags])
    st.session_state["question"] = checked.run.question


def _drop_if_erased(project: Project, erasures: int) -> bool:
    state = st.session_state
    before, state["erasures seen"] = state.get("erasures seen", erasures), erasures
    if before == erasures or "held check" not in state or check.checked(project, state["held check"]):
        return False
    del state["held check"]
    _fill("", [])
    show.floating([(_("That feedback has been erased."), "info")])
    return True


def _bring_home() -> None:
    """After a sample, a row with other tags is the user's own, and belongs in their project."""
    state, project = st.session_state, session.project()
    if project.key != samples.KEY:
        return
    typed = {name: state[name] for name in ("feedback", "tags")}
    names = check.typed_row(project, *typed.values()).tags
    if set(map(tag_key, names)) - project.read(ids_by_key).keys():
        projects.leave_samples()
        state.update(typed | {"check now": True})


def _form(judge: JudgeSettings) -> tuple[bool, str, str, str]:
    with st.form("check", border=False), st.container(gap="xsmall"):
        left, right = st.columns([3, 2])
        feedback = left.text_area(
            _("Feedback"),
            key="feedback",
            height=68,
            persist_state="session",
            placeholder=_("What a user wrote"),
        )
        tags = right.text_area(
            _("Predicted tags"), key="tags", height=68, persist_state="session", placeholder=_("Editor, BUG")
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            pressed = st.form_submit_button(_("Check tags"), type="primary", on_click=on(_bring_home))
            question = inputs.question(st.session_state.get("question", DEFAULT_QUESTION))
            if judge.asks_a_model:
                show.text(
                    _("Checks go to {model} at {address}.", model=judge.model, address=judge.base_url),
                    "quiet",
                )
            else:
                show.text(
                    _("The local judge is a small, private model that learns from your reviews."), "quiet"
                )
                st.form_submit_button(
                    _("Connect a stronger model"), icon=":material/power:", type="tertiary", on_click=connect
                )
    return pressed, feedback, tags, question


def _offer_a_model(judge: JudgeSettings) -> None:
    """Once one is connected, it is asked about whatever had been typed."""
    state = st.session_state

    def form() -> None:
        st.write(_("Any OpenAI-compatible server. The feedback and the examples are sent to it."))
        model_form.save_or_test(model_form.fields(judge), judge)

    if not judge.asks_a_model:
        actions.dialog(_CONNECTING, _("Connect a stronger model"), form)
    elif state.get("dialog") == _CONNECTING:
        actions.open_dialog("")
        state["check now"] = bool(state.get("feedback", "").strip() and state.get("tags", "").strip())


def _judge(
    project: Project, judge: JudgeSettings, feedback: str, tags: str, question: str
) -> check.Checked | None:
    """A click ends this script at the next thing that it draws, and the requests with it."""
    place = st.empty()
    try:
        if not judge.asks_a_model:
            loading.wait()
        with (
            place.container(horizontal=True, vertical_alignment="center"),
            st.spinner(_("Judging…"), show_time=True),
        ):
            beat = st.empty()
            if judge.asks_a_model:
                st.button(_("Cancel"), on_click=on(actions.tell, _("Cancelled."), "info"))
            run_id = check.check(project, feedback, tags, question, judge, lambda *_progress: beat.empty())
    except UserError as error:
        with place:
            show.notice(str(error), "error")
        return None
    place.empty()
    return check.checked(project, run_id)
