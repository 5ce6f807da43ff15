"""Meeting an erasure request."""

from collections.abc import Sequence

import streamlit as st

from faithfulness.i18n import _, ngettext
from faithfulness.library import erasure
from faithfulness.library.erasure import Match
from faithfulness.store import feedback
from faithfulness.ui import session
from faithfulness.ui.widgets import actions, grids, links, show
from faithfulness.ui.widgets.actions import on
from faithfulness.workspace import Workspace

_WORDS, _NEXT_WORDS, _FOUND = "erasure words", "next erasure words", "erasure found"


def draw(workspace: Workspace) -> None:
    # A link names the feedback by its id, since a browser's history would keep the words.
    if id := links.number("erase"):
        st.session_state[_NEXT_WORDS] = " ".join(
            session.project().read(feedback.texts, [id]).get(id, "").split()
        )
        links.put("erase", None)
    if _NEXT_WORDS in st.session_state:
        st.session_state[_WORDS] = st.session_state.pop(_NEXT_WORDS)
        _forget()
    with st.container(border=True):
        st.header(_("Erasure request"), anchor=False)
        actions.fragment(_search)(workspace)


def _forget() -> None:
    st.session_state.pop(_FOUND, None)


def _search(workspace: Workspace) -> None:
    label = _(
        "Find a user's rows in every project, by words of the feedback or by any column, such as a user's id"
    )
    words = st.text_input(label, key=_WORDS, icon=":material/search:", autocomplete="off", on_change=_forget)
    if not words.strip():
        return
    # Kept, so that a ticked line stays the row that it showed, and a tick does not search again.
    version = words, [project.revision().erasures for project in workspace.projects()]
    if st.session_state.get(_FOUND, (None,))[0] != version:
        with st.spinner(_("Searching…")):
            st.session_state[_FOUND] = version, *erasure.find(workspace, words)
    _version, found, total = st.session_state[_FOUND]
    if not found:
        _nothing_found(workspace)
        return
    # One user's id may be the start of another's.
    whole = [match for match in found if match.whole]
    if whole and len(whole) < len(found):
        others = _("Also list the {count:,} that have more than these words", count=total - len(whole))
        if not st.toggle(others, key=f"erasure parts {hash(words)}"):
            found, total = whole, len(whole)
    summary = ngettext("{n} match. Tick it to delete it.", "{n} matches. Tick those to delete.", total)
    if total > len(found):
        summary += " " + _(
            "The first {count:,} are listed: search again after deleting them.", count=len(found)
        )
    show.text(summary, "quiet")
    cells = _columns(found, len(workspace.projects()) > 1)
    chosen = grids.pick(found, cells, f"erasure {version} {total}", _("Matches"), [380], wrap=False)
    if chosen:
        _confirm(workspace, chosen)


def _columns(found: Sequence[Match], several_projects: bool) -> dict[str, list[str]]:
    def place(match: Match) -> str:
        column = match.column or _("Feedback")
        return column if match.whole else _("part of {column}", column=column)

    rows = [match.holding for match in found]
    return {
        _("Feedback"): [row.feedback for row in rows],
        _("Found in"): list(map(place, found)),
        _("Row"): [" · ".join(filter(None, (row.id, *row.cells.values()))) for row in rows],
        _("Run"): [row.run or _("A check or a review") for row in rows],
        **({_("Project"): [match.project.name for match in found]} if several_projects else {}),
    }


def _nothing_found(workspace: Workspace) -> None:
    show.notice(_("No project holds these words in a feedback or a column."))
    if erasure.upgrade_copies(workspace):
        show.notice(
            _("The copy that was saved before an upgrade is not searched, and may hold them."), "warning"
        )
        st.button(_("Delete that copy"), on_click=on(erasure.delete_upgrade_copies, workspace))


def _confirm(workspace: Workspace, chosen: Sequence[Match]) -> None:
    losses = erasure.losses(workspace, chosen)
    show.table(
        [_("What will go"), _("Rows"), _("Feedback texts"), _("Reviews")],
        [
            (loss.project.name, f"{len(loss.rows):,}", f"{len(loss.feedback_ids):,}", f"{loss.reviews:,}")
            for loss in losses
            if loss.rows or loss.feedback_ids
        ],
        _("What will go"),
    )
    if kept := sum(loss.kept_for for loss in losses):
        message = ngettext(
            "{n} other row has the same text, and keeps it. Search for the text to delete that too.",
            "{n} other rows have the same text, and keep it. Search for the text to delete those too.",
            kept,
        )
        show.notice(message, "warning")
    also = _("A text takes with it every prompt and quotation of it. Nothing can be brought back.")
    if erasure.upgrade_copies(workspace):
        also += " " + _("The copy that was saved before an upgrade is deleted too.")
    show.text(also, "quiet")
    if st.button(_("Delete for good"), type="primary", icon=":material/delete_forever:"):
        with st.spinner(_("Deleting…"), show_time=True):
            on(_erase, workspace, chosen)()
        st.rerun()


def _erase(workspace: Workspace, chosen: Sequence[Match]) -> None:
    st.session_state[_NEXT_WORDS] = ""
    flagged = erasure.carry_out(workspace, chosen)
    actions.tell(_("Deleted for good. Backups and exports made earlier still hold it."))
    if flagged:
        message = ngettext(
            "{n} rule quoted it, and is out of use until it is reworded. The Tags page shows it.",
            "{n} rules quoted it, and are out of use until they are reworded. The Tags page shows them.",
            flagged,
        )
        actions.tell(message, "warning")
