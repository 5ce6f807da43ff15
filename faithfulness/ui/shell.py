"""What surrounds every page."""

import json
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import streamlit as st

from faithfulness.errors import UserError
from faithfulness.i18n import _
from faithfulness.runs import startup
from faithfulness.ui import access, projects, session
from faithfulness.ui.widgets import actions, links, name, show

_STYLE = Path(__file__).with_name("style.css")
_HISTORY = Path(__file__).with_name("history.js").read_text(encoding="utf-8")


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    startup.open_projects(session.workspace())
    yield


def begin() -> None:
    st.set_page_config(page_title="Tag faithfulness", page_icon="🏷️", layout="wide", initial_sidebar_state=256)
    session.speak_language()
    st.html(_STYLE)
    st.html(f"<style>:root {{ --tf-upload: '{_('Upload a file')}'; }}</style>")


def run(page: st.Page, signed_in: str | None) -> None:
    st.session_state["signed in"] = signed_in
    try:
        _wait_for_upgrades()
        if not (page.url_path or st.query_params):  # The bare address.
            session.enter(projects.own().key)
        with st.sidebar, st.container(gap="xsmall"):
            _sidebar(signed_in)
        with show.slot("messages"):
            actions.show_messages()
        name.ask_whose()
        startup.warm_up(session.workspace())
        page.run()
    except UserError as error:
        show.notice(str(error), "error")


def _wait_for_upgrades() -> None:
    workspace, bar = session.workspace(), show.slot("upgrade").empty()
    while workspace.jobs.running(startup.OPENING):
        if workspace.upgraded is not None:
            bar.progress(workspace.upgraded, _("Upgrading the database. A copy of it is kept."))
        time.sleep(0.05)
    bar.empty()


def _sidebar(signed_in: str | None) -> None:
    if not session.workspace().with_key(session.project_key()):
        session.enter("")
        actions.tell(_("That project has been deleted."), "warning")
    if st.query_params.get("project", "") != session.project_key():
        links.put("project", session.project_key())
    projects.switcher(session.project())
    if signed_in:
        show.text(_("Signed in as {name}", name=signed_in), "quiet")
        access.sign_out_button()
    else:
        name.field()
    st.session_state["language"] = session.language()
    st.segmented_control(
        "Language · 语言",
        ["en", "zh"],
        format_func={"en": "English", "zh": "中文"}.__getitem__,
        key="language",
        required=True,
        on_change=lambda: session.remember("language", st.session_state["language"]),
        label_visibility="collapsed",
    )
    session.write_cookies()
    marked = f"document.documentElement.dataset.project = {json.dumps(session.project().key)};"
    st.html(f"<script>{marked}{_HISTORY}</script>", unsafe_allow_javascript=True)
