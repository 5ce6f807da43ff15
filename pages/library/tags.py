import streamlit as st

from faithfulness.i18n import _
from faithfulness.library import tag_list
from faithfulness.store import tags
from faithfulness.ui import projects, session
from faithfulness.ui.tags import editor, overview, rulebook, tag_page, tagger, tools
from faithfulness.ui.widgets import links, show

project, wanted = session.project(), links.number("tag")
listed = project.read(tags.by_id)

if wanted and (tag := listed.get(project.read(tags.successor, wanted))):
    tag_page.draw(project, tag, listed)
    st.stop()

projects.not_in_samples()
entries = tag_list.entries(project)
with show.heading(_("Tags")):
    tools.draw(project, entries)
if wanted:
    show.notice(_("That tag has been deleted."), "warning")
    links.put("tag", None)
if not entries:
    show.notice(
        _("There are no tags yet. They are added as the judge meets them, or you can import your list.")
    )
    st.stop()

bar = st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute")
with bar:
    views = {
        "tree": _("All tags"),
        "table": _("Edit as a table"),
        "rules": _("Rules"),
        "tagger": _("The tagger's prompt"),
    }
    view = links.switch(_("View"), "view", views)

if view == "rules":
    rulebook.of_project(project, listed)
elif view == "tagger":
    tagger.draw(project)
elif view == "table":
    bar.caption(
        _("Double-click a cell to edit it. A kind and a definition tell the judge what a tag means."),
        width="content",
    )
    editor.draw(project, entries)
    overview.out_of_date(project)
else:
    words = bar.text_input(
        _("Search"),
        placeholder=_("Search"),
        icon=":material/search:",
        label_visibility="collapsed",
        width=260,
    )
    overview.out_of_date(project)
    overview.draw(project, entries, words)
