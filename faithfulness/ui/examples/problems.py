"""Where the examples are disputed, or mislead."""

import streamlit as st

from faithfulness.domain import Example
from faithfulness.i18n import _
from faithfulness.library import curating
from faithfulness.project import Project
from faithfulness.store import examples
from faithfulness.text import shorten
from faithfulness.ui import session
from faithfulness.ui.examples import shelf
from faithfulness.ui.widgets import show, tag_links
from faithfulness.ui.widgets.actions import on


def draw(project: Project) -> None:
    disputes, hurting = project.read(examples.disputes), curating.hurting(project)
    opposed = curating.contradictions(project)
    if not (disputes or hurting or opposed):
        show.notice(
            _("No disputes, no examples that seem to hurt, and none that contradict each other."), "success"
        )
    if disputes:
        st.header(_("Disputed"), anchor=False)
        st.caption(_("These teach the judge nothing until someone settles them."))
    for sides in disputes:
        _dispute(project, sides)
    if hurting:
        st.header(_("Seem to hurt"), anchor=False)
    for example, outcome in hurting:
        record = _(
            "After it was shown, people agreed with the judge on {agreed} and overrode {overrode}.",
            agreed=outcome.agreed,
            overrode=outcome.overrode,
        )
        with st.container(border=True):
            _suspect(project, example, "hurting", record)
    if opposed:
        st.header(_("Nearly the same, with opposite verdicts"), anchor=False)
    for number, pair in enumerate(opposed):
        with st.container(border=True):
            for example in pair:
                _suspect(project, example, f"opposed {number}")


def _suspect(project: Project, example: Example, place: str, record: str = "") -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        said = " · ".join(filter(None, (example.reviewer, example.reason, record)))
        show.lines(
            [shorten(example.feedback, 200)],
            [show.verdict(example.verdict), tag_links.tag(example.tag), show.quiet(said)],
        )
        shelf.buttons(project, [example], place=f"{place} {example.id}")


def _dispute(project: Project, sides: list[Example]) -> None:
    with st.container(border=True, gap="xsmall"):
        show.text(sides[0].feedback)
        for side in sides:
            with st.container(horizontal=True, vertical_alignment="center"):
                show.line(
                    show.verdict(side.verdict),
                    tag_links.tag(side.tag),
                    show.quiet(side.reviewer),
                    side.reason,
                )
                settle = on(curating.settle, project, side, sides, session.reviewer())
                st.button(_("Settle this way"), key=f"settle {side.id}", size="medium", on_click=settle)
