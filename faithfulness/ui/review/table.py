"""Many rows at once."""

from collections.abc import Callable, Sequence
from math import ceil

import streamlit as st

from faithfulness.domain import Verdict
from faithfulness.i18n import _, ngettext
from faithfulness.project import Project
from faithfulness.review import desk, reviewing
from faithfulness.runs.results import CaseResult, TagResult
from faithfulness.store import queue, reviews
from faithfulness.store.queue import Filter
from faithfulness.store.reviews import NewReview
from faithfulness.ui import session
from faithfulness.ui.widgets import actions, history, show
from faithfulness.ui.widgets.actions import on

_PAGE = 100

_Line = tuple[CaseResult, TagResult]
_VerdictOf = Callable[[TagResult], Verdict | None]


def draw(project: Project, view: Filter) -> None:
    """Anyone may read it. Its buttons wait for the reviewer's name."""
    total = project.read(queue.count, view)
    if not total:
        show.notice(_("No rows match these filters."))
        _undo_button(project)
        return
    toolbar, grid = st.container(horizontal=True, vertical_alignment="center"), st.container()
    pages = ceil(total / _PAGE)
    number = st.pagination(pages, key=f"page {hash(view)} {pages}") if pages > 1 else 1
    key = f"table {hash(view)} {number} {st.session_state.get('table edits', 0)}"
    # A selection is a list of positions, so the lines under it must not move while the queue reorders.
    if key not in st.session_state:
        st.session_state["table lines"] = desk.page_of(project, view, _PAGE, number)
    lines: Sequence[_Line] = st.session_state["table lines"]
    grid.dataframe(
        {
            _("Feedback"): [case.feedback for case, _result in lines],
            _("Tag"): [result.tag.name for _case, result in lines],
            _("Judge"): [show.verdict_word(result.judge_verdict) for _case, result in lines],
            _("People"): [_people(result) for _case, result in lines],
            _("Reason"): [result.reason or result.error for _case, result in lines],
        },
        column_config={_("Feedback"): st.column_config.TextColumn(width="large")},
        key=key,
        on_select="rerun",
        height=min(520, 38 + 35 * len(lines)),
        alt=_("Rows"),
    )
    chosen = _chosen(key, lines)
    with toolbar:
        for label, verdict_of in _choices().items():
            st.button(
                label,
                disabled=not (chosen and session.named_reviewer()),
                on_click=on(_save, project, view.run_id, key, lines, verdict_of),
            )
        _undo_button(project)
        counted = ngettext("{n} distinct feedback", "{n} distinct feedback", total)
        show.text(f"{counted} · " + _("{count} selected", count=len(chosen)), "quiet")
    if len({case.id for case, _result in chosen}) == 1:
        show.text(chosen[0][0].feedback, "quote")
        history.draw(project, chosen[0][0].id)


def _choices() -> dict[str, _VerdictOf]:
    opposite: dict[Verdict | None, Verdict] = {"yes": "no", "no": "yes"}
    return {
        _("Confirm"): lambda result: None if result.disputed else result.verdict,
        _("Override"): lambda result: opposite.get(result.judge_verdict),
        _("Mark right"): lambda result: "yes",
        _("Mark wrong"): lambda result: "no",
    }


def _chosen(key: str, lines: Sequence[_Line]) -> list[_Line]:
    positions = st.session_state[key]["selection"]["rows"] if key in st.session_state else []
    return [lines[position] for position in positions]


def _people(result: TagResult) -> str:
    if result.disputed:
        return _("disputed")
    return show.verdict_word(result.people_verdict) if result.decision else ""


def _save(project: Project, run_id: int, key: str, lines: Sequence[_Line], verdict_of: _VerdictOf) -> None:
    """The selection is read now, since it may have changed after the button was drawn."""
    chosen = _chosen(key, lines)
    new = [_review(case, result, verdict) for case, result in chosen if (verdict := verdict_of(result))]
    if new:
        _undoable().append(reviewing.save(project, new, run_id))
        _redraw(ngettext("Saved {n} review.", "Saved {n} reviews.", len(new)))
    if left := len(chosen) - len(new):
        message = ngettext(
            "{n} tag is unjudged or disputed. Mark it right or wrong.",
            "{n} tags are unjudged or disputed. Mark them right or wrong.",
            left,
        )
        actions.tell(message, "warning")


def _review(case: CaseResult, result: TagResult, verdict: Verdict) -> NewReview:
    """Saying the same again keeps the reason that was given for it."""
    own = reviewing.own_review(result, session.reviewer())
    reason = own.reason if own and own.verdict == verdict else ""
    return reviewing.review_of(result, case.id, session.reviewer(), verdict, reason)


def _undo_button(project: Project) -> None:
    def undo() -> None:
        if saved := _undoable():
            project.write(reviews.undo, saved[-1])
            saved.pop()
            _redraw(_("Undone."))

    st.button(_("Undo"), icon=":material/undo:", disabled=not _undoable(), on_click=on(undo), type="tertiary")


def _undoable() -> list[str]:
    saved: list[str] = st.session_state.setdefault("table actions", [])
    return saved


def _redraw(message: str) -> None:
    st.session_state["table edits"] = st.session_state.get("table edits", 0) + 1
    actions.tell(message)
