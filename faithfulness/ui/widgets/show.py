"""Text that stays text.

Most Streamlit elements render Markdown, images included. So whatever may hold a user's or a model's words
goes through here, where `Markup.format` escapes it.
"""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Literal
from uuid import uuid4
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import streamlit as st
from markupsafe import Markup
from streamlit.delta_generator import DeltaGenerator

from faithfulness.domain import Verdict
from faithfulness.i18n import _, percent
from faithfulness.quality import wording
from faithfulness.stats.intervals import Estimate

Tone = Literal["info", "success", "warning", "error"]


def text(words: str, style: Literal["plain", "quiet", "feedback", "quote", "headline"] = "plain") -> None:
    st.html(Markup('<div class="tf-text tf-{}">{}</div>').format(style, words))


def verbatim(words: str) -> None:
    st.code(words, language=None, wrap_lines=True)


def line(*parts: str) -> None:
    lines(parts)


def lines(*rows: Sequence[str]) -> None:
    """Each row's parts side by side, and the rows close together. Empty parts are left out."""
    joined = (_each("<span>{}</span>", filter(None, parts)) for parts in rows)
    st.html(_each('<div class="tf-line">{}</div>', filter(None, joined)))


def notice(message: str, tone: Tone = "info") -> None:
    st.html(_notice(message, tone))


def floating(messages: Iterable[tuple[str, Tone]]) -> None:
    """Seen wherever the page is scrolled to. The id makes a repeated message a new element, which shows again."""
    notices = Markup("").join(_notice(*message) for message in messages)
    st.html(Markup('<div class="tf-floating" id="tf-{}">{}</div>').format(uuid4().hex, notices))


def heading(title: str) -> DeltaGenerator:
    """A page's title, and the room beside it."""
    row = st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall")
    row.title(title)
    return row


def section(title: str) -> DeltaGenerator:
    """A section's title, and the room beside it."""
    row = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    row.header(title, anchor=False)
    return row


def slot(name: str) -> DeltaGenerator:
    """A place for what comes and goes. It takes no room while empty, and the widgets after it keep their state."""
    return st.container(key=f"slot-{name}")


def busy(message: str) -> None:
    st.html(
        Markup('<div class="tf-quiet" role="status"><span class="tf-spinner"></span>{}</div>').format(message)
    )


def table(header: Sequence[str], rows: Iterable[Sequence[object]], caption: str) -> None:
    st.html(
        framed(header, (Markup("<tr>{}</tr>").format(_each("<td>{}</td>", row)) for row in rows), caption)
    )


def framed(header: Sequence[str], rows: Iterable[Markup], caption: str, style: str = "") -> Markup:
    """A table around rows that are HTML already. `style` is one more class for it."""
    return Markup(
        '<div class="tf-table {}" role="group" tabindex="0" aria-label="{}"><table><tr>{}</tr>{}</table></div>'
    ).format(style, caption, _each('<th scope="col">{}</th>', header), Markup("").join(rows))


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


def opinion(who: str, said: str) -> Markup:
    return Markup('<span class="tf-opinion">{} {}</span>').format(quiet(who), said)


def share(estimate: Estimate | None, otherwise: str = "–") -> Markup:
    if estimate is None:
        return quiet(otherwise)
    return Markup('<span class="tf-figure">{} {}</span>').format(
        strong(percent(estimate.estimate)), quiet(f"({wording.interval(estimate)})")
    )


def local_time(moment: str) -> str:
    try:
        zone = ZoneInfo(st.context.timezone or "UTC")
    except (ZoneInfoNotFoundError, ValueError):
        zone = ZoneInfo("UTC")
    return f"{datetime.fromisoformat(moment).astimezone(zone):%Y-%m-%d %H:%M}"


def stacked(first: str, *below: str) -> Markup:
    """Two lines in a table's cell."""
    return Markup("<div>{}</div>").format(first) + Markup(" ").join(filter(None, below))


def pills(names: Iterable[str]) -> Markup:
    return Markup(" ").join(map(pill, names))


def _each(template: str, values: Iterable[object]) -> Markup:
    return Markup("").join(map(Markup(template).format, values))


def _notice(message: str, tone: Tone) -> Markup:
    role = "alert" if tone == "error" else "status"
    return Markup('<div class="tf-text tf-notice tf-{}" role="{}">{}</div>').format(tone, role, message)
