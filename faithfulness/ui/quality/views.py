"""The parts of the Quality page. Each figure links to the rows behind it."""

from collections.abc import Sequence

import streamlit as st

from faithfulness.i18n import _
from faithfulness.project import Project
from faithfulness.quality import advice, wording
from faithfulness.quality.precision import Mistake, Quality
from faithfulness.quality.trend import Trend
from faithfulness.text import shorten
from faithfulness.ui.widgets import audit_controls, charts, links, show

_MISTAKES = 6


def answer(quality: Quality) -> None:
    run_id = quality.run.id
    show.text(advice.headline(quality), "headline")
    if quality.precision:
        st.html(show.range_bar(quality.precision))
        show.lines(
            [advice.footing(quality)],
            [
                show.quiet(_("Audit verdicts: {names}", names=", ".join(quality.reviewers))),
                show.quiet(show.anchor(_("See the rows"), links.rows_address(run_id, state="audited"))),
            ],
        )
    elif quality.supported is not None:
        show.notice(advice.footing(quality), "warning")
        show.line(show.anchor(_("See the tags that it rejects"), links.rows_address(run_id, verdict="no")))
    for caveat in advice.caveats(quality):
        show.notice(caveat, "warning")


def audit(project: Project, quality: Quality) -> None:
    """Start the audit, go on with it, or extend it."""
    drawn, reviewed = quality.audit.drawn, quality.audit.reviewed
    if drawn > reviewed:
        st.progress(reviewed / drawn, _("Audit: {done} of {total} rows reviewed", done=reviewed, total=drawn))
        if st.button(_("Go on with the audit"), type="primary"):
            links.go("review", run=quality.run.id, state="audit")
    elif not quality.precision:
        audit_controls.draw(project, quality)
    elif drawn < quality.run.judgeable_rows:
        with st.popover(_("Audit more rows"), icon=":material/add:"):
            audit_controls.draw(project, quality)


def worst_tags(quality: Quality) -> None:
    st.header(_("The worst tags"), anchor=False)
    worst = advice.worst(quality)
    for tag in worst:
        address = links.rows_address(quality.run.id, state="audited", tag=tag.tag.id)
        quotes = (_("Wrongly on: “{feedback}”", feedback=shorten(text, 80)) for text in tag.wrong_quotes[:1])
        show.lines(
            [show.anchor(show.strong(tag.tag.name), address), advice.verdict_on(tag)],
            [show.quiet(quote) for quote in quotes],
        )
    if not worst:
        rated = any(tag.precision for tag in quality.by_tag)
        st.write(_("No tag stands out as poor.") if rated else _("Too few reviews to rank the tags."))


def next_steps(project: Project, quality: Quality) -> None:
    st.header(_("What to do next"), anchor=False)
    for number, step in enumerate(advice.next_steps(quality), 1):
        queue = links.address("review", run=quality.run.id, tag=step.tag_id)
        link = {
            "audit": "",  # Its button follows the list.
            "tag": show.anchor(_("Review its rows"), queue),
            "tag list": show.anchor(_("Open the tag list"), links.address("tags")),
            "review": show.anchor(_("Review"), queue),
        }[step.leads_to]
        show.line(show.strong(f"{number}.") + f" {step.text} " + link)
    audit(project, quality)


def by_tag(quality: Quality) -> None:
    st.header(_("By tag, worst first"), anchor=False)
    run_id = quality.run.id
    show.table(
        [
            _("Tag"),
            _("Rows"),
            _("Audited"),
            _("Share right"),
            _("From 0 to 100%"),
            _("Rows once wrong ones are out"),
        ],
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
                advice.mistake(m),
                show.anchor(f"{len(m.feedback_ids):,}", links.feedback_address(run_id, m.feedback_ids)),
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
        show.table([_("Run") if found.by == "run" else _("From"), _("Share right")], rows, title)
