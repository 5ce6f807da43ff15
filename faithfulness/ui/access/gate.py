"""The middleware that every request passes."""

import re
from functools import cached_property

from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import HTTPConnection, Request
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose
from streamlit.web.server.starlette.starlette_websocket import is_host_allowed

from faithfulness.errors import UserError
from faithfulness.i18n import _, language
from faithfulness.ui.access.loopback import is_loopback, listens_beyond_loopback
from faithfulness.ui.access.page import page, preferred_language
from faithfulness.ui.access.settings import configured_sign_in, sign_in_needed
from faithfulness.ui.access.sign_in import SIGN_OUT, SignIn, app_path
from faithfulness.ui.access.tabs import while_signed_in

PUBLIC_PATHS = ("_stcore/health", "auth/login", SIGN_OUT, "oauth2callback")
PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")
FORM_BYTES = 8192
# No other site may frame the app, and no picture that slips into a page can call one.
RESPONSE_HEADERS = {
    "Content-Security-Policy": "frame-ancestors 'self'; img-src 'self' data: blob:",
    "Referrer-Policy": "same-origin",
}


def middleware() -> list[Middleware]:
    return [Middleware(Gate)]


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(RESPONSE_HEADERS)
            await send(message)

        if scope["type"] == "lifespan":
            await self._start(scope, receive, send)
            return
        connection = Request(scope) if scope["type"] == "http" else HTTPConnection(scope)
        language.set(preferred_language(connection.cookies, connection.headers))
        answer = self._answer(connection)
        if scope["type"] == "websocket" and answer is not self._app:
            answer = WebSocketClose()
        elif scope["type"] == "websocket" and (sign_in := configured_sign_in()):
            receive = while_signed_in(receive, lambda: sign_in.name(connection.cookies) is not None)
        await answer(scope, receive, send_with_headers)

    async def _start(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            if configured_sign_in() is None and listens_beyond_loopback():
                raise UserError(sign_in_needed())
        except UserError as error:
            await send({"type": "lifespan.startup.failed", "message": str(error)})
        else:
            await self._app(scope, receive, send)

    def _answer(self, connection: HTTPConnection) -> ASGIApp:
        sign_in = configured_sign_in()
        if sign_in is None and (self._exposed or _from_elsewhere(connection)):
            return page(403, _("Sign-in is not set up"), sign_in_needed())
        # Streamlit looks up this machine's public address when it meets a foreign Origin. Here it meets none.
        if _is_foreign(connection.headers, loopback_only=sign_in is None):
            remedy = _(
                "Open the app at its own address. A reverse proxy needs sign-in and the original Host."
            )
            return page(403, _("This request names another site"), remedy)
        return self._app if sign_in is None else self._behind(sign_in, connection)

    def _behind(self, sign_in: SignIn, connection: HTTPConnection) -> ASGIApp:
        if isinstance(connection, Request):
            if connection.method == "POST":  # Streamlit posts nothing: this is the sign-in form.
                return _form_app(sign_in)
            if connection.scope["path"] == app_path(SIGN_OUT):
                sign_in.sign_out(connection.cookies)
            if response := sign_in.intercept(connection):
                return response
            if connection.method in ("GET", "HEAD") and connection.scope["path"] in map(
                app_path, PUBLIC_PATHS
            ):
                return self._app
        return self._app if sign_in.name(connection.cookies) else _form_app(sign_in)

    @cached_property
    def _exposed(self) -> bool:
        """Asked again at the first request, because uvicorn on its own binds only after start-up."""
        return listens_beyond_loopback()


def _form_app(sign_in: SignIn) -> ASGIApp:
    routes = [Route("/{path:path}", sign_in.show), Route("/{path:path}", sign_in.submit, methods=["POST"])]
    return Starlette(routes=routes, max_body_size=FORM_BYTES)


def _from_elsewhere(connection: HTTPConnection) -> bool:
    local = connection.client is not None and is_loopback(connection.client.host)
    return not local or any(header in connection.headers for header in PROXY_HEADERS)


def _is_foreign(headers: Headers, *, loopback_only: bool) -> bool:
    """Without sign-in, a name other than loopback's is how a web page reaches this port by DNS rebinding."""
    host = headers.get("host", "")
    if headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
        return True
    if loopback_only:
        return not is_loopback(re.sub(r":\d+$", "", host).strip("[]"))
    return not is_host_allowed(host)
