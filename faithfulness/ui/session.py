"""What belongs to one browser tab: its project, language, reviewer and keys."""

from dataclasses import replace
from functools import cache
from secrets import token_hex
from typing import cast
from urllib.parse import quote, unquote

import streamlit as st

from faithfulness import i18n, paths
from faithfulness.errors import UserError
from faithfulness.i18n import _
from faithfulness.judges.settings import JudgeSettings
from faithfulness.project import Project
from faithfulness.runs import choosing
from faithfulness.text import Language
from faithfulness.workspace import Workspace

_YEAR = 365 * 24 * 3600
ENTERED = "entered a project"
_OF_THE_PERSON = {"typed keys", "remembered", "signed in", "messages"}


@cache
def workspace() -> Workspace:
    """The server's one, which all tabs share."""
    return Workspace(paths.database())


def project_key() -> str:
    """The address decides when a tab opens. The sidebar's links drop it, so from then on the tab remembers."""
    return str(st.session_state.setdefault("project", st.query_params.get("project", "")))


def project() -> Project:
    if found := workspace().with_key(project_key()):
        return found
    raise UserError(_("That project has been deleted."))


def enter(key: str) -> None:
    """Ids and text on the page belong to the project that is being left."""
    for name in st.session_state.keys() - _OF_THE_PERSON:
        del st.session_state[name]
    st.session_state.update({"project": key, ENTERED: True})
    st.query_params.clear()


def judge() -> JudgeSettings:
    return replace(choosing.load(workspace()), typed=typed_keys())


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
    """Until a name is given, one of this browser's own, so that two guests do not replace each other's reviews."""
    if not (named_reviewer() or remembered("guest")):
        remember("guest", f"guest-{token_hex(2)}")
    return named_reviewer() or remembered("guest")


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
