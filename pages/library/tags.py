import streamlit as st

from faithfulness.domain import Tag
from faithfulness.files.tag_list import read_tags, tag_records
from faithfulness.files.writing import write_table
from faithfulness.i18n import _, ngettext
from faithfulness.ui import actions, links, run_card, session, show, tag_editor, upload
from faithfulness.ui.actions import on
from faithfulness.usecases import judging, tag_list

store, state = session.store(), st.session_state
entries = tag_list.entries(store)
tags = [entry.tag for entry in entries]
names = {tag.id: tag.name for tag in tags}


def add() -> None:
    tag_list.save(store, [Tag(state["new tag"], state["new kind"], state["new definition"])])


def import_file() -> None:
    if file := state["tag file"]:
        changed = tag_list.import_tags(store, read_tags(file.getvalue(), file.name))
        actions.tell(ngettext("{n} tag is new or changed.", "{n} tags are new or changed.", changed))


def merge() -> None:
    if disputed := tag_list.merge(store, state["merge source"], state["merge target"]):
        message = ngettext(
            "Merged. {n} feedback now has opposite reviews: settle it under Examples, Problems.",
            "Merged. {n} feedback now have opposite reviews: settle them under Examples, Problems.",
            disputed,
        )
        actions.tell(message, "warning")
    else:
        actions.tell(_("Merged. Every review was kept."))


st.title(_("Tags"))

with st.container(horizontal=True):
    with st.popover(_("Add"), icon=":material/add:"), st.form("add tag", border=False, clear_on_submit=True):
        st.text_input(_("Tag"), key="new tag")
        st.text_input(_("Kind"), key="new kind", placeholder=_("module, type…"), max_chars=60)
        st.text_input(_("Definition"), key="new definition", max_chars=1000)
        st.form_submit_button(_("Add tag"), type="primary", on_click=on(add))
    with st.popover(_("Import"), icon=":material/upload_file:"):
        label = _("A file with a tag column, and optionally kind, definition and aliases")
        st.file_uploader(label, type=upload.TYPES, key="tag file", on_change=on(import_file))
    if tags:
        actions.download(_("Export"), "tags.csv", lambda file: write_table(file, "csv", *tag_records(tags)))
        with st.popover(_("Merge"), icon=":material/merge:"), st.form("merge", border=False):
            st.selectbox(
                _("Merge this tag"),
                names,
                None,
                names.__getitem__,
                key="merge source",
                placeholder=_("Choose"),
            )
            st.selectbox(
                _("Into this tag"),
                names,
                None,
                names.__getitem__,
                key="merge target",
                placeholder=_("Choose"),
            )
            st.caption(_("Its name becomes an alias and its reviews are kept. This cannot be undone."))
            st.form_submit_button(_("Merge tags"), type="primary", on_click=on(merge))
    if unused := [entry.tag.id for entry in entries if not entry.uses]:
        with st.popover(_("Delete"), icon=":material/delete:"):
            doomed = st.selectbox(_("A tag that no run uses"), unused, format_func=names.__getitem__)
            st.button(_("Delete tag"), type="primary", on_click=on(tag_list.delete, store, doomed))

if not tags:
    show.notice(
        _("There are no tags yet. They are added as the judge meets them, or you can import your list.")
    )
    st.stop()

tag_editor.draw(store, entries)
st.caption(_("Double-click a cell to edit it. A kind and a definition tell the judge what a tag means."))

if kinds := sorted({tag.kind for tag in tags if tag.kind}):
    state["limited kinds"] = sorted({tag.kind for tag in tags if tag.one_a_row})
    st.multiselect(
        _("Kinds that allow only one tag a row"),
        kinds,
        key="limited kinds",
        placeholder=_("None"),
        on_change=on(lambda: tag_list.limit_kinds(store, state["limited kinds"])),
    )

stale_runs, stale_reviews = tag_list.out_of_date(store)
for run in stale_runs:
    if not judging.is_going(store, run.id):
        with st.container(horizontal=True, vertical_alignment="center"):
            show.notice(_("The run {name} was judged under an earlier definition.", name=run.name), "warning")
            run_card.judge_button(store, run, _("Judge these again"), "outdated")
if stale_reviews:
    label = ngettext(
        "{n} review was made under an earlier definition: take another look",
        "{n} reviews were made under an earlier definition: take another look",
        stale_reviews,
    )
    links.link("examples", label, "history", shelf="outdated")
