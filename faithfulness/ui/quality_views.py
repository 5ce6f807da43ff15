"""The parts of the Quality page. Each figure links to the rows behind it."""

from collections.abc import Sequence

import streamlit as st

from faithfulness.i18n import _
from faithfulness.text import shorten
from faithfulness.ui import charts, links, show
from faithfulness.usecases import advice, wording
from faithfulness.usecases.quality import Mistake, Quality
from faithfulness.usecases.trend import Trend

_MISTAKES = 6


def worst_tags(quality: Quality) -> None:
    worst = advice.worst(quality)
    for tag in worst:
        address = links.rows_address(quality.run.id, state="audited", tag=tag.tag.id)
        show.line(show.anchor(show.strong(tag.tag.name), address), show.share(tag.precision))
        if tag.wrong_quotes:
            show.text(_("Wrongly on: “{feedback}”", feedback=shorten(tag.wrong_quotes[0], 70)), "quiet")
    if not worst:
        rated = any(tag.precision for tag in quality.by_tag)
        st.write(_("No tag stands out as poor.") if rated else _("Too few reviews to rank the tags."))


def next_steps(quality: Quality) -> None:
    run_id = quality.run.id
    for number, step in enumerate(advice.next_steps(quality), 1):
        address, label = {
            "audit": (links.rows_address(run_id, state="audit", view=None), _("Go on")),
            "tag": (
                links.rows_address(run_id, state="to review", view=None, tag=step.tag_id),
                _("Review it"),
            ),
            "tag list": (links.address("tags"), _("Open the tag list")),
            "review": (links.rows_address(run_id, state="to review", view=None), _("Review")),
        }[step.leads_to]
        unfinished = quality.audit.drawn > quality.audit.reviewed
        link = show.anchor(label, address) if step.leads_to != "audit" or unfinished else ""
        show.line(show.strong(f"{number}.") + f" {step.text} " + link)


def by_tag(quality: Quality) -> None:
    run_id = quality.run.id
    show.table(
        [_("Tag"), _("Rows"), _("Audited"), _("Right"), _("From 0 to 100%"), _("Rows that remain")],
        [
            (
                tag.tag.name,
                show.anchor(f"{tag.rows:,}", links.rows_address(run_id, tag=tag.tag.id)),
                show.anchor(f"{tag.audited:,}", links.rows_address(run_id, state="audited", tag=tag.tag.id)),
                show.share(tag.precision, _("Too few reviews")),
                show.range_bar(tag.precision),
                advice.remaining(tag),
            )
            for tag in quality.by_tag
        ],
        _("By tag, worst first"),
    )


def mistakes(run_id: int, found: Sequence[Mistake], title: str) -> None:
    st.header(title, anchor=False)
    if not found:
        st.caption(_("None yet. These come from the tags that reviewers add."))
        return
    show.table(
        [_("Tag"), _("In reviewed rows")],
        [
            (
                _("{wrong}, should be {right}", wrong=m.predicted.name, right=m.right.name)
                if m.predicted
                else m.right.name,
                show.anchor(
                    f"{len(m.feedback_ids):,}",
                    links.rows_address(run_id, ids=",".join(map(str, m.feedback_ids[:300]))),
                ),
            )
            for m in found[:_MISTAKES]
        ],
        title,
    )


def trend(found: Trend) -> None:
    title = wording.trend_title(found)
    st.header(title, anchor=False)
    charts.share_line(
        [
            {
                "x": point.label,
                "estimate": point.precision.estimate,
                "low": point.precision.low,
                "high": point.precision.high,
            }
            for point in found.points
            if point.precision
        ],
        "",
        title,
    )
    with st.expander(_("The figures and their rows"), type="compact"):
        rows = []
        for point in found.points:
            since, until = point.dates or (None, None)
            address = links.rows_address(
                point.run_id, state="audited", column=found.column, since=since, until=until
            )
            rows.append(
                (show.anchor(point.label, address), show.share(point.precision, _("Too few reviews")))
            )
        show.table([_("Run") if found.by == "run" else _("From"), _("Right")], rows, title)
