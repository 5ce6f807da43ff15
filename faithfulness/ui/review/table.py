"""Many rows at once."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple
from unicodedata import east_asian_width

import streamlit as st

from faithfulness.domain import Verdict
from faithfulness.i18n import _, ngettext
from faithfulness.project import Project
from faithfulness.review import cards, reviewing
from faithfulness.review.cards import TableLine
from faithfulness.runs.results import TagResult
from faithfulness.store import queue, reviews
from faithfulness.store.complete_reviews import NewCompleteReview
from faithfulness.store.queue import Filter
from faithfulness.store.reviews import NewReview
from faithfulness.ui import session
from faithfulness.ui.widgets import actions, erasures, history, opinions, screen, show
from faithfulness.ui.widgets.actions import on

_PAGE = 100


class _Shape(NamedTuple):
    feedback_pixels: int
    tag_pixels: int | None
    letters_a_line: int
    fewest_lines: int
    most_lines: int


_WIDE = _Shape(380, None, 52, 1, 5)
_NARROW = _Shape(165, 90, 24, 2, 7)  # A phone has room for the feedback, the tag and the verdict.


def draw(project: Project, view: Filter) -> None:
    """Anyone may read it. Its buttons wait for the reviewer's name."""
    total, erased = project.read(queue.count, view), project.revision().erasures
    if not total:
        st.session_state.pop("table lines", None)
        show.notice(_("No rows match these filters."))
        _undo_button(project)
        return
    toolbar, grid = st.container(horizontal=True, vertical_alignment="center"), st.container()
    pages = ceil(total / _PAGE)
    number = st.pagination(pages, key=f"page {hash(view)} {pages}") if pages > 1 else 1
    key = f"table {hash(view)} {number} {erased} {st.session_state.get('table edits', 0)}"
    # A selection is a list of positions, so the lines under it must not move while the queue reorders.
    if key not in st.session_state:
        st.session_state["table lines"] = project.read(cards.page_of, view, _PAGE, number)
    lines: Sequence[TableLine] = st.session_state["table lines"]
    shape = _NARROW if screen.is_narrow() else _WIDE
    row_height = _row_height(lines, shape)
    grid.dataframe(
        [_cells(line) for line in lines],
        column_config={
            _("Feedback"): st.column_config.TextColumn(width=shape.feedback_pixels),
            _("Tag"): st.column_config.TextColumn(width=shape.tag_pixels),
            _("Reason"): st.column_config.TextColumn(width="medium"),
        },
        key=key,
        on_select="rerun",
        height=min(560, 38 + row_height * len(lines)),
        row_height=row_height,
        alt=_("Rows"),
    )
    chosen = _chosen(key, lines)
    with toolbar:
        for label, icon, verdict in _choices():
            st.button(
                label,
                icon=f":material/{icon}:",
                disabled=not (chosen and session.named_reviewer()),
                on_click=on(_save, project, view.run_id, key, lines, verdict),
            )
        _undo_button(project)
        counted = ngettext("{n} distinct feedback", "{n} distinct feedback", total)
        show.text(f"{counted} · " + _("{count} selected", count=len(chosen)), "quiet")
    if len({line.case.id for line in chosen}) == 1:
        show.text(chosen[0].case.feedback, "quote")
        history.draw(project, chosen[0].case.id)
    erasures.watch(project, erased)


def _choices() -> list[tuple[str, str, Verdict]]:
    return [(_("Mark right"), "check", "yes"), (_("Mark wrong"), "close", "no")]


def _row_height(lines: Sequence[TableLine], shape: _Shape) -> int:
    """Rows share one height, so the rare very long feedback is left to be read by selecting it."""
    starts = (line.case.feedback[: shape.letters_a_line * shape.most_lines] for line in lines)
    widths = sorted(sum(1 + (east_asian_width(letter) in "WF") for letter in start) for start in starts)
    usual = widths[len(widths) * 19 // 20] if widths else 1
    needed = min(max(ceil(usual / shape.letters_a_line), shape.fewest_lines), shape.most_lines)
    return 35 if needed == 1 else 26 + 21 * needed  # The grid wraps text only in rows over 64 pixels.


def _cells(line: TableLine) -> dict[str, str]:
    result, tag = line.result, _("No tag")
    if result:
        tag = result.tag.name if line.predicted else f"+ {result.tag.name} ({_('added')})"
    return {
        _("Feedback"): line.case.feedback,
        _("Tag"): tag,
        _("Verdict"): _verdict(result) if result else "",
        _("Who"): _who(result) if result else "",
        _("Reason"): result.reason or ("" if result.disputed else result.error) if result else "",
    }


def _verdict(result: TagResult) -> str:
    if result.disputed:
        return _("disputed")
    return opinions.lean(result.verdict) if result.is_a_lean else show.verdict_word(result.verdict)


def _who(result: TagResult) -> str:
    if not result.decision:
        return opinions.author(result.judgement) if result.judgement else ""
    names = ", ".join(dict.fromkeys(review.reviewer for review in result.decision.reviews))
    overrides = result.judge_verdict not in (None, result.verdict)
    return f"{names} ({_('override')})" if overrides else names


def _chosen(key: str, lines: Sequence[TableLine]) -> list[TableLine]:
    positions = st.session_state[key]["selection"]["rows"] if key in st.session_state else []
    return [lines[position] for position in positions]


def _save(project: Project, run_id: int, key: str, lines: Sequence[TableLine], verdict: Verdict) -> None:
    """The selection is read now, since it may have changed after the button was drawn."""
    chosen = _chosen(key, lines)
    _redraw()  # Also after a refusal, which means that the lines are stale.
    new = [_review(line, line.result, verdict) for line in chosen if line.result]
    untagged = [NewCompleteReview(line.case.id, session.reviewer()) for line in chosen if not line.result]
    complete = untagged if verdict == "yes" else []
    if count := len(new) + len(complete):
        _undoable().append(project.write(reviewing.record, new, run_id, complete))
        actions.tell(ngettext("Saved {n} review.", "Saved {n} reviews.", count))
    if untagged != complete:
        actions.tell(_("To give an untagged row its tags, review it one at a time."), "warning")


def _review(line: TableLine, result: TagResult, verdict: Verdict) -> NewReview:
    """Saying the same again keeps the reason that was given for it."""
    reviewer = session.reviewer()
    own = reviewing.own_review(result, reviewer)
    reason = own.reason if own and own.verdict == verdict else ""
    review = reviewing.review_of(result, line.case.id, reviewer, verdict, reason)
    if line.predicted:
        return review
    return review._replace(
        added=True, withdraws=verdict == "no" and reviewing.reviewers(result) == {reviewer}
    )


def _undo_button(project: Project) -> None:
    def undo() -> None:
        if saved := _undoable():
            project.write(reviews.undo, saved[-1])
            saved.pop()
            _redraw()
            actions.tell(_("Undone."))

    st.button(_("Undo"), icon=":material/undo:", disabled=not _undoable(), on_click=on(undo), type="tertiary")


def _undoable() -> list[str]:
    saved: list[str] = st.session_state.setdefault("table actions", [])
    return saved


def _redraw() -> None:
    st.session_state["table edits"] = st.session_state.get("table edits", 0) + 1
