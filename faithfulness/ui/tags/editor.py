"""The tag list as a grid that saves each edit."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import streamlit as st

from faithfulness.domain import Tag
from faithfulness.errors import UserError
from faithfulness.files.tag_cells import join_tags, split_names
from faithfulness.i18n import _
from faithfulness.judges.statements import plain_statement
from faithfulness.library import tag_list
from faithfulness.project import Project
from faithfulness.store import tags
from faithfulness.text import Language
from faithfulness.ui.widgets import actions
from faithfulness.ui.widgets.actions import on

_VISIBLE_ROWS = 14


def draw(project: Project, entries: Sequence[tag_list.Entry]) -> None:
    state = st.session_state
    key = f"tag grid {state.get('tag grid resets', 0)} {hash(tuple(entry.tag.id for entry in entries))}"

    def reset() -> None:
        """Drop what the grid lays over the stored tags. That also loses its place, so it is done only when needed."""
        state["tag grid resets"] = state.get("tag grid resets", 0) + 1

    def save() -> None:
        # The grid reports all its edits each time. Only the new ones are saved, so that a colleague's are kept.
        edits = {
            (entries[int(row)].tag.id, column, value or "")
            for row, cells in state[key]["edited_rows"].items()
            for column, value in cells.items()
        }
        new, state[f"saved {key}"] = edits - state.get(f"saved {key}", set()), edits
        before = project.read(tags.by_id)
        edited = dict(before)
        for id, column, value in new:
            if id in edited:
                edited[id] = _edited(edited[id], column, value)
        try:
            tag_list.save(project, [tag for id, tag in edited.items() if tag != before[id]])
        except UserError:
            reset()
            raise
        if any(column == "name" or not value for _id, column, value in new):
            reset()
        actions.tell(_("Saved."))

    listed, text = [entry.tag for entry in entries], st.column_config.TextColumn
    proposing = any(entry.proposed_kind and not entry.tag.kind for entry in entries)
    st.data_editor(
        {
            "name": [tag.name for tag in listed],
            "uses": [entry.uses for entry in entries],
            "kind": [tag.kind for tag in listed],
            "proposed": ["" if entry.tag.kind else entry.proposed_kind for entry in entries],
            "definition": [tag.definition for tag in listed],
            "aliases": [join_tags(tag.aliases) for tag in listed],
            "en": [plain_statement(tag, "en") for tag in listed],
            "zh": [plain_statement(tag, "zh") for tag in listed],
        },
        column_config={
            "name": text(_("Tag"), required=True, pinned=True),
            "uses": st.column_config.NumberColumn(_("Rows"), disabled=True, format="localized"),
            "kind": text(_("Kind"), max_chars=60),
            "proposed": text(_("Kind proposed by the judge"), disabled=True) if proposing else None,
            "definition": text(_("Definition"), width="large", max_chars=1000),
            "aliases": text(_("Aliases")),
            "en": text(_("Statement in English"), width="medium", max_chars=1000),
            "zh": text(_("Statement in Chinese"), width="medium", max_chars=1000),
        },
        key=key,
        on_change=on(save),
        height=38 + 35 * min(len(listed), _VISIBLE_ROWS),
        alt=_("Tags"),
    )


def _edited(tag: Tag, column: str, value: str) -> Tag:
    match column:
        case "name":
            # The old name stays as an alias, since the tagger goes on using it.
            return replace(tag, name=value, aliases=(*tag.aliases, tag.name))
        case "kind":
            return replace(tag, kind=value)
        case "definition":
            return replace(tag, definition=value)
        case "aliases":
            return replace(tag, aliases=split_names(value))
        case language:
            return replace(tag, reworded={**tag.reworded, cast(Language, language): value})
