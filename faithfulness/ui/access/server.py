"""Starts Streamlit as `streamlit run app.py` would, after refusing what cannot work."""

import atexit
import os
import signal
import socket
import sys
import threading
import webbrowser
from contextlib import suppress

from streamlit import config
from streamlit.web import bootstrap
from streamlit.web.server import server_util

from faithfulness.errors import UserError
from faithfulness.i18n import _
from faithfulness.paths import APP
from faithfulness.ui.access.loopback import is_loopback
from faithfulness.ui.access.settings import configured_sign_in, sign_in_needed


class Server:
    """A host or port of None is left to Streamlit's settings."""

    def __init__(self, host: str | None, port: int | None) -> None:
        self._script = str(APP / "app.py")
        self._flags = {"server.address": host, "server.port": port, "logger.hideWelcomeMessage": True}
        config._main_script_path = self._script  # Streamlit looks beside it for config.toml and secrets.toml.
        bootstrap.load_config_options(self._flags)
        address: str = config.get_option("server.address")
        if configured_sign_in() is None and not is_loopback(address):
            raise UserError(sign_in_needed())
        _check_free(address, config.get_option("server.port"))
        shown = server_util.get_display_address(address)
        self.url = server_util.get_url(f"[{shown}]" if ":" in shown else shown)

    def open_browser_soon(self) -> None:
        # Without a desktop, webbrowser would start a text browser over the terminal.
        if sys.platform in ("darwin", "win32") or os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY"):
            # The port is bound first of all, and holds the browser's request until the app is up.
            opener = threading.Timer(0.5, webbrowser.open, [self.url])
            opener.daemon = True
            opener.start()

    def run(self) -> None:
        # uvicorn shuts down on either signal, then raises it again.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        # Tearing down the interpreter aborts if a background thread is inside the encoder, so the process
        # leaves just before: exit handlers run last to first.
        atexit.register(os._exit, 0)
        try:
            with suppress(KeyboardInterrupt):
                bootstrap.run_asgi_app(self._script, "app:app", [], self._flags)
        except BaseException:
            atexit.unregister(os._exit)  # A failure keeps its exit code.
            raise


def _check_free(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise UserError(_("{cause}. Choose another --port or --host.", cause=error.strerror)) from error
