"""Which judge, as a value, and which key may go to which address."""

import math
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, Self, get_args
from urllib.parse import urlsplit

from faithfulness.domain import Endpoint
from faithfulness.errors import UserError
from faithfulness.i18n import _
from faithfulness.judges.providers import PROVIDERS, Price

JudgeKind = Literal["local", "llm", "cascade"]
KINDS: tuple[JudgeKind, ...] = get_args(JudgeKind)

TypedKeys = Mapping[str, str]
"""Keys that a person typed, by the address they typed them for. They are never stored."""


@dataclass(frozen=True, slots=True)
class JudgeSettings:
    kind: JudgeKind = "local"
    base_url: str = ""
    model: str = ""
    concurrency: int = 8
    price: Price | None = None
    """The user's own."""
    typed: TypedKeys = field(default_factory=dict, repr=False, compare=False)

    @classmethod
    def from_environment(cls) -> Self:
        base_url, model = _configured_address(), os.environ.get("FAITHFULNESS_MODEL", "").strip()
        known = {address(provider.base_url): provider.concurrency for provider in PROVIDERS}
        return cls("llm" if model else "local", base_url, model, known.get(base_url, 8), _configured_price())

    @property
    def asks_a_model(self) -> bool:
        """Whether feedback leaves the machine, at a price."""
        return self.kind != "local"

    @property
    def asks_selectively(self) -> bool:
        """Whether only the rows that the local judge doubts are sent."""
        return self.kind == "cascade"

    @property
    def label(self) -> str:
        if self.asks_selectively:
            return _("Local judge, and {model} on doubtful rows", model=self.model)
        return self.model if self.asks_a_model else _("Local judge")

    @property
    def api_key(self) -> str:
        return key_for(self.base_url, self.typed)

    @property
    def endpoint(self) -> Endpoint:
        if not self.model:
            raise UserError(_("No model is named. Name one on the Settings page, or set FAITHFULNESS_MODEL."))
        return Endpoint(_checked(self.base_url), self.model, self.api_key, self.concurrency)

    def checked(self) -> Self:
        """Refuses settings that could not judge."""
        return replace(self, base_url=self.endpoint.base_url) if self.asks_a_model else self


def address(base_url: str) -> str:
    return base_url.strip().rstrip("/")


def key_for(base_url: str, typed: TypedKeys) -> str:
    """A typed key goes only to the server that it was typed for, and the app's own only to its address."""
    on_that_server = (key for its, key in typed.items() if key and _server(its) == _server(base_url))
    if key := typed.get(address(base_url)) or next(on_that_server, ""):
        return key
    return os.environ.get("OPENAI_API_KEY", "").strip() if address(base_url) == _configured_address() else ""


def _configured_address() -> str:
    return address(os.environ.get("OPENAI_BASE_URL") or PROVIDERS[0].base_url)


def _configured_price() -> Price | None:
    if not (given := os.environ.get("FAITHFULNESS_PRICE", "").strip()):
        return None
    try:
        sent, received = map(float, given.split(","))
    except ValueError:
        sent = received = math.nan
    if 0 <= sent < math.inf and 0 <= received < math.inf:
        return sent, received
    raise UserError(
        _("Write FAITHFULNESS_PRICE as the dollars for a million tokens in and out, such as 0.4,1.6.")
    )


def _server(base_url: str) -> list[str]:
    """The scheme, host and port."""
    return address(base_url).split("/")[:3]


def _checked(base_url: str) -> str:
    try:
        parts = urlsplit(address(base_url))
    except ValueError:
        parts = None
    if not parts or parts.scheme not in ("http", "https") or not parts.hostname or "<" in base_url:
        raise UserError(_("That is not a server's address. Write it like https://api.example.com/v1."))
    if "@" in parts.netloc or not re.fullmatch(r"(api-version=[\w.-]+)?", parts.query):
        raise UserError(
            _(
                "The address is saved, so it may hold no password, and no query but ?api-version=. "
                "Give the key separately."
            )
        )
    return address(base_url)
