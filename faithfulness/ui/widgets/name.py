"""The name that goes on a person's reviews, where no sign-in gives one."""

import streamlit as st

from faithfulness.i18n import _
from faithfulness.review import reviewers
from faithfulness.ui import session
from faithfulness.ui.widgets import actions, show
from faithfulness.ui.widgets.actions import on

_LONGEST = 60
_ASKING = "whose reviews"


def field() -> None:
    st.session_state["name"] = session.named_reviewer()
    session.reviewer()  # A guest's name must be made before the cookies are written.
    st.text_input(
        _("Your name"),
        key="name",
        max_chars=_LONGEST,
        placeholder=_("Goes on your reviews"),
        on_change=on(_take, "name"),
    )


def form() -> None:
    with st.form("who"):
        st.write(_("Your name goes on each review, so that a team can tell whose is whose."))
        st.text_input(_("Who is reviewing?"), key="given name", max_chars=_LONGEST, required=True)
        st.form_submit_button(_("Start reviewing"), type="primary", on_click=on(_take, "given name"))


def ask_whose() -> None:
    """Another name may be the same person's, or a colleague's at the same browser. Only they know which."""

    def choices() -> None:
        old, new = session.reviewer(), st.session_state["new name"]
        show.text(_("Are the reviews by {old} yours, {new}?", old=old, new=new))
        with st.container(horizontal=True):
            same = st.button(_("Yes, move them to my new name"), type="primary")
            if same or st.button(_("No, I am someone else")):
                _become(new, same_person=same)
                actions.close_dialog()

    actions.dialog(_ASKING, _("Your name"), choices)


def _take(key: str) -> None:
    old, new = session.named_reviewer(), st.session_state[key].strip()
    if old and new and new != old and reviewers.has_reviews(session.workspace(), old):
        st.session_state["new name"] = new
        actions.open_dialog(_ASKING)
    elif new != old:
        _become(new, same_person=not old)


def _become(name: str, same_person: bool) -> None:
    reviewers.hand_over(session.workspace(), session.reviewer(), name if same_person else None)
    session.remember("reviewer", name)
