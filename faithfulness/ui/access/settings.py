"""The way of signing in that the environment and Streamlit's secrets ask for."""

import os
from functools import cache
from typing import Any

import streamlit as st
from streamlit.errors import StreamlitSecretNotFoundError

from faithfulness.errors import UserError
from faithfulness.i18n import _
from faithfulness.ui.access.oidc import OpenIdConnect
from faithfulness.ui.access.password import Password
from faithfulness.ui.access.sign_in import SignIn

PASSWORD = "FAITHFULNESS_PASSWORD"


@cache
def configured_sign_in() -> SignIn | None:
    """Read once, so that a slip in editing the secrets cannot open a running app."""
    secrets = _secrets()
    password = secrets.get(PASSWORD, os.environ.get(PASSWORD))
    if password is not None and "auth" in secrets:
        raise UserError(_("Both FAITHFULNESS_PASSWORD and [auth] in secrets.toml are set. Remove one."))
    if "auth" in secrets:
        return OpenIdConnect(secrets["auth"])
    return None if password is None else Password(str(password))


def sign_in_needed() -> str:
    return _(
        "Other machines could reach this app, so it needs sign-in. Set FAITHFULNESS_PASSWORD, or set up "
        "OpenID Connect as docs/sharing.md describes. To use it alone, serve it on 127.0.0.1."
    )


def _secrets() -> dict[str, Any]:
    try:
        return st.secrets.to_dict()
    except StreamlitSecretNotFoundError as error:
        if error.error_id == "no-secrets-found":
            return {}
        raise UserError(_("Correct the secrets file. {error}", error=error)) from error
    except (OSError, UnicodeError) as error:
        raise UserError(_("The secrets file must be readable UTF-8 text. {error}", error=error)) from error
