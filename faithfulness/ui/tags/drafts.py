"""Asking the model for a draft, which waits in this tab until a person accepts or discards it."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, cast

import streamlit as st

from faithfulness.domain import Tag
from faithfulness.i18n import _
from faithfulness.library import drafting
from faithfulness.library.drafting import Proposal
from faithfulness.project import Project
from faithfulness.quality.trials import Tweak
from faithfulness.ui import session
from faithfulness.ui.tags import trial
from faithfulness.ui.widgets import actions, show
from faithfulness.ui.widgets.actions import on

if TYPE_CHECKING:
    from faithfulness.judges.llm.drafts import Wanted


def button(project: Project, tag: Tag, wanted: "Wanted", label: str) -> None:
    if session.judge().asks_a_model:
        name = f"draft {wanted} {tag.id}"
        st.button(
            label,
            name,
            icon=":material/auto_awesome:",
            type="tertiary",
            on_click=on(actions.open_dialog, name),
        )
        actions.dialog(name, label, partial(_ask, project, tag, wanted))


def waiting(
    project: Project,
    tag: Tag,
    wanted: "Wanted",
    accept: Callable[[Proposal], object],
    tweak: Callable[[Proposal], Tweak],
) -> None:
    held = _held(project, tag, wanted)

    def discard(proposal: Proposal) -> None:
        held[:] = [other for other in held if other != proposal]

    def take(proposal: Proposal) -> None:
        if proposal in _held(project, tag, wanted):
            accept(proposal)
            discard(proposal)

    for proposal in held:
        key = f"{wanted} {hash(proposal.text)}"
        with st.container(border=True, gap="xsmall"):
            show.line(show.pill(_("Draft, not in use"), "info"), proposal.text)
            with st.container(horizontal=True, vertical_alignment="center"):
                st.button(_("Accept"), f"accept {key}", size="medium", on_click=on(take, proposal))
                trial.button(project, _("Test it first"), proposal.text, tweak(proposal), "draft")
                st.button(_("Discard"), f"discard {key}", type="tertiary", on_click=on(discard, proposal))


def _held(project: Project, tag: Tag, wanted: "Wanted") -> list[Proposal]:
    """A draft may quote feedback, so an erasure drops them all."""
    erasures = project.revision().erasures
    if st.session_state.get("drafts", (None,))[0] != erasures:
        st.session_state["drafts"] = erasures, {}
    return cast(list[Proposal], st.session_state["drafts"][1].setdefault((tag.id, wanted), []))


def _ask(project: Project, tag: Tag, wanted: "Wanted") -> None:
    judge, held = session.judge(), _held(project, tag, wanted)
    quoted = drafting.quote(project, tag, wanted, judge)
    st.write(
        _(
            "The model reads half of this tag's overrides, with their reasons. The others stay to test its draft."
        )
    )
    show.notice(quoted.in_advance)
    if st.button(_("Send"), type="primary"):
        with st.spinner(_("Drafting…"), show_time=True):
            held[:] = drafting.propose(project, tag, wanted, judge)
        actions.close_dialog()
