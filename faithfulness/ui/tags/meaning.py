"""A tag's definition, its rules, and the tags that it is confused with."""

from collections.abc import Sequence

import streamlit as st

from faithfulness.domain import Tag
from faithfulness.i18n import _, ngettext
from faithfulness.judges.statements import plain_statement
from faithfulness.library import tag_list, track_record, tweaks
from faithfulness.library.drafting import Proposal
from faithfulness.project import Project
from faithfulness.store import examples
from faithfulness.text import Language, shorten
from faithfulness.ui.tags import drafts, overview, rulebook, trial
from faithfulness.ui.widgets import actions, show, tag_links
from faithfulness.ui.widgets.actions import on

_CONFUSIONS = 3


def draw(project: Project, tag: Tag) -> None:
    left, right = st.columns(2, border=True)
    with left:
        _definition(project, tag)
    with right:
        with show.section(_("Rules")):
            drafts.button(project, tag, "rules", _("Draft rules"))
        rulebook.of_tag(project, tag)
    st.header(_("Confused with"), anchor=False)
    found = track_record.confusions(project, tag, _CONFUSIONS)
    if not found:
        show.text(
            _("Nothing yet. A confusion shows once a reviewer rejects one tag and adds another."), "quiet"
        )
    for confusion in found:
        _confusion(tag, confusion)


def _definition(project: Project, tag: Tag) -> None:
    state, version = st.session_state, hash((tag, *tag.reworded.items()))
    key, dialog = f"definition {version}", f"try definition {tag.id}"
    labels: dict[Language, str] = {"en": _("Statement in English"), "zh": _("Statement in Chinese")}

    def save(definition: str, **more: object) -> None:
        tag_list.edit(project, tag, definition=definition.strip(), **more)
        actions.tell(_("Saved."))

    def save_form() -> None:
        save(
            state[key],
            reworded={code: text for code in labels if (text := state[f"{code} {version}"].strip())},
        )

    def test() -> None:
        if state[key].strip() == tag.definition:
            actions.tell(_("Change the definition first. It is then tested against the saved one."), "info")
        else:
            actions.open_dialog(dialog)

    def accept(proposal: Proposal) -> None:
        save(proposal.text)

    with show.section(_("Definition")):
        drafts.button(project, tag, "definition", _("Draft a definition"))
    drafts.waiting(project, tag, "definition", accept, lambda p: tweaks.definition(tag, p.text, p.rests_on))
    with st.form("definition", border=False):
        typed = st.text_area(
            _("Definition"), tag.definition, "content", 1000, key,
            placeholder=_("What does it cover, and what does it leave out?"), label_visibility="collapsed",
        )  # fmt: skip
        for code, label in labels.items():
            usual = plain_statement(tag, code)
            st.text_input(label, tag.reworded.get(code, ""), 1000, f"{code} {version}", placeholder=usual)
        with st.container(horizontal=True):
            st.form_submit_button(_("Save"), type="primary", on_click=on(save_form))
            st.form_submit_button(_("Test it first"), icon=":material/science:", on_click=on(test))
    trial.dialog(project, dialog, typed, tweaks.definition(tag, typed))
    overview.another_look(project.read(examples.search, "outdated", tag_id=tag.id, limit=0)[1], tag.id)


def _confusion(tag: Tag, confusion: track_record.Confusion) -> None:
    other = confusion.other

    def rows(count: int, given: Tag, right: Tag) -> str:
        if not count:
            return ""
        return show.quiet(
            ngettext(
                "{n} row tagged {given} is really {right}.",
                "{n} rows tagged {given} are really {right}.",
                count,
                given=given.name,
                right=right.name,
            )
        )

    with st.container(border=True, gap="xsmall"):
        show.line(
            show.strong(tag_links.tag(other)),
            rows(confusion.given_instead, tag, other),
            rows(confusion.lost_to, other, tag),
        )
        left, right = st.columns(2)
        with left:
            _side(tag, other, confusion.own)
        with right:
            _side(other, tag, confusion.others)


def _side(tag: Tag, other: Tag, instances: Sequence[track_record.Instance]) -> None:
    title = _("Really {tag}", tag=tag.name)
    rows = [
        show.stacked(
            shorten(each.feedback, 240),
            show.pill(_("tagged {tag}", tag=other.name), "warning") if each.mistaken else "",
            show.quiet(" · ".join(each.reasons)),
        )
        for each in instances
    ]
    show.table([title], [[row] for row in rows or [show.quiet(_("No reviewed row yet."))]], title)
