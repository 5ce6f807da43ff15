"""The parts of the Quality page. Each figure links to the rows behind it."""

import streamlit as st
from markupsafe import Markup

from faithfulness.i18n import _, ngettext
from faithfulness.project import Project
from faithfulness.quality import advice, wording
from faithfulness.quality.precision import Quality, Share
from faithfulness.quality.trend import Trend
from faithfulness.text import shorten
from faithfulness.ui.widgets import audit_controls, charts, links, show, tag_links


def answer(quality: Quality) -> None:
    run_id, precision, recall = quality.run.id, quality.precision, quality.recall
    if not precision:
        show.text(advice.headline(quality), "headline")
        if quality.supported is not None or quality.usual:
            show.notice(advice.footing(quality), "warning")
        if quality.supported is not None:
            show.line(
                show.anchor(_("See the tags that it rejects"), links.rows_address(run_id, verdict="no"))
            )
    else:
        right, found = st.columns(2, gap="large")
        with right, st.container(gap="xsmall"):
            _figure(advice.headline(quality), precision, advice.footing(quality))
            show.text(
                _("{count} reviewed tags were right (precision).", count=advice.behind(precision)), "quiet"
            )
            if precision.trials and abs(precision.estimate - precision.hits / precision.trials) >= 0.01:
                show.text(_("The figure also weighs what the judge sees in the other rows."), "quiet")
        with found, st.container(gap="xsmall"):
            _figure(advice.recall_headline(quality), recall, advice.recall_footing(quality))
            if recall:
                show.text(_("The tagger gave {count} (recall).", count=advice.behind(recall)), "quiet")
        show.line(
            show.quiet(_("Audit verdicts: {names}", names=", ".join(quality.reviewers))),
            show.quiet(show.anchor(_("See the rows"), _audited_rows(quality))),
        )
    for caveat in advice.caveats(quality):
        show.notice(caveat, "warning")
    if quality.outdated:
        links.link("examples", _("Take another look"), "history", shelf="outdated")


def _figure(headline: str, share: Share | None, footing: str) -> None:
    show.text(headline, "headline")
    if share:
        st.html(_range_bar(share))
    show.text(footing)


def _range_bar(share: Share) -> Markup:
    return Markup(
        '<div class="tf-track" role="img" aria-label="{}"><i style="left:{:.1%};width:{:.1%}"></i>'
        '<b style="left:{:.1%}"></b></div>'
    ).format(wording.interval(share), share.low, share.high - share.low, share.estimate)


def _audited_rows(quality: Quality, tag_id: int | None = None) -> str:
    from_audit = quality.audited <= quality.audit.reviewed
    return links.rows_address(quality.run.id, state="audit" if from_audit else "reviewed", tag=tag_id)


def next_steps(project: Project, quality: Quality) -> None:
    for step in advice.next_steps(quality):
        if step.leads_to == "tag list":
            show.line(step.text, show.anchor(_("Open the tag list"), links.address("tags")))
    audit_controls.draw(project, quality.run, quality.precision)


def mistakes(quality: Quality) -> None:
    title = _("The commonest mistakes")
    st.header(title, anchor=False)
    st.caption(
        _("Open a tag to sharpen its definition or add a rule, for the judge and for the tagger's prompt.")
    )
    show.table(
        [_("Mistake"), _("In reviewed rows"), _("Such as")],
        [
            (
                Markup(advice.mistake(m, tag_links.tag)),
                show.anchor(
                    f"{len(m.feedback_ids):,}", links.feedback_address(quality.run.id, m.feedback_ids)
                ),
                show.quiet(shorten(m.quote, 90)),
            )
            for m in quality.mistakes
        ],
        title,
    )


def by_tag(quality: Quality) -> None:
    title = _("By tag, worst first")
    st.header(title, anchor=False)

    def cell(share: Share | None, tag_id: int) -> Markup:
        if not share:
            return show.quiet("–")
        own = show.anchor(advice.behind(share), _audited_rows(quality, tag_id)) if share.trials else ""
        borrowed = advice.borrowed(share) + ("*" if share.guessed else "")
        return Markup("{} {} {}").format(show.share(share), show.quiet(own), show.quiet(borrowed))

    show.table(
        [_("Tag"), _("Rows tagged"), _("Right when given"), _("Found when it belongs")],
        [
            (
                tag_links.tag(q.tag),
                show.anchor(f"{q.rows:,}", links.rows_address(quality.run.id, tag=q.tag.id)),
                cell(q.precision, q.tag.id),
                cell(q.recall, q.tag.id),
            )
            for q in quality.scored
        ],
        title,
    )
    if any(share and share.guessed for q in quality.scored for share in (q.precision, q.recall)):
        show.text(
            _(
                "* Few rows of its own, so it borrows from other audits of this tagger, the judge and the other tags."
            ),
            "quiet",
        )
    if unscored := len(quality.by_tag) - len(quality.scored):
        show.text(
            ngettext(
                "{n} other tag has not come up in any audit.",
                "{n} other tags have not come up in any audit.",
                unscored,
            ),
            "quiet",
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
                point.run_id, state="audit", column=found.column, since=since, until=until
            )
            rows.append(
                (show.anchor(point.label, address), show.share(point.precision, _("Too few reviews")))
            )
        show.table([_("Run") if found.by == "run" else _("From"), _("Share right")], rows, title)
