"""Moving between pages, and controls whose value lives in the address so that a link reopens the view."""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal
from urllib.parse import urlencode

import streamlit as st

from faithfulness.i18n import _
from faithfulness.store.runs import Run
from faithfulness.ui import session

Page = Literal[
    "check", "runs", "review", "counts", "quality", "judge", "compare", "examples", "tags", "settings"
]

_IDS_IN_AN_ADDRESS = 300

SCRIPTS: dict[Page, str] = {
    "check": "pages/work/check.py",
    "runs": "pages/work/runs.py",
    "review": "pages/work/review.py",
    "counts": "pages/results/counts.py",
    "quality": "pages/results/quality.py",
    "judge": "pages/results/judge.py",
    "compare": "pages/results/compare.py",
    "examples": "pages/library/examples.py",
    "tags": "pages/library/tags.py",
    "settings": "pages/setup/settings.py",
}


def link(page: Page, label: str, icon: str = "arrow_forward", **params: object) -> None:
    st.page_link(SCRIPTS[page], label=label, icon=f":material/{icon}:", query_params=_query(params))


def go(page: Page, **params: object) -> None:
    st.switch_page(SCRIPTS[page], query_params=_query(params))


def address(page: Page, **params: object) -> str:
    return f"{page}?{urlencode(_query(params))}"


def rows_address(run_id: int, **params: object) -> str:
    """The table of the rows behind a figure."""
    return address("review", **{"run": run_id, "view": "table", "state": "all"} | params)


def feedback_address(run_id: int, feedback_ids: Sequence[int]) -> str:
    return rows_address(run_id, ids=",".join(map(str, feedback_ids[:_IDS_IN_AN_ADDRESS])))


def _query(params: Mapping[str, object]) -> dict[str, str]:
    given = {**params, "project": session.project_key() or None}
    return {name: str(value) for name, value in given.items() if value is not None}


def number(name: str) -> int | None:
    value = st.query_params.get(name, "")
    return int(value) if value.isascii() and value.isdigit() and len(value) < 18 else None


def put(name: str, value: str | Sequence[str] | None) -> None:
    if value:
        st.query_params[name] = value
    else:
        st.query_params.pop(name, None)


def select(
    label: str, name: str, options: Mapping[str, str], default: str = "", resets: Sequence[str] = ()
) -> str:
    wanted = st.query_params.get(name)
    key, changed = _bind(name, wanted if wanted in options else default, resets)
    return st.selectbox(label, list(options), format_func=options.__getitem__, key=key, on_change=changed)


def switch(label: str, name: str, options: Mapping[str, str]) -> str:
    """Buttons side by side, the first chosen by default."""
    wanted, first = st.query_params.get(name), next(iter(options))
    key, changed = _bind(name, wanted if wanted in options else first)
    chosen = st.segmented_control(
        label, list(options), format_func=options.__getitem__, key=key, on_change=changed, required=True,
        label_visibility="collapsed",
    )  # fmt: skip
    return chosen or first


def several(label: str, name: str, options: Sequence[str]) -> list[str]:
    key, changed = _bind(name, [value for value in st.query_params.get_all(name) if value in options])
    return st.multiselect(label, options, key=key, on_change=changed, placeholder=_("Any"))


def search(label: str, name: str) -> str:
    key, changed = _bind(name, st.query_params.get(name, ""))
    return st.text_input(label, key=key, on_change=changed, icon=":material/search:").strip()


def pick_run(runs: Sequence[Run], label: str = "") -> Run:
    """The run in the address, or else the one last looked at, or else the newest."""
    names = {str(run.id): run.name for run in runs}
    last = st.session_state.get("last run")
    default = last if last in names else next(iter(names))
    chosen = select(
        label or _("Run"), "run", names, default, resets=["ids", "column", "value", "week", "against"]
    )
    st.session_state["last run"] = chosen
    if st.query_params.get("run") != chosen:
        put("run", chosen)
    return next(run for run in runs if str(run.id) == chosen)


def _bind(name: str, value: object, resets: Sequence[str] = ()) -> tuple[str, Callable[[], None]]:
    """Not Streamlit's own binding, which puts an option's label in the address: that changes with the language."""
    key = f"linked {name} {session.language()}"
    st.session_state[key] = value

    def changed() -> None:
        put(name, st.session_state[key])
        for other in resets:
            put(other, None)

    return key, changed
