"""Whom each provider's ID token lets in. The browser tests cover the exchange that brings the token."""

import json

import pytest
from streamlit.web.server.starlette.starlette_app_utils import create_signed_value
from streamlit.web.server.starlette.starlette_server_config import USER_COOKIE_NAME

from faithfulness.ui.access.oidc import REQUIRED, OpenIdConnect

LISTED = "listed@example.com"
OURS, THEIRS = "https://directory.example/ours", "https://directory.example/theirs"
SECRET = "0123456789abcdef" * 2
ENTRA = {"iss": OURS, "tid": "ours", "preferred_username": "Listed@example.com"}
OKTA = {"iss": OURS, "idp": "00o1", "email": "alias@example.com", "preferred_username": LISTED}


def sign_in(**settings):
    auth = dict.fromkeys(REQUIRED, "given") | {"allowed_emails": [LISTED], "cookie_secret": SECRET}
    return OpenIdConnect(auth | settings)


def cookies(claims):
    value = create_signed_value(SECRET, USER_COOKIE_NAME, json.dumps({"iss": OURS, "nonce": "n"} | claims))
    return {USER_COOKIE_NAME: value.decode()}


@pytest.mark.parametrize(
    ("claims", "by_default", "with_a_trusted_issuer"),
    [
        ({"email": LISTED, "email_verified": True}, LISTED, LISTED),
        ({"email": LISTED, "email_verified": "false"}, None, None),
        ({"email": LISTED}, None, None),
        ({"name": LISTED, "email_verified": True}, None, None),
        (ENTRA, None, LISTED),
        (ENTRA | {"iss": THEIRS}, None, None),
        (ENTRA | {"idp": THEIRS}, None, None),
        (ENTRA | {"idp": THEIRS, "email": LISTED, "xms_edov": True}, LISTED, LISTED),
        (ENTRA | {"preferred_username": "other@example.com", "email": LISTED, "xms_edov": False}, None, None),
        (OKTA, None, LISTED),
        (OKTA | {"preferred_username": "other@example.com", "email": LISTED}, None, None),
    ],
)
def test_only_a_proved_address_gets_in(claims, by_default, with_a_trusted_issuer):
    assert sign_in().name(cookies(claims)) == by_default
    assert sign_in(trusted_issuer=OURS).name(cookies(claims)) == with_a_trusted_issuer


def test_signing_out_outlives_a_restart():
    visit = cookies({"email": LISTED, "email_verified": True})
    sign_in().sign_out(visit)
    assert sign_in().name(visit) is None
