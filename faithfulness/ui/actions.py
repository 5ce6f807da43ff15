"""Callbacks, fragments and downloads that speak the reader's language and explain their refusals."""

from collections.abc import Callable
from contextvars import copy_context
from functools import wraps
from io import BytesIO
from typing import BinaryIO, ParamSpec

import streamlit as st

from faithfulness.errors import UserError
from faithfulness.ui import session, show

P = ParamSpec("P")


def on(work: Callable[P, object], *args: P.args, **kwargs: P.kwargs) -> Callable[[], None]:
    """A widget's callback, bound to what is on screen now."""

    def callback() -> None:
        session.speak_language()
        try:
            work(*args, **kwargs)
        except UserError as error:
            tell(str(error), "error")

    return callback


def tell(message: str, tone: show.Tone = "success") -> None:
    """Show a message at the top of the next page drawn."""
    st.session_state.setdefault("messages", []).append((message, tone))


def show_messages() -> None:
    # One container, filled or not, so that a message does not shift the widgets below it.
    with st.container(key="messages"):
        for message, tone in st.session_state.pop("messages", []):
            show.notice(message, tone)


def fragment(draw: Callable[P, None], every: float | None = None) -> Callable[P, None]:
    @wraps(draw)
    def guarded(*args: P.args, **kwargs: P.kwargs) -> None:
        session.speak_language()
        try:
            draw(*args, **kwargs)
        except UserError as error:
            show.notice(str(error), "error")

    return st.fragment(guarded, run_every=every)


def wait_while(busy: Callable[[], bool], message: str) -> None:
    """Show that something is going on behind the page, and draw the page again once it is over."""

    def poll() -> None:
        if not busy():
            st.rerun()
        show.busy(message)

    fragment(poll, every=1)()


def download(label: str, file_name: str, write: Callable[[BinaryIO], object], key: str | None = None) -> None:
    """The file is made only when it is asked for, in another thread."""
    context = copy_context()

    def contents() -> bytes:
        stream = BytesIO()
        context.copy().run(write, stream)
        return stream.getvalue()

    safe_name = "".join(c if c.isalnum() or c in " .-_()" else "_" for c in file_name)
    st.download_button(label, contents, safe_name, on_click="ignore", icon=":material/download:", key=key)
