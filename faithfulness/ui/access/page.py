"""The plain page that stands in for the app: a sign-in form or a refusal. It loads nothing else."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import streamlit as st
from jinja2 import Environment, PackageLoader, Template
from starlette.responses import HTMLResponse

from faithfulness.i18n import _, language
from faithfulness.text import Language

LANGUAGE_COOKIE = "faithfulness_language"


class Field(NamedTuple):
    name: str
    label: str
    type: str
    autocomplete: str
    value: str = ""


def page(
    status: int,
    heading: str,
    lead: str = "",
    *,
    problem: str = "",
    fields: Sequence[Field] = (),
    button: str = "",
) -> HTMLResponse:
    html = _template().render(
        language=language.get(),
        product=_("Tag faithfulness"),
        option=st.get_option,
        heading=heading,
        lead=lead,
        problem=problem,
        fields=fields,
        button=button,
    )
    return HTMLResponse(html, status, headers={"Cache-Control": "no-store"})


def preferred_language(cookies: Mapping[str, str], headers: Mapping[str, str]) -> Language:
    """The one chosen in the sidebar, or else the browser's, which lists them from the most wanted down."""
    wanted = f"{cookies.get(LANGUAGE_COOKIE, '')},{headers.get('accept-language', '')}"
    first = re.search(r"(?:^|, ?)(en|zh)\b", wanted.lower())
    return "zh" if first and first[1] == "zh" else "en"


@cache
def _template() -> Template:
    return Environment(loader=PackageLoader(__name__, "."), autoescape=True).get_template("page.html")
