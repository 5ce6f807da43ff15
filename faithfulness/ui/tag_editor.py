"""The tag list as a grid that saves each edit."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import streamlit as st

from faithfulness.domain import Tag
from faithfulness.files.tag_cells import join_tags, parse_tags
from faithfulness.i18n import _
from faithfulness.judges.statements import plain_statement
from faithfulness.store import Store
from faithfulness.text import Language
from faithfulness.ui.actions import on
from faithfulness.usecases import tag_list

_LANGUAGES: tuple[Language, ...] = ("en", "zh")


def draw(store: Store, entries: Sequence[tag_list.Entry]) -> None:
    # A new key after each edit: the grid keeps edits by position, and the order may change.
    key = f"tag grid {st.session_state.get('tag edits', 0)} {hash(tuple(entry.tag.id for entry in entries))}"

    def save() -> None:
        st.session_state["tag edits"] = st.session_state.get("tag edits", 0) + 1
        # Laid over the stored tags, so that a colleague's edit of another cell is kept.
        stored = tag_list.by_id(store)
        edits = {
            entries[int(row)].tag.id: cells for row, cells in st.session_state[key]["edited_rows"].items()
        }
        tag_list.save(store, [_edited(stored[id], cells) for id, cells in edits.items() if id in stored])

    tags, text = [entry.tag for entry in entries], st.column_config.TextColumn
    proposing = any(entry.proposed_kind and not entry.tag.kind for entry in entries)
    st.data_editor(
        {
            "name": [tag.name for tag in tags],
            "uses": [entry.uses for entry in entries],
            "kind": [tag.kind for tag in tags],
            "proposed": ["" if entry.tag.kind else entry.proposed_kind for entry in entries],
            "definition": [tag.definition for tag in tags],
            "aliases": [join_tags(tag.aliases) for tag in tags],
            "en": [plain_statement(tag, "en") for tag in tags],
            "zh": [plain_statement(tag, "zh") for tag in tags],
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
        height=min(560, 38 + 35 * len(tags)),
        alt=_("Tags"),
    )


def _edited(tag: Tag, changed: Mapping[str, str | None]) -> Tag:
    cells = {column: value or "" for column, value in changed.items()}
    aliases = parse_tags(cells["aliases"]) if "aliases" in cells else tag.aliases
    return replace(
        tag,
        name=cells.get("name", tag.name),
        kind=cells.get("kind", tag.kind),
        definition=cells.get("definition", tag.definition),
        # The old name stays as an alias, since the tagger goes on using it.
        aliases=(*aliases, tag.name) if "name" in cells else aliases,
        reworded={
            **tag.reworded,
            **{language: cells[language] for language in _LANGUAGES if language in cells},
        },
    )
