"""The part of sign-in that runs inside the Streamlit script."""

import streamlit as st

from faithfulness.i18n import _
from faithfulness.ui.access.settings import configured_sign_in


def require_sign_in() -> str | None:
    """The person's name, or None where there is no sign-in. Stops a tab that has outlived its visit."""
    sign_in = configured_sign_in()
    if sign_in is None:
        return None
    name = sign_in.name(st.context.cookies)
    if name is None:
        st.info(_("You are signed out. Reload the page to sign in again."), icon=":material/lock:")
        st.stop()
    return name


def sign_out_button() -> None:
    if st.button(_("Sign out"), icon=":material/logout:", type="tertiary"):
        st.logout()  # Sends the browser to the sign-out address, which the gate watches for either sign-in.
