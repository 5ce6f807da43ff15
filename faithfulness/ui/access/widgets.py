"""The part of sign-in that runs inside the Streamlit script."""

import streamlit as st
from markupsafe import Markup

from faithfulness.i18n import _, language
from faithfulness.ui.access.page import preferred_language
from faithfulness.ui.access.settings import configured_sign_in


def require_sign_in() -> str | None:
    """The person's name, or None where there is no sign-in. Empties a tab that has outlived its visit."""
    sign_in = configured_sign_in()
    if sign_in is None:
        return None
    name = sign_in.name(st.context.cookies)
    if name is None:
        st.session_state.clear()
        language.set(preferred_language(st.context.cookies, st.context.headers))
        st.title(_("You are signed out"))
        st.html(Markup('<a href="" style="color: inherit">{}</a>').format(_("Sign in")))
        st.html("<style>[data-testid=stSidebar] { display: none; }</style>")  # Streamlit keeps the last menu.
        st.stop()
    return name


def sign_out_button() -> None:
    if st.button(_("Sign out"), icon=":material/logout:", type="tertiary"):
        st.logout()  # Sends the browser to the sign-out address, which the gate watches for either sign-in.
