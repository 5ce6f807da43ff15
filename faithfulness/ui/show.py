"""Text that stays text.

Most Streamlit elements render Markdown, images included. So whatever may hold a user's or a model's words
goes through here, where `Markup.format` escapes it.
"""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import streamlit as st
from markupsafe import Markup

from faithfulness.domain import Verdict
from faithfulness.i18n import _
from faithfulness.stats.precision import Estimate
from faithfulness.usecases import wording

Tone = Literal["info", "success", "warning", "error"]


def text(words: str, style: Literal["plain", "quiet", "feedback", "quote", "headline"] = "plain") -> None:
    st.html(Markup('<div class="tf-text tf-{}">{}</div>').format(style, words))


def line(*parts: str) -> None:
    st.html(
        Markup('<div class="tf-line">{}</div>').format(
            Markup("").join(map(Markup("<span>{}</span>").format, filter(None, parts)))
        )
    )


def notice(message: str, tone: Tone = "info") -> None:
    role = "alert" if tone == "error" else "status"
    st.html(Markup('<div class="tf-text tf-notice tf-{}" role="{}">{}</div>').format(tone, role, message))


def busy(message: str) -> None:
    st.html(
        Markup('<div class="tf-quiet" role="status"><span class="tf-spinner"></span>{}</div>').format(message)
    )


def table(header: Sequence[str], rows: Iterable[Sequence[object]], caption: str) -> None:
    def cells(name: str, values: Sequence[object]) -> Markup:
        return Markup("<tr>{}</tr>").format(
            Markup("").join(Markup("<{0}>{1}</{0}>").format(name, v) for v in values)
        )

    body = Markup("").join(cells("td", row) for row in rows)
    st.html(
        Markup(
            '<div class="tf-table" role="region" tabindex="0" aria-label="{}"><table>{}{}</table></div>'
        ).format(caption, cells("th", header), body)
    )


def strong(words: str) -> Markup:
    return Markup("<strong>{}</strong>").format(words)


def quiet(words: str) -> Markup:
    return Markup('<span class="tf-quiet">{}</span>').format(words)


def pill(words: str, tone: Tone | Literal["neutral"] = "neutral") -> Markup:
    return Markup('<span class="tf-pill tf-{}">{}</span>').format(tone, words)


def anchor(words: str, address: str) -> Markup:
    """In a new tab: loading a page in this one would forget a typed key."""
    return Markup('<a href="{}" target="_blank">{}</a>').format(address, words)


def verdict_word(verdict: Verdict | None) -> str:
    return {"yes": f"✓ {_('Right')}", "no": f"✗ {_('Wrong')}", None: f"? {_('Unjudged')}"}[verdict]


def verdict(given: Verdict | None) -> Markup:
    return pill(verdict_word(given), "success" if given == "yes" else "error" if given == "no" else "neutral")


def share(estimate: Estimate | None, otherwise: str = "–") -> Markup:
    if estimate is None:
        return quiet(otherwise)
    return Markup('<span class="tf-figure">{} {}</span>').format(
        strong(wording.percent(estimate.estimate)), quiet(wording.interval(estimate))
    )


def range_bar(estimate: Estimate | None) -> Markup:
    if estimate is None:
        return Markup("")
    return Markup(
        '<div class="tf-track" role="img" aria-label="{}"><i style="left:{:.1%};width:{:.1%}"></i>'
        '<b style="left:{:.1%}"></b></div>'
    ).format(wording.interval(estimate), estimate.low, estimate.high - estimate.low, estimate.estimate)


def local_time(moment: str) -> str:
    try:
        zone = ZoneInfo(st.context.timezone or "UTC")
    except (ZoneInfoNotFoundError, ValueError):
        zone = ZoneInfo("UTC")
    return f"{datetime.fromisoformat(moment).astimezone(zone):%Y-%m-%d %H:%M}"


def pills(names: Iterable[str]) -> Markup:
    return Markup(" ").join(map(pill, names))
