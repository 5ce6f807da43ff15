"""Sign-in with one shared password. The person's name is taken on trust."""

import secrets
import time
from collections.abc import Mapping

import streamlit as st
from itsdangerous import BadData, URLSafeTimedSerializer
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from faithfulness.errors import UserError
from faithfulness.i18n import _
from faithfulness.text import digest
from faithfulness.ui.access.attempts import WINDOW_SECONDS, Attempts
from faithfulness.ui.access.page import Field, page
from faithfulness.ui.access.sign_in import SIGN_OUT, SignIn, Visit, app_path, deep_link

COOKIE = "faithfulness_visit"
VISIT_SECONDS = 30 * 24 * 60 * 60
SHORTEST_PASSWORD = 12
LONGEST_NAME = 80


class Password(SignIn):
    def __init__(self, password: str) -> None:
        super().__init__()
        if len(password) < SHORTEST_PASSWORD:
            raise UserError(
                _("FAITHFULNESS_PASSWORD is too short. Use at least {n} characters.", n=SHORTEST_PASSWORD)
            )
        self._digest = digest(password)
        self._attempts = Attempts()
        # The salt ends every visit when the password changes. As the key it would let forged cookies
        # try passwords past the limit on attempts.
        self._signer = URLSafeTimedSerializer(st.get_option("server.cookieSecret"), salt=self._digest)

    def visit(self, cookies: Mapping[str, str]) -> Visit | None:
        try:
            return Visit(*self._signer.loads(cookies.get(COOKIE, ""), max_age=VISIT_SECONDS))
        except BadData:
            return None

    async def show(self, request: Request) -> Response:
        return _form(401)

    async def submit(self, request: Request) -> Response:
        form = await request.form(max_files=0)
        # Nothing is awaited from here on, so simultaneous attempts are counted one by one.
        name = " ".join(str(form.get("name", "")).split())
        address = request.client.host if request.client else ""
        if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
            return _form(400, name, _("Give your name, in at most {n} characters.", n=LONGEST_NAME))
        if not self._attempts.allows(address, time.monotonic()):
            refusal = _form(429, name, _("Too many wrong passwords. Wait a minute, then try again."))
            refusal.headers["Retry-After"] = str(WINDOW_SECONDS)
            return refusal
        if not secrets.compare_digest(digest(str(form.get("password", ""))), self._digest):
            self._attempts.record_failure(address, time.monotonic())
            return _form(401, name, _("That password is wrong. Ask whoever runs this app for it."))
        response = RedirectResponse(deep_link(request), 303)
        response.set_cookie(
            COOKIE,
            self._signer.dumps(Visit(secrets.token_urlsafe(), name)),
            max_age=VISIT_SECONDS,
            path=app_path("/"),
            secure=request.scope["scheme"] == "https",
            httponly=True,
        )
        return response

    def intercept(self, request: Request) -> Response | None:
        if request.scope["path"] != app_path(SIGN_OUT):
            return None
        response = RedirectResponse(app_path("/"), 303)
        response.delete_cookie(COOKIE, path=app_path("/"))
        return response


def _form(status: int, name: str = "", problem: str = "") -> Response:
    fields = [
        Field("name", _("Your name"), type="text", autocomplete="username", value=name),
        Field("password", _("Team password"), type="password", autocomplete="current-password"),
    ]
    lead = _("Your name goes on the reviews that you make.")
    return page(status, _("Sign in"), lead, problem=problem, fields=fields, button=_("Sign in"))
