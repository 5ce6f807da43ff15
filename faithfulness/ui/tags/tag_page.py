"""One tag: where a curator works."""

from collections.abc import Mapping

import streamlit as st
from markupsafe import Markup

from faithfulness.domain import Tag
from faithfulness.files.tag_cells import join_tags, split_names
from faithfulness.i18n import _, ngettext
from faithfulness.library import tag_list, track_record
from faithfulness.project import Project
from faithfulness.store import tags
from faithfulness.ui.tags import judge_prompt, meaning, tag_examples
from faithfulness.ui.widgets import actions, links, show, tag_links
from faithfulness.ui.widgets.actions import on


def draw(project: Project, tag: Tag, listed: Mapping[int, Tag]) -> None:
    views = {
        "meaning": (_("Meaning"), meaning.draw),
        "examples": (_("Examples"), tag_examples.draw),
        "prompt": (_("The judge's prompt"), judge_prompt.draw),
    }
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        above = [
            tag_links.to(_("All tags")),
            *(tag_links.tag(t) for t in listed.values() if t.name == tag.parent),
        ]
        st.html(
            Markup('<div class="tf-line">{} ›</div><h1 class="tf-name">{}</h1>').format(
                Markup(" › ").join(above), tag.name
            )
        )
        chosen = links.switch(_("View"), "view", {name: label for name, (label, _draw) in views.items()})
        _names(project, tag, listed)
    _record(project, tag, listed)
    views[chosen][1](project, tag)


def _record(project: Project, tag: Tag, listed: Mapping[int, Tag]) -> None:
    found = track_record.of_project(project)
    rows, right, wrong = found.rows.get(tag.id, 0), found.right[tag.id], found.wrong[tag.id]
    run_id, _ids = project.read(tags.last_rows, tag.id, 0)
    reviewed = _(
        "Reviewers found it right on {right:,} of {all:,} rows, and missing from {missed:,}.",
        right=right,
        all=right + wrong,
        missed=found.missed[tag.id],
    )
    below = [tag_links.tag(child) for child in listed.values() if child.parent == tag.name]
    show.lines(
        [
            show.pill(tag.kind) if tag.kind else "",
            ngettext("{n} row in all runs.", "{n} rows in all runs.", rows),
            reviewed
            if right + wrong + found.missed[tag.id]
            else _("Nobody has reviewed it on a tagger's rows yet."),
            show.anchor(_("See the latest"), links.rows_address(run_id, tag=tag.id)) if run_id else "",
            show.quiet(_("Also called {names}", names=join_tags(tag.aliases))) if tag.aliases else "",
        ],
        [show.quiet(_("Under it:")), *below] if below else [],
    )


def _names(project: Project, tag: Tag, listed: Mapping[int, Tag]) -> None:
    keys = {field: f"{field} {hash(tag)}" for field in ("name", "aliases", "kind", "parent")}

    def save() -> None:
        name, aliases, kind, parent = (st.session_state[key] or "" for key in keys.values())
        tag_list.edit(project, tag, name=name, aliases=split_names(aliases), kind=kind, parent=parent)
        actions.tell(_("Saved."))

    others = ["", *(other.name for other in listed.values() if other.id != tag.id)]
    with (
        actions.popover(_("Rename or move"), "edit", closes_with=tag),
        st.form("names", border=False, width=360),
    ):
        st.text_input(_("Tag"), tag.name, key=keys["name"])
        st.text_input(_("Aliases"), join_tags(tag.aliases), key=keys["aliases"])
        st.text_input(_("Kind"), tag.kind, key=keys["kind"], placeholder=_("module, type…"), max_chars=60)
        st.selectbox(
            _("Lies under"), others, others.index(tag.parent), lambda name: name or "–", keys["parent"]
        )
        st.form_submit_button(_("Save changes"), type="primary", on_click=on(save))
