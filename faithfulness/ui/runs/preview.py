"""What a file will come in as, and its tags that are not on the list."""

import streamlit as st

from faithfulness.domain import Row
from faithfulness.files import summary
from faithfulness.files.rows import RowFile
from faithfulness.files.table import listing
from faithfulness.i18n import _, ngettext, percent
from faithfulness.library import unlisted_tags
from faithfulness.library.unlisted_tags import Meaning, UnlistedTags
from faithfulness.project import Project
from faithfulness.runs.status import row_counts
from faithfulness.text import digest, shorten
from faithfulness.ui import session
from faithfulness.ui.runs import upload
from faithfulness.ui.widgets import show

_PREVIEWED = 4


def rows(file: RowFile) -> None:
    no_feedback = sum(not row.feedback for row in file.rows)
    no_tags = sum(bool(row.feedback) and not row.tags for row in file.rows)
    first = file.rows[:_PREVIEWED]
    reasons = any(one.reason for row in first for one in row.predictions)
    used = {*file.columns.feedback, *file.columns.answer.confidence, *file.columns.answer.reason}
    others = [name for name in first[0].columns if name not in used][: 3 - reasons]
    with st.container(gap="xxsmall"):
        show.line(
            show.strong(row_counts(len(file.rows), no_feedback, no_tags)),
            show.quiet(summary.columns_used(file)),
        )
        for sentence in summary.lines_changed(file):
            show.text(sentence, "quiet")
        if file.unreadable:
            show.notice(summary.unreadable(file), "warning")
        if file.columns.by_people and not file.columns.reviews:
            message = _(
                "“{columns}” seems to hold people's labels, and is not judged. To bring them in as complete "
                "reviews, choose it under People's labels.",
                columns=listing(file.columns.by_people),
            )
            show.notice(message)
        show.table(
            [
                "id",
                _("Feedback"),
                _("Tags"),
                *[_("Tagger's reason")] * reasons,
                *(shorten(n, 30) for n in others),
            ],
            [
                (
                    row.id,
                    shorten(row.feedback, 120),
                    show.pills(_with_confidence(row)),
                    *[shorten(next((one.reason for one in row.predictions if one.reason), ""), 80)] * reasons,
                    *(shorten(row.columns[name], 30) for name in others),
                )
                for row in first
            ],
            _("The first rows"),
        )


def unlisted(project: Project, file: RowFile, identity: str) -> dict[str, Meaning]:
    """Ask what the commonest tags that are not on the list mean."""
    version = upload.reading(), project.revision().without_reviews
    if st.session_state.get("unlisted for") != version:
        st.session_state["unlisted"] = project.read(unlisted_tags.find, file.rows)
        st.session_state["unlisted for"] = version
    found: UnlistedTags = st.session_state["unlisted"]
    meanings: dict[str, Meaning] = st.session_state.setdefault(f"meanings {identity}", {})
    asked = found.rows.most_common(unlisted_tags.COMPARED)
    with show.slot("unlisted"):
        if found.left_out:
            show.text(found.left_out_sentence, "quiet")
        if asked:
            with st.container(border=True, gap="xsmall"):
                count = len(found.rows)
                title = ngettext(
                    "{n} tag is not on your tag list", "{n} tags are not on your tag list", count
                )
                show.line(show.strong(title), show.quiet(_("What you choose is remembered for later files.")))
                for name, count in asked:
                    _ask(found, name, count, meanings)
                if rest := len(found.rows) - len(asked):
                    show.text(ngettext("{n} rarer one is added.", "{n} rarer ones are added.", rest), "quiet")
    return {name: meanings[name] for name, _count in asked}


def _ask(found: UnlistedTags, name: str, count: int, meanings: dict[str, Meaning]) -> None:
    nearest = found.nearest(name)
    options: dict[Meaning, str] = {"keep": _("Keep it as a new tag"), "no tag": _("It means no tag")}
    for tag in [nearest, *found.listed] if nearest else found.listed:
        options[tag.id] = _("Another name for {tag}", tag=tag.name)
    with st.container(horizontal=True, vertical_alignment="center", key=f"tag-{digest(name).hex()}"):
        show.line(
            show.strong(name),
            show.quiet(ngettext("{n} row", "{n} rows", count)),
            show.quiet(_("nearest: {tag}", tag=nearest.name)) if nearest else "",
        )
        before = meanings.get(name, "keep")
        key = f"meaning {id(meanings)} {name} {session.language()}"
        if st.session_state.get(key) not in options:
            st.session_state[key] = before if before in options else "keep"
        meanings[name] = st.selectbox(
            _("What it means"),
            options,
            format_func=options.__getitem__,
            key=key,
            label_visibility="collapsed",
            width=320,
        )


def _with_confidence(row: Row) -> list[str]:
    sure = {one.tag: one.confidence for one in row.predictions if one.confidence is not None}
    return [f"{tag} {percent(sure[tag])}" if tag in sure else tag for tag in row.tags]
