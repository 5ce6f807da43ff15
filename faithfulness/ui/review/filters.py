"""The Review page's filters, all kept in the address."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from typing import cast

import streamlit as st

from faithfulness.i18n import _
from faithfulness.project import Project
from faithfulness.review import desk
from faithfulness.store import queue, tags
from faithfulness.store.queue import Filter, State, VerdictFilter
from faithfulness.store.runs import Run
from faithfulness.ui.widgets import links

_LISTED_VALUES = 2_000


def draw(project: Project, runs: Sequence[Run], as_table: bool) -> tuple[Run, desk.View]:
    """The audit's table holds only the rows that its figures rest on, since it shows the judge."""
    against = next((run for run in runs if run.id == links.number("against")), None)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        run = links.pick_run(runs)
        if against:
            _back_to_the_whole_run("against")
            return run, desk.View(Filter(run.id), against=against.id)
        state = links.select(_("Show"), "state", _states(project, run), "to review", resets=["ids"])
        if state == "audit" and not as_table:
            return run, desk.View(Filter(run.id), audit=True)
        names = {str(id): tag.name for id, tag in project.read(tags.by_id).items()}
        tag = links.select(_("Tag"), "tag", {"": _("Any")} | names)
        text = links.search(_("Text"), "text")
        more = sum(name in st.query_params for name in ("verdict", "column"))
        with st.popover(
            _("More") + (f" ({more})" if more else ""), icon=":material/filter_list:", key="more filters"
        ):
            verdicts = {
                "yes": _("Right"),
                "no": _("Wrong"),
                "unjudged": _("Unjudged"),
                "overridden": _("Overridden"),
            }
            verdict = links.select(_("Verdict"), "verdict", {"": _("Any")} | verdicts)
            column, values = _column(project, run)
        if ids := st.query_params.get("ids"):
            _back_to_the_whole_run("ids")
    among = tuple(int(id) for id in ids.split(",") if id.isdecimal()) if ids else None
    if state == "audit":
        state, among = "all", desk.audited(project, run.id)
    if verdict == "overridden":
        state, verdict = "overridden", ""
    view = Filter(
        run.id,
        cast(State, state),
        int(tag) if tag else None,
        cast(VerdictFilter, verdict) or None,
        text,
        column,
        values,
        among,
        spares_audit=state == "to review",
    )
    return run, desk.View(view)


def _states(project: Project, run: Run) -> dict[str, str]:
    """Four always. The others come when they hold something to do, or when a link asks for one."""
    states = {
        "to review": _("To review"),
        "audit": _("The audit"),
        "reviewed": _("Reviewed"),
        "all": _("All"),
    }
    others: dict[State, str] = {
        "disputed": _("Disputed"),
        "outdated": _("Needs another look"),
        "overridden": _("Overridden"),
        "over limit": _("Too many of a kind"),
    }
    for state, label in others.items():
        waits = state in ("disputed", "outdated") and project.read(queue.count, Filter(run.id, state))
        if waits or state == st.query_params.get("state"):
            states[state] = label
    return states


def _back_to_the_whole_run(narrowed_by: str) -> None:
    """A link from another page narrows the view in ways that no control here shows."""
    st.button(_("Back to the whole run"), on_click=links.put, args=(narrowed_by, None))


def _column(project: Project, run: Run) -> tuple[int | None, tuple[str, ...]]:
    if not run.columns:
        return None, ()
    options = {"": _("Any")} | {name: name for name in run.columns}
    name = links.select(_("Column"), "column", options, resets=["value", "since", "until"])
    if not name:
        return None, ()
    position = run.columns.index(name)
    values, dates = desk.column_values(project, run, position)
    if dates:
        since = _date(_("From"), "since", min(dates.values()))
        until = _date(_("To"), "until", max(dates.values()))
        return position, tuple(value for value, day in dates.items() if since <= day <= until)
    if len(values) > _LISTED_VALUES:
        part = links.search(_("Contains"), "value").casefold()
        return position if part else None, tuple(
            value for value in values if part and part in value.casefold()
        )
    chosen = links.several(_("Value"), "value", values)
    return position if chosen else None, tuple(chosen)


def _date(label: str, name: str, default: date) -> date:
    with suppress(ValueError):
        default = date.fromisoformat(st.query_params.get(name, ""))
    key = f"{name} {default}"
    return st.date_input(
        label, default, key=key, on_change=lambda: links.put(name, str(st.session_state[key]))
    )
