"""The real app in a process of its own, and a real browser, for tests and benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import Self

from playwright.sync_api import Browser, sync_playwright

FAITHFULNESS = str(Path(sysconfig.get_path("scripts")) / "faithfulness")
SERVE = (FAITHFULNESS, "serve", "--no-browser", "--port={port}")
PATIENCE_SECONDS = 90

# A developer's own settings must not reach the app under test.
_PERSONAL = ("FAITHFULNESS_MODEL", "FAITHFULNESS_PASSWORD", "OPENAI_", "STREAMLIT_")


class App:
    """Serves `db` on a free loopback port, for the length of a `with` block.

    It runs in the database's folder and reads secrets from `secrets.toml` there.
    None in `env` unsets a variable.
    """

    def __init__(self, db: Path, env: dict | None = None, *, command: Sequence[str] = SERVE) -> None:
        self.db = db
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.env = {
            **{name: value for name, value in os.environ.items() if not name.startswith(_PERSONAL)},
            "FAITHFULNESS_DB": str(db),
            "STREAMLIT_SECRETS_FILES": str(db.parent / "secrets.toml"),
            **(env or {}),
        }
        self._command = [part.replace("{port}", str(self.port)) for part in command]
        self._log = db.parent / f"app-{self.port}.log"

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_exception: object) -> None:
        self.kill()
        print(self.log, end="", file=sys.stderr)  # pytest shows it beside a failure.

    @property
    def log(self) -> str:
        """All that the app has printed, across restarts."""
        return self._log.read_text(encoding="utf-8", errors="replace")

    def launch(self) -> subprocess.Popen:
        """Start without waiting for an answer."""
        self.db.parent.mkdir(parents=True, exist_ok=True)
        env = {name: str(value) for name, value in self.env.items() if value is not None}
        with self._log.open("ab") as log:
            self.process = subprocess.Popen(
                self._command, cwd=self.db.parent, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        return self.process

    def start(self) -> None:
        self.launch()
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError):
                probe = HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)
                probe.request("GET", "/_stcore/health", headers={"Connection": "close"})
                probe.getresponse().close()
                return
            time.sleep(0.05)
        self.kill()
        raise RuntimeError(f"The app did not start:\n{self.log}")

    def stop(self) -> int:
        """End it with SIGTERM, and return its exit code."""
        self.process.terminate()
        return self.process.wait(PATIENCE_SECONDS)

    def kill(self) -> None:
        """End it as `kill -9` does."""
        self.process.kill()
        self.process.wait()

    def restart(self) -> None:
        """Stop it if it is running, and start it at the same address."""
        self.stop()
        self.start()


@contextmanager
def chromium() -> Iterator[Browser]:
    """The Chromium on PATH, or else the one from `playwright install chromium`."""
    found = shutil.which("chromium") or shutil.which("chromium-browser")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=found, args=["--disable-background-networking"])
        try:
            yield browser
        finally:
            browser.close()


def free_port() -> int:
    """A closed connection lingers on it, so the system gives it to no other test before the app binds it."""
    with socket.create_server(("127.0.0.1", 0)) as probe, socket.create_connection(probe.getsockname()):
        probe.accept()[0].close()
        return probe.getsockname()[1]
