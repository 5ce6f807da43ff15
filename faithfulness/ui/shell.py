"""What surrounds every page."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

import streamlit as st

from faithfulness.errors import UserError
from faithfulness.i18n import _
from faithfulness.ui import access, actions, session, show
from faithfulness.ui.actions import on
from faithfulness.usecases import background, demo, startup

_STYLE = Path(__file__).with_name("style.css")


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    background.start("resuming", lambda: startup.resume_runs(session.home()))
    yield


def begin() -> None:
    st.set_page_config(page_title="Tag faithfulness", page_icon="🏷️", layout="wide", initial_sidebar_state=256)
    session.speak_language()
    st.html(_STYLE)


def run(page: Callable[[], None], signed_in: str | None) -> None:
    st.session_state["signed in"] = signed_in
    try:
        with st.sidebar, st.container(gap="xsmall"):
            _sidebar(signed_in)
        with show.slot("messages"):
            actions.show_messages()
        startup.warm_up(session.home())
        page()
    except UserError as error:
        show.notice(str(error), "error")


def _sidebar(signed_in: str | None) -> None:
    if session.in_demo():
        if "demo" not in st.query_params:
            st.query_params["demo"] = "1"
        show.notice(_("Demo: model-written rows and labels, kept apart from your own."))
        st.button(_("Leave and delete the demo"), on_click=on(_leave_demo), width="stretch")
    if signed_in:
        show.text(_("Signed in as {name}", name=signed_in), "quiet")
        access.sign_out_button()
    else:
        st.session_state["name"] = session.reviewer()
        st.text_input(_("Your name"), key="name", max_chars=60, on_change=_keep, args=("reviewer", "name"))
    st.session_state["language"] = session.language()
    st.segmented_control(
        "Language · 语言",
        ["en", "zh"],
        format_func={"en": "English", "zh": "中文"}.__getitem__,
        key="language",
        required=True,
        on_change=_keep,
        args=("language", "language"),
        label_visibility="collapsed",
    )
    session.write_cookies()


def _keep(name: str, key: str) -> None:
    session.remember(name, st.session_state[key])


def _leave_demo() -> None:
    session.set_demo(False)
    demo.remove(session.home())
