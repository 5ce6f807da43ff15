"""A prompt for the team's own tagger, and how to learn whether it is better."""

from functools import partial

import streamlit as st

from faithfulness.i18n import _, ngettext
from faithfulness.library import tagger_prompt
from faithfulness.project import Project
from faithfulness.ui.widgets import actions, links, show


def draw(project: Project) -> None:
    st.write(
        _(
            "A prompt for your own tagger, with your tags, definitions and rules, and examples of what it gets wrong."
        )
    )
    with st.form("tagger's prompt", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        usual = tagger_prompt.usual_size(project)
        size = st.number_input(_("Most characters"), 1, None, None, 1000, placeholder=f"{usual:,}", width=200)
        # Only when asked for, since each row that it quotes is used up as a test.
        if st.form_submit_button(_("Write the prompt"), type="primary"):
            st.session_state["written prompt"] = project.revision(), tagger_prompt.write(project, size)
    revision, written = st.session_state.get("written prompt", (None, None))
    if revision != project.revision():
        return
    left, right = st.columns([5, 3])
    with left:
        show.verbatim(written.text)
        size_line = ngettext(
            "{size:,} characters, with {n} example.",
            "{size:,} characters, with {n} examples.",
            written.examples,
            size=len(written.text),
        )
        show.text(size_line, "quiet")
    with right, st.container(border=True, gap="xsmall"):
        actions.download(
            _("Download the prompt"), "prompt.txt", lambda file: file.write(written.text.encode())
        )
        st.header(_("Is it better?"), anchor=False)
        if written.test_rows:
            _test(project, written.test_rows)
        else:
            show.text(
                _(
                    "Examples and test rows come from complete reviews, and there are none to spare. Audit a run."
                )
            )
            links.link("review", _("Review"), state="audit")


def _test(project: Project, rows: int) -> None:
    show.text(
        ngettext(
            "1. Take the {n} reviewed row that no prompt has quoted.",
            "1. Take the {n} reviewed rows that no prompt has quoted.",
            rows,
        )
    )
    actions.download(
        _("Download the test rows"), "test-rows.csv", partial(tagger_prompt.write_test_rows, project)
    )
    show.text(_("2. Tag them with your old prompt and with this one, and import both files."))
    links.link("runs", _("Import a file"), "upload_file", view="import")
    show.text(_("3. Compare answers at once, with no further review."))
    links.link("compare", _("Compare"), "compare_arrows")
