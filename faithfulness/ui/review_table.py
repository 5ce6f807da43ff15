"""Many rows at once."""

from collections.abc import Callable, Sequence
from math import ceil

import streamlit as st

from faithfulness.domain import Verdict
from faithfulness.i18n import _, ngettext
from faithfulness.store import Store
from faithfulness.store.queue import Filter
from faithfulness.ui import actions, session, show, verdicts
from faithfulness.ui.actions import on
from faithfulness.usecases import desk, reviewing
from faithfulness.usecases.results import CaseResult, TagResult

_PAGE = 100

_Line = tuple[CaseResult, TagResult]


def draw(store: Store, view: Filter) -> None:
    total = desk.count(store, view)
    if not total:
        show.notice(_("No rows match these filters."))
        _undo_button(store)
        return
    toolbar, grid = st.container(horizontal=True, vertical_alignment="center"), st.container()
    pages = ceil(total / _PAGE)
    number = st.pagination(pages, key=f"page {hash(view)} {pages}") if pages > 1 else 1
    key = f"table {hash(view)} {number} {st.session_state.get('table edits', 0)}"
    lines = _held_still(key, lambda: _lines(store, view, number))
    selection = grid.dataframe(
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
    chosen = [lines[position] for position in selection["selection"]["rows"]]
    opposite: dict[Verdict | None, Verdict] = {"yes": "no", "no": "yes"}
    choices: dict[str, Callable[[TagResult], Verdict | None]] = {
        _("Confirm"): lambda result: result.judge_verdict,
        _("Override"): lambda result: opposite.get(result.judge_verdict),
        _("Mark right"): lambda result: "yes",
        _("Mark wrong"): lambda result: "no",
    }
    with toolbar:
        for label, verdict_of in choices.items():
            st.button(label, disabled=not chosen, on_click=on(_save, store, view.run_id, chosen, verdict_of))
        _undo_button(store)
        counted = ngettext("{n} distinct feedback", "{n} distinct feedback", total)
        show.text(f"{counted} · " + _("{count} selected", count=len(chosen)), "quiet")
    if len({case.id for case, _result in chosen}) == 1:
        show.text(chosen[0][0].feedback, "quote")
        verdicts.history(store, chosen[0][0].id)


def _held_still(key: str, load: Callable[[], list[_Line]]) -> list[_Line]:
    """A selection is a list of positions, so the rows under it must not move while the queue reorders."""
    selected = key in st.session_state and st.session_state[key]["selection"]["rows"]
    if not selected:
        st.session_state["table lines"] = load()
    return list(st.session_state["table lines"])


def _lines(store: Store, view: Filter, number: int) -> list[_Line]:
    return [
        (case, result)
        for case in desk.page_of(store, view, _PAGE, number)
        for result in case.tags
        if view.tag_id in (None, result.tag.id) and view.verdict in (None, result.verdict or "unjudged")
    ]


def _people(result: TagResult) -> str:
    return (
        _("disputed")
        if result.disputed
        else show.verdict_word(result.people_verdict)
        if result.decision
        else ""
    )


def _save(
    store: Store, run_id: int, chosen: Sequence[_Line], verdict_of: Callable[[TagResult], Verdict | None]
) -> None:
    new = [
        reviewing.review_of(result, case.id, session.reviewer(), verdict)
        for case, result in chosen
        if (verdict := verdict_of(result))
    ]
    _undoable(store).append(reviewing.save(store, new, run_id))
    _redraw(ngettext("Saved {n} review.", "Saved {n} reviews.", len(new)))


def _undo_button(store: Store) -> None:
    def undo() -> None:
        reviewing.undo(store, _undoable(store).pop())
        _redraw(_("Undone."))

    st.button(
        _("Undo"), icon=":material/undo:", disabled=not _undoable(store), on_click=on(undo), type="tertiary"
    )


def _undoable(store: Store) -> list[str]:
    saved: list[str] = st.session_state.setdefault(f"table actions {store.path}", [])
    return saved


def _redraw(message: str) -> None:
    st.session_state["table edits"] = st.session_state.get("table edits", 0) + 1
    actions.tell(message)
