"""Where the examples are thin, and where they mislead."""

import streamlit as st

from faithfulness.domain import Example, Verdict
from faithfulness.i18n import _
from faithfulness.library import curating, tag_list
from faithfulness.project import Project
from faithfulness.store import examples
from faithfulness.ui import session
from faithfulness.ui.examples import shelf
from faithfulness.ui.widgets import links, show
from faithfulness.ui.widgets.actions import on


def coverage(project: Project) -> None:
    entries = tag_list.entries(project)
    if not entries:
        show.notice(_("There are no tags yet."))
        return

    def counted(tag_id: int, verdict: Verdict, count: int) -> str:
        address = links.address("examples", tag=tag_id, verdict=verdict)
        return show.anchor(f"{count:,}", address) if count else show.pill(_("none yet"), "warning")

    st.write(_("A tag is best taught with both a right and a wrong example. The busiest tags come first."))
    show.table(
        [_("Tag"), _("Rows"), _("Right examples"), _("Wrong examples")],
        [
            (
                e.tag.name,
                f"{e.uses:,}",
                counted(e.tag.id, "yes", e.yes_examples),
                counted(e.tag.id, "no", e.no_examples),
            )
            for e in entries
        ],
        _("Coverage"),
    )


def problems(project: Project) -> None:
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
        with st.container(border=True):
            shelf.row(project, example, outcome)
    if opposed:
        st.header(_("Nearly the same, with opposite verdicts"), anchor=False)
    for number, pair in enumerate(opposed):
        with st.container(border=True):
            for example in pair:
                shelf.row(project, example, place=f"opposed {number}")


def _dispute(project: Project, sides: list[Example]) -> None:
    with st.container(border=True, gap="xsmall"):
        show.text(sides[0].feedback)
        for side in sides:
            with st.container(horizontal=True, vertical_alignment="center"):
                show.line(
                    show.verdict(side.verdict),
                    show.strong(side.tag.name),
                    show.quiet(side.reviewer),
                    side.reason,
                )
                settle = on(curating.settle, project, side, session.reviewer())
                st.button(_("Settle this way"), key=f"settle {side.id}", size="medium", on_click=settle)
