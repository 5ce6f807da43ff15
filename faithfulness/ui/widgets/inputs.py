"""Fields that more than one page asks for."""

import math

import streamlit as st

from faithfulness.domain import DEFAULT_QUESTION
from faithfulness.i18n import _
from faithfulness.judges import settings
from faithfulness.ui import session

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
            key=f"question {session.project_key()} {shown}",
            persist_state="session",
            width=420,
        ).strip()
    return DEFAULT_QUESTION if typed in ("", default) else typed


def api_key(base_url: str, field: str = "") -> None:
    """Holds what is typed as the key for this address. It follows the address for as long as `field` is the same."""
    address, typed, state = settings.address(base_url), session.typed_keys(), st.session_state
    field = f"key {field or address}"
    key = state.get(field, "").strip()
    address_before, key_before = state.get(f"{field} before", ("", "")) if field in state else ("", "")
    # Before the key is moved: a rerun can cut in at any use of the state, and would leave it behind.
    state[f"{field} before"] = address, key
    if key_before:
        typed.pop(address_before, None)
    if key:
        typed[address] = key

    held = _("A key is set for this address") if settings.key_for(address, typed) else ""
    # Live, since Tab leads to the field's own button, and leaving from there would send nothing.
    st.text_input(_("API key"), type="password", key=field, placeholder=held, autocomplete="off", live="0ms")


def dollars(label: str, given: float | None, key: str, empty: str, help: str | None = None) -> float | None:
    # Streamlit lets a number be emptied only if its default is None.
    st.session_state.setdefault(key, given)
    return st.number_input(
        label, 0.0, value=None, step=1.0, format="%g", key=key, placeholder=empty, help=help
    )


def max_cost(given: float | None = None, key: str = "spending limit") -> float | None:
    """As `Order` takes it: only emptying a limit that is shown lifts it."""
    help = _(
        "For the whole run, however often it is resumed. It stops before the limit, and keeps what is done."
    )
    with st.container(width=220):
        limit = dollars(_("Spending limit in dollars"), given, key, _("No limit"), help)
    return math.inf if limit is None and given is not None else limit
