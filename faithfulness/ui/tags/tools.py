"""The buttons above the tag list."""

from collections.abc import Sequence

import streamlit as st

from faithfulness.domain import Tag
from faithfulness.i18n import _, ngettext
from faithfulness.library import tag_import, tag_list
from faithfulness.project import Project
from faithfulness.ui.tags import file_import
from faithfulness.ui.widgets import actions
from faithfulness.ui.widgets.actions import on


def draw(project: Project, entries: Sequence[tag_list.Entry]) -> None:
    tags = [entry.tag for entry in entries]
    _add(project)
    file_import.draw(project)
    if tags:
        actions.download(_("Export"), "tags.csv", lambda file: tag_import.export(project, file))
    if len(tags) > 1:
        _merge(project, tags)
    if any(tag.kind for tag in tags):
        _limit_kinds(project, tags)
    if unused := [entry.tag for entry in entries if not entry.uses]:
        _delete(project, unused)


def _add(project: Project) -> None:
    fields = ("added tag", "added kind", "added definition")

    def add() -> None:
        tag_list.save(project, [Tag(*(st.session_state[field] for field in fields))])
        st.session_state.update(dict.fromkeys(fields, ""))
        actions.tell(_("Added."))

    with st.popover(_("Add"), icon=":material/add:"), st.form("add tag", border=False, width=360):
        st.text_input(_("Tag"), key=fields[0])
        st.text_input(_("Kind"), key=fields[1], placeholder=_("module, type…"), max_chars=60)
        st.text_input(_("Definition"), key=fields[2], max_chars=1000)
        st.form_submit_button(_("Add tag"), type="primary", on_click=on(add))


def _merge(project: Project, tags: Sequence[Tag]) -> None:
    def merge() -> None:
        source, target = st.session_state["merged"], st.session_state["merged into"]
        if disputed := project.write(tag_list.merge, source, target):
            message = ngettext(
                "Merged. {n} review is now disputed: settle it under Examples, Problems.",
                "Merged. {n} reviews are now disputed: settle them under Examples, Problems.",
                disputed,
            )
            actions.tell(message, "warning")
        else:
            actions.tell(_("Merged. Every review was kept."))

    with (
        actions.popover(_("Merge"), "merge", closes_with=len(tags)),
        st.form("merge", border=False, width=360),
    ):
        _pick(_("Merge this tag"), tags, "merged")
        _pick(_("Into this tag"), tags, "merged into")
        st.caption(_("The first name becomes an alias, and its reviews are kept. This cannot be undone."))
        st.form_submit_button(_("Merge tags"), type="primary", on_click=on(merge))


def _limit_kinds(project: Project, tags: Sequence[Tag]) -> None:
    st.session_state["limited kinds"] = sorted({tag.kind for tag in tags if tag.one_a_row})
    with st.popover(_("One tag a row"), icon=":material/rule:"), st.container(width=360):
        st.multiselect(
            _("Kinds that allow only one tag a row"),
            sorted({tag.kind for tag in tags if tag.kind}),
            key="limited kinds",
            placeholder=_("None"),
            on_change=on(lambda: tag_list.limit_kinds(project, st.session_state["limited kinds"])),
        )
        st.caption(_("The judge is told, and rows that break the limit are flagged."))


def _delete(project: Project, unused: Sequence[Tag]) -> None:
    def delete(*tag_ids: int) -> None:
        tag_list.delete(project, *tag_ids)
        actions.tell(ngettext("Deleted {n} tag.", "Deleted {n} tags.", len(tag_ids)))

    with st.popover(_("Delete"), icon=":material/delete:"), st.container(width=360):
        doomed = _pick(_("A tag that no run uses"), unused, "deleted tag")
        st.button(_("Delete tag"), type="primary", disabled=not doomed, on_click=on(delete, doomed or 0))
        if len(strays := tag_list.strays(project)) > 1:
            label = _("Delete all {count:,} that are unused and undescribed", count=len(strays))
            st.button(label, on_click=on(delete, *strays))


def _pick(label: str, tags: Sequence[Tag], key: str) -> int | None:
    names = {tag.id: tag.name for tag in tags}
    return st.selectbox(label, names, None, names.__getitem__, key=key, placeholder=_("Choose"))
