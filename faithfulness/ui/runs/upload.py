"""Taking a file or pasted cells, and letting the user correct what was understood."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

import streamlit as st

from faithfulness.domain import Row
from faithfulness.errors import UserError
from faithfulness.files.rows import PASTED, RowFile, UnclearColumns, read_rows
from faithfulness.i18n import _
from faithfulness.project import Project
from faithfulness.runs.status import row_counts
from faithfulness.store import tags
from faithfulness.text import shorten
from faithfulness.ui.widgets import inputs, show

_PREVIEWED = 4


class Source(NamedTuple):
    identity: str
    name: str
    data: bytes

    @property
    def title(self) -> str:
        return _("Pasted rows") if self.name == PASTED else PurePath(self.name).stem


class _Options(NamedTuple):
    sheet: str | None = None
    feedback: str | None = None
    tags: Sequence[str] = ()
    id: str | None = None


def source() -> Source | None:
    """The file or the pasted cells, whichever tab is open."""
    file_tab, paste_tab = st.tabs([_("Upload a file"), _("Paste cells")], on_change="rerun")
    file = file_tab.file_uploader(
        _("A file with a column of feedback and a column of predicted tags"), type=inputs.FILE_TYPES
    )
    with paste_tab, st.form("paste", border=False):
        pasted = st.text_area(_("Cells copied from a spreadsheet: the feedback and its tags"), height=140)
        st.form_submit_button(_("Read the cells"))
    if paste_tab.open:
        return Source(str(hash(pasted)), PASTED, pasted.encode()) if pasted.strip() else None
    return Source(file.file_id, file.name, file.getvalue()) if file else None


def understood(project: Project, given: Source) -> RowFile | None:
    """The rows as the user's choice of columns reads them, or None after saying what is wrong."""
    options: _Options = st.session_state.get(f"columns {given.identity}", _Options())
    read = _read(project, given, options)
    if isinstance(read, UserError):
        show.notice(str(read), "warning" if isinstance(read, UnclearColumns) else "error")
    if isinstance(read, RowFile):
        options = _Options(read.sheet, read.columns.feedback, read.columns.tags, read.columns.id or "")
    if isinstance(read, RowFile | UnclearColumns):
        st.session_state[f"layout {given.identity}"] = read.header, read.sheets
    if layout := st.session_state.get(f"layout {given.identity}"):
        _choose_columns(given.identity, options, *layout)
    return read if isinstance(read, RowFile) else None


def preview(rows: Sequence[Row]) -> None:
    no_feedback = sum(not row.feedback for row in rows)
    no_tags = sum(bool(row.feedback) and not row.tags for row in rows)
    others = list(rows[0].columns)[:3]
    with st.container(gap="xxsmall"):
        show.line(show.strong(row_counts(len(rows), no_feedback, no_tags)))
        show.table(
            ["id", _("Feedback"), _("Tags"), *(shorten(name, 30) for name in others)],
            [
                (
                    row.id,
                    shorten(row.feedback, 120),
                    show.pills(row.tags),
                    *(shorten(row.columns[name], 30) for name in others),
                )
                for row in rows[:_PREVIEWED]
            ],
            _("The first rows"),
        )


def _read(project: Project, given: Source, options: _Options) -> RowFile | UserError:
    """Kept, since every click runs the page again and a large file takes seconds."""
    key = (given.identity, options)
    if st.session_state.get("read for") != key:
        try:
            with st.spinner(_("Reading the file…")):
                st.session_state["read"] = read_rows(
                    given.data, given.name, **options._asdict(), known=project.read(tags.ids_by_key)
                )
        except UserError as error:
            st.session_state["read"] = error
        st.session_state["read for"] = key
    read: RowFile | UserError = st.session_state["read"]
    return read


def forget() -> None:
    for key in ("read", "read for"):
        st.session_state.pop(key, None)


def _choose_columns(identity: str, options: _Options, header: Sequence[str], sheets: Sequence[str]) -> None:
    keys = {field: f"{field} {identity}" for field in _Options._fields}

    def changed(field: str) -> None:
        value = st.session_state[keys[field]]
        chosen = _Options(sheet=value) if field == "sheet" else options._replace(**{field: value})
        st.session_state[f"columns {identity}"] = chosen

    st.session_state.update({keys[field]: value for field, value in options._asdict().items()})
    st.session_state[keys["tags"]], st.session_state[keys["id"]] = list(options.tags), options.id or ""
    with st.container(horizontal=True):
        if len(sheets) > 1:
            st.selectbox(_("Sheet"), sheets, None, key=keys["sheet"], on_change=changed, args=("sheet",))
        st.selectbox(
            _("Feedback column"),
            header,
            None,
            key=keys["feedback"],
            on_change=changed,
            args=("feedback",),
            placeholder=_("Choose"),
        )
        st.multiselect(
            _("Tag columns"),
            header,
            key=keys["tags"],
            on_change=changed,
            args=("tags",),
            placeholder=_("Choose"),
        )
        numbered = _("Row numbers")
        st.selectbox(
            _("Id column"),
            ["", *header],
            format_func=lambda name: name or numbered,
            key=keys["id"],
            on_change=changed,
            args=("id",),
        )
