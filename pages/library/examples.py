import streamlit as st

from faithfulness.files.reviews import read_reviews, review_records
from faithfulness.files.writing import write_table
from faithfulness.i18n import _, ngettext
from faithfulness.text import shorten
from faithfulness.ui import actions, example_views, links, session, show, upload
from faithfulness.usecases import library, reviewing

store = session.store()

st.title(_("Examples"))
part = links.switch(
    _("View"),
    "view",
    {
        "list": _("Browse"),
        "coverage": _("Coverage"),
        "problems": _("Problems"),
        "write": _("Write one"),
        "prompt": _("Preview a prompt"),
        "files": _("Import and export"),
        "erase": _("Erasure request"),
    },
)

if part == "list":
    example_views.browse(store)
elif part == "coverage":
    example_views.coverage(store)
elif part == "problems":
    example_views.problems(store)
elif part == "write":
    example_views.write(store)
elif part == "prompt":
    with st.form("preview"):
        st.write(_("The prompt that the LLM judge would get now. Nothing is sent."))
        feedback, tags = st.text_area(_("Feedback")), st.text_input(_("Predicted tags"))
        pressed = st.form_submit_button(_("Preview"), type="primary")
    if pressed:
        with st.spinner(_("Choosing examples…")):
            st.code(
                library.preview_prompt(store, feedback, tags, session.choice()),
                language=None,
                wrap_lines=True,
            )
elif part == "files":
    actions.download(
        _("Export the examples"),
        "examples.jsonl",
        lambda file: write_table(
            file, "jsonl", *review_records(reviewing.current(store, examples_only=True))
        ),
    )
    file = st.file_uploader(
        _("Import examples or reviews: the columns feedback, tag and verdict"), type=upload.TYPES
    )
    if st.button(_("Import"), type="primary", disabled=not file) and file:
        new = reviewing.import_reviews(store, read_reviews(file.getvalue(), file.name))
        show.notice(ngettext("Imported {n} new review.", "Imported {n} new reviews.", new), "success")
elif words := st.text_input(
    _("Find a user's feedback, reviewed or not, to delete it for good"), icon=":material/search:"
):
    found = library.find_feedback(store, words)
    if not found:
        show.notice(_("No stored feedback holds these words."))
    for feedback_id, text in found.items():
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            show.text(shorten(text, 300))
            example_views.erase_button(store, feedback_id)
