"""Starting an audit, going on with it, or extending it, after saying what that takes and buys."""

import streamlit as st

from faithfulness.i18n import _, ngettext
from faithfulness.project import Project
from faithfulness.quality import audit
from faithfulness.stats.precision import Estimate, is_enough, margin_for
from faithfulness.store.runs import Run
from faithfulness.ui.widgets import links, show

_SIZES = (50, 100, 200, 400, 800, 1_600)


def draw(project: Project, run: Run, precision: Estimate | None = None) -> None:
    with project.reading() as db:
        found, pace = audit.progress(db, run.id), audit.seconds_a_row(db)
    rows = run.rows - run.no_feedback
    if not found.drawn:
        label = _(
            "An audit is a random sample that you review with the judge hidden. More rows give a surer figure."
        )
        _grow(project, run, 0, pace, label)
    elif found.left:
        done = _("Audit: {done} of {total} rows reviewed", done=found.reviewed, total=found.drawn)
        st.progress(found.reviewed / found.drawn, f"{done} · {audit.remainder(found.left, pace)}")
        _go_on(run, _("Go on with the audit"))
    elif found.incomplete:
        lacking = ngettext(
            "Recall and true counts need {n} audited row checked for missed tags: {time}.",
            "Recall and true counts need {n} audited rows checked for missed tags: {time}.",
            found.incomplete,
            time=audit.duration(found.incomplete, pace),
        )
        show.text(lacking, "quiet")
        _go_on(run, _("Look for missed tags"))
    elif found.drawn < rows:
        with st.container(horizontal=True, vertical_alignment="center"):
            with st.popover(_("Audit more rows"), icon=":material/add:"):
                _grow(project, run, found.drawn, pace, _("Extend the audit to"))
            if precision and is_enough(precision, found.drawn, rows):
                show.text(
                    _("That is enough: more rows would hardly narrow the share that is right."), "quiet"
                )


def _go_on(run: Run, label: str) -> None:
    if st.button(label, type="primary"):
        links.go("review", run=run.id, state="audit")


def _grow(project: Project, run: Run, drawn: int, pace: float, label: str) -> None:
    rows = run.rows - run.no_feedback
    if not (sizes := sorted({min(size, rows) for size in _SIZES if min(size, rows) > drawn})[:3]):
        sizes = [min(2 * drawn, rows)]

    def describe(size: int) -> str:
        if size == rows:
            return _("All {rows:,} rows: exact", rows=size)
        points = round(100 * margin_for(size, rows))
        return _("{rows:,} rows: within {points} percentage points", rows=size, points=points)

    size = st.radio(
        label,
        sizes,
        index=0 if drawn else min(1, len(sizes) - 1),
        format_func={
            size: f"{describe(size)} · {audit.duration(size - drawn, pace)}" for size in sizes
        }.__getitem__,
    )
    if st.button(
        _("Extend the audit") if drawn else _("Start an audit"), type="secondary" if drawn else "primary"
    ):
        audit.draw(project, run.id, size)
        links.go("review", run=run.id, state="audit")
