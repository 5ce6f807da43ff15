"""Taking a file or pasted cells, and letting the user correct how they were read."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

import streamlit as st

from faithfulness.errors import UserError
from faithfulness.files.rows import PASTED, Outline, RowFile, UnclearColumns, read_rows
from faithfulness.i18n import _
from faithfulness.project import Project
from faithfulness.store import tags
from faithfulness.text import shorten
from faithfulness.ui import session
from faithfulness.ui.widgets import inputs, show


class Upload(NamedTuple):
    identity: str
    name: str
    data: bytes

    @property
    def title(self) -> str:
        return _("Pasted rows") if self.name == PASTED else PurePath(self.name).stem


class _Options(NamedTuple):
    """What the user has chosen, as `read_rows` takes it."""

    sheet: str | None = None
    header_line: int | None = None
    feedback: Sequence[str] | None = None
    tags: Sequence[str] | None = None
    id: str | None = None
    reviews: Sequence[str] = ()


def given() -> Upload | None:
    """The file or the pasted cells, whichever tab is open. Keys keep both through a change of language."""
    project = session.project_key()  # Or the browser would go on showing what was given to another.
    labels = [_("Upload a file"), _("Paste cells")]
    pasting = st.session_state.get("pasting", False)
    file_tab, paste_tab = st.tabs(labels, default=labels[pasting], key=f"source {labels}", on_change="rerun")
    st.session_state["pasting"] = bool(paste_tab.open)
    label = _("A file with a column of feedback and a column of predicted tags")
    file = file_tab.file_uploader(label, type=inputs.FILE_TYPES, key=f"rows file {project}")
    with paste_tab, st.form("paste", border=False):
        label = _("Cells copied from a spreadsheet: the feedback and its tags")
        pasted = st.text_area(label, height=140, key=f"pasted rows {project}")
        st.form_submit_button(_("Read the cells"))
    if paste_tab.open:
        return Upload(str(hash(pasted)), PASTED, pasted.encode()) if pasted.strip() else None
    return Upload(file.file_id, file.name, file.getvalue()) if file else None


def understood(project: Project, upload: Upload) -> RowFile | None:
    """The rows as the user's choice of columns reads them, or None after saying what is wrong."""
    chosen: _Options = st.session_state.get(f"columns {upload.identity}", _Options())
    read, shown = _read(project, upload, chosen), chosen
    with show.slot("refusal"):
        if isinstance(read, UserError):
            show.notice(str(read), "warning" if isinstance(read, UnclearColumns) else "error")
    if isinstance(read, RowFile):
        columns = read.columns
        shown = chosen._replace(feedback=columns.feedback, tags=columns.tags, id=columns.id or "")
    if isinstance(read, RowFile | UnclearColumns) and read.outline != Outline():
        st.session_state[f"outline {upload.identity}"] = read.outline
    if outline := st.session_state.get(f"outline {upload.identity}"):
        _choose(
            upload.identity,
            chosen,
            shown,
            outline,
            read.columns.by_people if isinstance(read, RowFile) else (),
        )
    return read if isinstance(read, RowFile) else None


def reading() -> object:
    """Changes whenever `understood` gives other rows."""
    return st.session_state["read for"]


def forget() -> None:
    for key in ("read", "read for"):
        st.session_state.pop(key, None)


def _read(project: Project, upload: Upload, options: _Options) -> RowFile | UserError:
    """Kept, since every click runs the page again and a large file takes seconds."""
    if [] in (options.feedback, options.tags):  # Recognising them again would undo what the user just did.
        return UnclearColumns(_("Choose the columns of the feedback and of its tags."), Outline())
    known = project.read(tags.ids_by_key).keys()
    key = (upload.identity, options, set(known), session.language())
    if st.session_state.get("read for") != key:
        try:
            with st.spinner(_("Reading the file…")):
                st.session_state["read"] = read_rows(
                    upload.data, upload.name, **options._asdict(), known=known
                )
        except UserError as error:
            st.session_state["read"] = error
        st.session_state["read for"] = key
    read: RowFile | UserError = st.session_state["read"]
    return read


def _choose(
    identity: str, chosen: _Options, shown: _Options, outline: Outline, by_people: Sequence[str]
) -> None:
    keys = {field: f"{field} {identity} {session.language()}" for field in _Options._fields}

    def changed(field: str) -> None:
        value = st.session_state[keys[field]]
        # Another sheet or header has other columns, so what was said of these no longer holds.
        kept = {"sheet": _Options(), "header_line": _Options(chosen.sheet)}.get(field, shown)
        st.session_state[f"columns {identity}"] = kept._replace(**{field: value})

    def several(
        field: str, label: str, options: Sequence[str], placeholder: str, help: str | None = None
    ) -> None:
        st.session_state[keys[field]] = [name for name in getattr(shown, field) or () if name in options]
        st.multiselect(
            label,
            options,
            key=keys[field],
            on_change=changed,
            args=(field,),
            placeholder=placeholder,
            help=help,
        )

    def one(field: str, label: str, options: dict[str, str] | dict[int, str], value: object) -> None:
        st.session_state[keys[field]] = value if value in options else None
        names: dict[object, str] = dict(options.items())
        st.selectbox(label, names, None, names.__getitem__, key=keys[field], on_change=changed, args=(field,))

    columns, taken = outline.columns, (*(shown.feedback or ()), *(shown.tags or ()))
    with st.container(horizontal=True):
        several("feedback", _("Feedback columns"), columns, _("Choose"))
        several("tags", _("Tag columns"), columns, _("Choose"))
        one("id", _("Id column"), {"": _("Row numbers")} | {name: name for name in columns}, shown.id or "")
    with st.container(horizontal=True):
        if len(outline.sheets) > 1:
            one("sheet", _("Sheet"), {name: name for name in outline.sheets}, outline.sheet)
        if outline.top:
            lines = {number: f"{number}: {shorten(cells, 70)}" for number, cells in outline.top}
            one("header_line", _("Line of the column names"), lines | {0: _("None")}, outline.header_line)
        several(
            "reviews",
            _("People's labels"),
            list(dict.fromkeys([*by_people, *(c for c in columns if c not in taken)])),
            _("None"),
            _("Each filled cell becomes a complete review: the feedback has these tags and no others."),
        )
