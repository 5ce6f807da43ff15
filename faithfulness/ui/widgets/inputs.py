"""Fields that more than one page asks for."""

from collections.abc import Callable

import streamlit as st

from faithfulness.domain import DEFAULT_QUESTION
from faithfulness.i18n import _
from faithfulness.judges import settings
from faithfulness.ui import session
from faithfulness.ui.widgets import actions

FILE_TYPES = ["csv", "tsv", "txt", "xlsx", "xls", "ods", "json", "jsonl", "ndjson"]


def question(given: str) -> str:
    """The default is shown translated but returned as it is, so that a run resumes in either language."""
    default = _("Which tags fit this feedback? Give at most one module, and any types that apply.")
    shown = default if given == DEFAULT_QUESTION else given
    with st.popover(_("Tagging question"), type="tertiary"):
        typed = st.text_area(
            _("What the tagger was asked"),
            shown,
            max_chars=2000,
            key=f"question {shown}",
            persist_state="session",
            width=420,
        ).strip()
    return DEFAULT_QUESTION if typed in ("", default) else typed


def api_key(base_url: str) -> None:
    """There is a field for each address, so that a key typed for one server is never sent to the next."""
    address, typed = settings.address(base_url), session.typed_keys()
    field = f"key {address}"

    def keep() -> None:
        typed[address] = st.session_state[field].strip()

    held = _("A key is set for this address") if settings.key_for(address, typed) else ""
    st.text_input(
        _("API key"), type="password", key=field, placeholder=held, autocomplete="off", on_change=keep
    )


def file(label: str, take: Callable[[bytes, str], str]) -> None:
    """A file field that hands its file's bytes and name to `take`, and shows the message that comes back."""

    def uploaded() -> None:
        if file := st.session_state[label]:
            actions.tell(take(file.getvalue(), file.name))

    st.file_uploader(label, type=FILE_TYPES, key=label, on_change=actions.on(uploaded))
