"""Starting or extending an audit, after saying what its size buys."""

import streamlit as st

from faithfulness.i18n import _
from faithfulness.project import Project
from faithfulness.quality import audit
from faithfulness.quality.precision import Quality
from faithfulness.stats.precision import margin_for
from faithfulness.ui.widgets import links

_SIZES = (50, 100, 200, 400, 800, 1_600)


def draw(project: Project, quality: Quality) -> None:
    drawn, rows = quality.audit.drawn, quality.run.judgeable_rows
    sizes = sorted({min(size, rows) for size in _SIZES if min(size, rows) > drawn})[:3]
    if not sizes:
        return

    def describe(size: int) -> str:
        if size == rows:
            return _("All {rows:,} rows: exact", rows=size)
        return _(
            "{rows:,} rows: within {points} percentage points",
            rows=size,
            points=round(100 * margin_for(size, rows)),
        )

    labels = {size: describe(size) for size in sizes}
    label = (
        _("Extend the audit to")
        if drawn
        else _(
            "An audit is a random sample that you review with the judge hidden. More rows give a surer figure."
        )
    )
    size = st.radio(
        label, sizes, index=0 if drawn else min(1, len(sizes) - 1), format_func=labels.__getitem__
    )
    if st.button(
        _("Extend the audit") if drawn else _("Start an audit"), type="secondary" if drawn else "primary"
    ):
        audit.draw(project, quality.run.id, size)
        links.go("review", run=quality.run.id, state="audit")
