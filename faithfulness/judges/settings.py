"""Which judge, as a value, and which key may go to which address."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, Self, get_args
from urllib.parse import urlsplit

from faithfulness.domain import Endpoint
from faithfulness.errors import UserError
from faithfulness.i18n import _
from faithfulness.judges.providers import PROVIDERS

JudgeKind = Literal["local", "llm"]
KINDS: tuple[JudgeKind, ...] = get_args(JudgeKind)

TypedKeys = Mapping[str, str]
"""Keys that a person typed, by the address they typed them for. They are never stored."""


@dataclass(frozen=True, slots=True)
class JudgeSettings:
    kind: JudgeKind = "local"
    base_url: str = ""
    model: str = ""
    concurrency: int = 8
    price: tuple[float, float] | None = None
    """The user's own, in dollars for a million input and output tokens."""
    typed: TypedKeys = field(default_factory=dict, repr=False, compare=False)

    @classmethod
    def from_environment(cls) -> Self:
        base_url, model = _configured_address(), os.environ.get("FAITHFULNESS_MODEL", "").strip()
        known = {address(provider.base_url): provider.concurrency for provider in PROVIDERS}
        return cls("llm" if model else "local", base_url, model, known.get(base_url, 8))

    @property
    def asks_a_model(self) -> bool:
        """Whether feedback leaves the machine, at a price."""
        return self.kind != "local"

    @property
    def label(self) -> str:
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
    """The server's own key goes only to the address that it was configured with."""
    if key := typed.get(address(base_url)):
        return key
    return os.environ.get("OPENAI_API_KEY", "").strip() if address(base_url) == _configured_address() else ""


def _configured_address() -> str:
    return address(os.environ.get("OPENAI_BASE_URL") or PROVIDERS[0].base_url)


def _checked(base_url: str) -> str:
    try:
        parts = urlsplit(address(base_url))
    except ValueError:
        parts = None
    if not parts or parts.scheme not in ("http", "https") or not parts.hostname or "<" in base_url:
        raise UserError(_("That is not a server's address. Write it like https://api.example.com/v1."))
    if "@" in parts.netloc or parts.query:
        raise UserError(
            _("The address is saved, so it must hold no password or ?query. Give the key separately.")
        )
    return address(base_url)
