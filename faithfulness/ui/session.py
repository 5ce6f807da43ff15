"""What belongs to one browser tab: its database, language, reviewer and keys."""

import getpass
from contextlib import suppress
from typing import cast
from urllib.parse import quote, unquote

import streamlit as st

from faithfulness import i18n, paths
from faithfulness.store import Store
from faithfulness.text import Language
from faithfulness.usecases import choice as choices
from faithfulness.usecases import demo

_YEAR = 365 * 24 * 3600


def home() -> Store:
    """The real database, also while the demo is open."""
    return Store(paths.database())


def store() -> Store:
    return Store(demo.location(home())) if in_demo() else home()


def in_demo() -> bool:
    return bool(st.session_state.setdefault("demo", "demo" in st.query_params)) and demo.is_built(home())


def set_demo(inside: bool) -> None:
    """Ids in the address belong to the database that is being left."""
    st.session_state["demo"] = inside
    st.session_state.pop("last run", None)
    st.query_params.clear()


def choice() -> choices.Choice:
    return choices.load(home())


def typed_keys() -> dict[str, str]:
    return cast(dict[str, str], st.session_state.setdefault("typed keys", {}))


def language() -> Language:
    wanted = remembered("language") or st.context.locale or "en"
    return "zh" if wanted.lower().startswith("zh") else "en"


def speak_language() -> None:
    """Callbacks and fragments run outside app.py, so each calls this first."""
    i18n.language.set(language())


def named_reviewer() -> str:
    return st.session_state.get("signed in") or remembered("reviewer")


def reviewer() -> str:
    """Until a name is given, whoever sits at this machine."""
    with suppress(OSError, KeyError):  # A container's user may have no name.
        return named_reviewer() or getpass.getuser()
    return "anonymous"


def remembered(name: str) -> str:
    """A cookie, and not the address, so that a shared link does not carry it."""
    cookie = unquote(st.context.cookies.get(f"faithfulness_{name}", ""))
    return str(st.session_state.get("remembered", {}).get(name, cookie))


def remember(name: str, value: str) -> None:
    st.session_state.setdefault("remembered", {})[name] = value.strip()


def write_cookies() -> None:
    cookies = "".join(
        f'document.cookie = "faithfulness_{name}={quote(value, safe="")}; path=/; max-age={_YEAR}; samesite=lax";'
        for name, value in st.session_state.get("remembered", {}).items()
    )
    st.html(
        f'<script>document.documentElement.lang = "{language()}"; {cookies}</script>',
        unsafe_allow_javascript=True,
    )
