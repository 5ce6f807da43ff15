"""Sign-in through Streamlit's OpenID Connect login, for the people on a list.

`st.user` exists only inside a script, which is too late for uploads and downloads. So this reads the cookie
behind it, with Streamlit's own functions.
"""

import json
from collections.abc import Mapping
from typing import Any

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from streamlit import auth_util
from streamlit.user_info import generate_login_redirect_url
from streamlit.web.server.starlette.starlette_app_utils import decode_signed_value
from streamlit.web.server.starlette.starlette_server_config import USER_COOKIE_NAME

from faithfulness.errors import UserError
from faithfulness.i18n import _
from faithfulness.ui.access.page import page
from faithfulness.ui.access.sign_in import SignIn, Visit, app_path, deep_link

REQUIRED = (
    "allowed_emails",
    "client_id",
    "client_secret",
    "cookie_secret",
    "redirect_uri",
    "server_metadata_url",
)
SHORTEST_COOKIE_SECRET = 32
DEEP_LINK_COOKIE = "faithfulness_deep_link"
DEEP_LINK_SECONDS = 600


class OpenIdConnect(SignIn):
    def __init__(self, auth: Mapping[str, Any]) -> None:
        super().__init__()
        if missing := [key for key in REQUIRED if not auth.get(key)]:
            raise UserError(_("The [auth] section of secrets.toml needs {keys}.", keys=", ".join(missing)))
        if not isinstance(auth["allowed_emails"], list):
            raise UserError(_('Write allowed_emails in secrets.toml as a list: ["name@example.com"].'))
        if len(str(auth["cookie_secret"])) < SHORTEST_COOKIE_SECRET:
            raise UserError(
                _("cookie_secret is too short. Use at least {n} random characters.", n=SHORTEST_COOKIE_SECRET)
            )
        self._allowed = {str(email).strip().lower() for email in auth["allowed_emails"]}
        self._trusted_issuer = auth.get("trusted_issuer")
        self._cookie_secret = str(auth["cookie_secret"])

    def visit(self, cookies: Mapping[str, str]) -> Visit | None:
        claims = self._claims(cookies)
        email = next((each for each in self._proved(claims) if each in self._allowed), None)
        if email is None:
            return None
        # Reviewers are told apart by this text, and two people can share a name.
        return Visit(claims["nonce"], f"{claims['name']} ({email})" if claims.get("name") else email)

    async def show(self, request: Request) -> Response:
        claims = self._claims(request.cookies)
        if claims and not self.visit(request.cookies):
            return page(403, _("Sign in"), problem=self._objection(claims), button=_("Use another account"))
        return page(401, _("Sign in"), _("Use your organisation's account."), button=_("Sign in"))

    async def submit(self, request: Request) -> Response:
        response = RedirectResponse(generate_login_redirect_url("default"), 303)
        response.set_cookie(DEEP_LINK_COOKIE, deep_link(request), max_age=DEEP_LINK_SECONDS, httponly=True)
        return response

    def intercept(self, request: Request) -> Response | None:
        """Streamlit's login always ends on the home page. Go on from there to the page that was asked for."""
        link = request.cookies.get(DEEP_LINK_COOKIE)
        if not (link and request.scope["path"] == app_path("/") and self.name(request.cookies)):
            return None
        response = RedirectResponse(f"{auth_util.get_origin_from_redirect_uri()}/{link.lstrip('/')}", 303)
        response.delete_cookie(DEEP_LINK_COOKIE)
        return response

    def _claims(self, cookies: Mapping[str, str]) -> dict[str, Any]:
        def verified(name: str) -> bytes | None:
            return decode_signed_value(self._cookie_secret, name, cookies.get(name, ""))

        claims: dict[str, Any] = json.loads(
            auth_util.get_cookie_with_chunks(verified, USER_COOKIE_NAME) or "{}"
        )
        # Another app may sign its cookies with the same secret.
        return claims if claims.get("origin") == auth_util.get_origin_from_redirect_uri() else {}

    def _proved(self, claims: Mapping[str, Any]) -> list[str]:
        """The addresses that this person could not have simply typed into their profile."""
        proved = []
        # The second claim is Entra ID's: the owner of the address's domain has been verified.
        if any(claims.get(claim) in (True, "true") for claim in ("email_verified", "xms_edov")):
            proved.append(claims.get("email"))
        if claims and claims["iss"] == self._trusted_issuer and not _is_entra_guest(claims):
            proved.append(claims.get("preferred_username"))
        return [address.lower() for address in proved if address]

    def _objection(self, claims: Mapping[str, Any]) -> str:
        if proved := self._proved(claims):
            return _("{email} is not on this app's list. Ask whoever runs it to add you.", email=proved[0])
        if "email_verified" in claims or claims["iss"] == self._trusted_issuer:
            return _("This account has no verified e-mail address. Verify it with your provider first.")
        return _(
            "Your provider sent no verified e-mail address. If it is your organisation's own directory, such as "
            'Entra ID or Okta, ask whoever runs this app to add trusted_issuer = "{issuer}" under [auth].',
            issuer=claims["iss"],
        )


def _is_entra_guest(claims: Mapping[str, Any]) -> bool:
    """A guest's sign-in name was given by another directory."""
    return "tid" in claims and claims.get("idp", claims["iss"]) != claims["iss"]
