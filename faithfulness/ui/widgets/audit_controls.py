"""Starting an audit, going on with it, or extending it, after saying what that takes and buys."""

import streamlit as st

from faithfulness.i18n import _, ngettext
from faithfulness.project import Project
from faithfulness.quality import audit
from faithfulness.stats.intervals import Estimate
from faithfulness.stats.precision import is_enough, margin_for
from faithfulness.store.runs import Run
from faithfulness.ui.widgets import links, show

_SIZES = (50, 100, 200, 400, 800, 1_600)


def draw(project: Project, run: Run, precision: Estimate | None = None) -> None:
    with project.reading() as db:
        found, pace = audit.progress(db, run.id), audit.seconds_a_row(db)
    if not (found.drawn or precision):
        label = _(
            "An audit is a random sample that you review with the judge hidden. More rows give a surer figure."
        )
        _grow(project, run, 0, pace, label)
    elif found.left:
        done = _("Audit: {done} of {total} rows reviewed", done=found.reviewed, total=found.drawn)
        st.progress(found.reviewed / found.drawn, f"{done} · {audit.remainder(found.left, pace)}")
        _go_on(
            run,
            _("Settle the audit's disputes") if found.left <= found.disputed else _("Go on with the audit"),
        )
    elif found.incomplete:
        lacking = ngettext(
            "Recall and true counts need {n} audited row checked for missed tags: {time}.",
            "Recall and true counts need {n} audited rows checked for missed tags: {time}.",
            found.incomplete,
            time=audit.duration(found.incomplete, pace),
        )
        show.text(lacking, "quiet")
        _go_on(run, _("Look for missed tags"))
    else:
        _finished(project, run, found.drawn, pace, precision)


def _finished(project: Project, run: Run, drawn: int, pace: float, precision: Estimate | None) -> None:
    """With none drawn, the figure comes from reviews that were made for another run or in a file."""
    rows = run.rows - run.no_feedback
    said = [ngettext("The audit of {n} row is finished.", "The audit of {n} rows is finished.", drawn)]
    exact = drawn >= rows or (not drawn and precision and not precision.width)
    if not drawn:
        said = [_("Earlier reviews of these rows stand in for an audit.")]
    elif not exact and precision and is_enough(precision, drawn, rows):
        said.append(_("That is enough: more rows would hardly narrow the share that is right."))
    with st.container(horizontal=True, vertical_alignment="center"):
        show.line(*map(show.quiet, said))
        if not exact:
            with st.popover(_("Audit more rows"), icon=":material/add:"):
                _grow(project, run, drawn, pace, _("Extend the audit to"))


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
