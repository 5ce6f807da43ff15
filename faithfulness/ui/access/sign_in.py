"""What the two ways of signing in share."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import quote

import streamlit as st
from starlette.requests import Request
from starlette.responses import Response
from streamlit.url_util import make_url_path

from faithfulness import paths

SIGN_OUT = "auth/logout"


class Visit(NamedTuple):
    """One person, from signing in to signing out."""

    id: str
    name: str


class SignIn(ABC):
    def __init__(self) -> None:
        # Not in the database: restoring a backup must not bring a visit back.
        self._file = paths.database().with_name("signed-out.txt")
        self._ended = set(self._file.read_text().split()) if self._file.exists() else set()

    def name(self, cookies: Mapping[str, str]) -> str | None:
        """Who is signed in, if anyone is."""
        visit = self.visit(cookies)
        return visit.name if visit and visit.id not in self._ended else None

    def sign_out(self, cookies: Mapping[str, str]) -> None:
        """Deleting the cookie is not enough: open tabs keep theirs, and a copy could outlive a restart."""
        if (visit := self.visit(cookies)) and visit.id not in self._ended:
            self._ended.add(visit.id)
            self._file.parent.mkdir(parents=True, exist_ok=True)
            with self._file.open("a") as file:
                file.write(f"\n{visit.id}")

    @abstractmethod
    def visit(self, cookies: Mapping[str, str]) -> Visit | None:
        """The visit that these cookies prove."""

    @abstractmethod
    async def show(self, request: Request) -> Response:
        """The page for someone who is not signed in. Its form posts to the address that they asked for."""

    @abstractmethod
    async def submit(self, request: Request) -> Response:
        """The answer to that form."""

    def intercept(self, request: Request) -> Response | None:
        """A step of signing in or out that takes the place of the app's answer."""
        return None


def app_path(path: str) -> str:
    return make_url_path(st.get_option("server.baseUrlPath"), path)


def deep_link(request: Request) -> str:
    """The address that was asked for, with one leading slash: two would name another site."""
    path = "/" + quote(request.scope["path"]).lstrip("/")
    query = str(request.query_params)
    return f"{path}?{query}" if query else path
