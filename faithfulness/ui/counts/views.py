"""The parts of the Counts page."""

from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path

import streamlit as st
from markupsafe import Markup

from faithfulness.i18n import _, ngettext
from faithfulness.project import Project
from faithfulness.quality import changes, digest, quotes
from faithfulness.quality.changes import Change, Changes
from faithfulness.quality.counts import Count, TrueCounts
from faithfulness.quality.scope import calendar, rows_of
from faithfulness.text import shorten
from faithfulness.ui.widgets import actions, charts, links, show, tag_links

_STYLE = Path(__file__).with_name("counts.css")
_MOVERS = 6
_TAGS_A_PAGE = 30
_LINES = 5


def movers(found: Changes) -> None:
    show.text(digest.verdict(found), "quiet" if found.movers else "plain")
    if found.movers:
        show.lines(*map(mover, found.movers[:_MOVERS]))
    if (left := len(found.movers) - _MOVERS) > 0:
        show.text(ngettext("{n} more is marked below.", "{n} more are marked below.", left), "quiet")


def mover(change: Change) -> list[str]:
    return [_flag(change), show.strong(tag_links.tag(change.now.tag)), digest.movement(change)]


def table(project: Project, counts: TrueCounts, moved: Changes | None) -> None:
    """A chart and a table in one. Each line opens onto its quotes without asking the server."""
    by_id = moved.of(counts) if moved else {}
    listed = [
        c for c in counts.by_tag if c.tagged or c.estimate or (c.tag.id in by_id and by_id[c.tag.id].moved)
    ]
    body = st.container()
    page = actions.paged(listed, _TAGS_A_PAGE, f"counts page {counts.scope}")
    quoted = quotes.typical(project, counts, page)
    longest = (
        max((max(c.tagged, c.interval.high if c.interval else c.estimate) for c in page), default=0) or 1
    )
    header = [_("Tag"), _("True count"), _legend(), _("The tagger's count"), _("Share of rows"), _("Quotes")]

    def line(count: Count) -> Markup:
        change = by_id.get(count.tag.id)
        return Markup(
            '<tr><th scope="row" style="padding-left:{depth}rem">{tag}</th><td class="tf-figure">{count} {span}</td>'
            '<td class="tf-bars">{bar}</td><td>{tagged:,}</td><td class="tf-figure">{share} {change}</td>'
            '<td><details><summary aria-label="{label}"></summary></details></td></tr>'
            '<tr class="tf-opened"><td colspan="6">{opened}</td></tr>'
        ).format(
            depth=1.25 * count.depth,
            tag=tag_links.tag(count.tag),
            count=show.strong(f"{count.estimate:,}"),
            span=show.quiet(f"({digest.span(count)})"),
            bar=_bar(count, longest),
            tagged=count.tagged,
            share=digest.share(count.estimate / counts.rows),
            change=_since(change) if change else "",
            label=_("Quotes of {tag}", tag=count.tag.name),
            opened=_opened(project, counts, count, quoted[count.tag.id]),
        )

    st.html(_STYLE)
    body.html(show.framed(header, map(line, page), _("Counts"), "tf-counts"))


def over_time(project: Project, counts: TrueCounts, moved: Changes | None) -> None:
    with st.spinner(_("Counting earlier weeks…")):
        points = changes.history(project, counts.scope)
    if len(points) < 2:
        return
    title = _("Share of rows over time")
    st.header(title, anchor=False)
    names = {count.tag.id: count.tag.name for count in counts.by_tag}
    first = [change.now for change in moved.movers] if moved else []
    usual = list(dict.fromkeys(count.tag.id for count in (*first, *counts.in_use)))[:_LINES]
    chosen = st.multiselect(
        _("Tags"), list(names), usual, format_func=names.__getitem__, key=f"lines {counts.scope}",
        label_visibility="collapsed", placeholder=_("Choose tags"),
    )  # fmt: skip
    charts.share_lines(
        [
            {
                "x": str(each.scope.week or each.run.name),
                "tag": count.tag.name,
                "share": count.estimate / each.rows,
                "count": digest.figure(count),
            }
            for each in points
            for count in each.by_tag
            if count.tag.id in chosen
        ],
        [names[id] for id in chosen],
        title,
    )


def _flag(change: Change) -> Markup:
    return show.pill(digest.direction(change), "warning" if change.moved == "up" else "info")


def _since(change: Change) -> Markup:
    was = show.quiet(_("was {share}", share=digest.share(change.share_before)))
    return was + " " + _flag(change) if change.moved else was


def _legend() -> Markup:
    return Markup('<span class="tf-key"><u></u>{}<i></i>{}<b></b>{}</span>').format(
        _("True"), _("Range"), _("Tagger")
    )


def _bar(count: Count, longest: float) -> Markup:
    """Hidden from screen readers, since the cells beside it say the same."""
    low, high = (count.interval.low, count.interval.high) if count.interval else (0, 0)
    return Markup(
        '<div aria-hidden="true"><u style="width:{:.1%}"></u><i style="left:{:.1%};width:{:.1%}"></i>'
        '<b style="left:{:.1%}"></b></div>'
    ).format(*(value / longest for value in (count.estimate, low, high - low, count.tagged)))


def _opened(project: Project, counts: TrueCounts, count: Count, quoted: Sequence[str]) -> Markup:
    said = (Markup('<div class="tf-text tf-quote">{}</div>').format(shorten(text, 300)) for text in quoted)
    rests = ngettext(
        "Rests on {n} audited row with this tag.", "Rests on {n} audited rows with this tag.", count.seen
    )
    return Markup('{}<div class="tf-line">{} {}</div>').format(
        Markup("").join(said),
        show.anchor(_("See its rows"), _rows_address(project, counts, count)) if count.tagged else "",
        show.quiet(rests) if count.interval and count.interval.width else "",
    )


def _rows_address(project: Project, counts: TrueCounts, count: Count) -> str:
    """Review filters by one tag and one column. Anything else goes by the rows' ids."""
    run, scope, dated = counts.run, counts.scope, calendar(project, counts.run)
    by_date = dated and scope.column == dated.column
    if len(count.family) > 1 or len(scope.values) > 1 or (scope.values and (scope.week or by_date)):
        return links.feedback_address(run.id, rows_of(project, run, scope).having(count.family).tolist())
    narrowed: dict[str, object] = {"column": scope.column, "value": scope.values[0]} if scope.values else {}
    if scope.week and dated:
        narrowed = {"column": dated.column, "since": scope.week, "until": scope.week + timedelta(6)}
    return links.rows_address(run.id, tag=count.tag.id, **narrowed)
