"""What a page shows while the encoder loads. The first time, that includes its download."""

import time

import streamlit as st

from faithfulness.errors import JudgeError
from faithfulness.i18n import _
from faithfulness.project import encoder
from faithfulness.runs import startup
from faithfulness.ui import session
from faithfulness.ui.widgets import actions, show


def download_bar() -> bool:
    """Whether there is a download to show."""
    if download := encoder().download:
        received, size = download.received(), download.size
        words = _(
            "Downloading the encoder, once: {done:.0f} of {size:.0f} MB.",
            done=received / 1e6,
            size=size / 1e6,
        )
        st.progress(received / max(size, received, 1), words)
    return download is not None


def watch() -> None:
    """Leaves the rest of the page in use."""
    jobs = session.workspace().jobs

    def poll() -> None:
        if jobs.ended(startup.WARMING):
            st.rerun()
        _progress()

    if not jobs.ended(startup.WARMING):
        actions.fragment(poll, every=1)()
    elif trouble := jobs.failure(startup.WARMING):
        show.notice(trouble, "warning")
        st.button(_("Try again"), on_click=actions.on(startup.warm_up, session.workspace(), again=True))


def wait() -> None:
    """Before work that needs the encoder at once. Raises `JudgeError`."""
    workspace, place = session.workspace(), st.empty()
    startup.warm_up(workspace, again=True)
    while not encoder().is_loaded and not workspace.jobs.ended(startup.WARMING):
        with place:
            _progress()
        time.sleep(0.1)
    place.empty()
    if not encoder().is_loaded and (trouble := workspace.jobs.failure(startup.WARMING)):
        raise JudgeError(trouble)


def _progress() -> None:
    if not download_bar():
        show.busy(_("Loading the local judge…"))
