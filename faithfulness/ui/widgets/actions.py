"""Callbacks, fragments, dialogs and downloads that speak the reader's language and explain their refusals."""

from collections.abc import Callable, Hashable, Sequence
from contextvars import copy_context
from functools import partial, wraps
from io import BytesIO
from math import ceil
from typing import BinaryIO, NoReturn, ParamSpec, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from faithfulness.errors import UserError
from faithfulness.ui import session
from faithfulness.ui.widgets import show

P = ParamSpec("P")
T = TypeVar("T")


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
    """Float a message over the page or fragment that is drawn next."""
    st.session_state.setdefault("messages", []).append((message, tone))


def show_messages() -> None:
    if messages := st.session_state.pop("messages", []):
        show.floating(messages)


def _guarded(draw: Callable[P, None]) -> Callable[P, None]:
    """A fragment or a dialog runs again without app.py, so this does for it what the shell does for a page."""

    @wraps(draw)
    def run(*args: P.args, **kwargs: P.kwargs) -> None:
        session.speak_language()
        try:
            draw(*args, **kwargs)
        except UserError as error:
            show.notice(str(error), "error")
        show_messages()

    return run


def fragment(draw: Callable[P, None], every: float | None = None) -> Callable[P, None]:
    return st.fragment(_guarded(draw), run_every=every)


def open_dialog(name: str) -> None:
    st.session_state["dialog"] = name


def dialog(name: str, title: str, draw: Callable[[], None]) -> None:
    """Shown from `open_dialog` until it is closed. Streamlit's own would go whenever the page is drawn again."""
    if st.session_state.get("dialog") == name:
        st.dialog(title, width="medium", on_dismiss=partial(open_dialog, ""))(_guarded(draw))()


def close_dialog() -> NoReturn:
    open_dialog("")
    st.rerun()


def popover(label: str, icon: str, closes_with: Hashable, quiet: bool = False) -> DeltaGenerator:
    """Streamlit leaves a popover open after its form is sent. This one closes once what it edits has changed."""
    key = f"popover {hash((label, closes_with))}"
    return st.popover(label, icon=f":material/{icon}:", type="tertiary" if quiet else "secondary", key=key)


def paged(items: Sequence[T], size: int, key: str) -> Sequence[T]:
    """The items on the chosen page."""
    pages = ceil(len(items) / size)
    start = (st.pagination(pages, key=key) - 1) * size if pages > 1 else 0
    return items[start : start + size]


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
