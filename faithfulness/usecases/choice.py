"""Which judge the team has chosen, and which key may go to which address."""

import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from urllib.parse import urlsplit

from faithfulness.domain import Endpoint
from faithfulness.errors import UserError
from faithfulness.i18n import _
from faithfulness.judges.providers import PROVIDERS
from faithfulness.store import Store, settings
from faithfulness.store.runs import JudgeName

TypedKeys = Mapping[str, str]
"""Keys that a person typed, by the address they typed them for. They are never stored."""


@dataclass(frozen=True, slots=True)
class Choice:
    judge: JudgeName
    base_url: str
    model: str
    concurrency: int
    price: tuple[float, float] | None = None
    """The user's own, in dollars for a million input and output tokens."""

    def endpoint(self, typed: TypedKeys) -> Endpoint:
        if not self.model:
            raise UserError(_("No model is named. Name one on the Settings page, or set FAITHFULNESS_MODEL."))
        return Endpoint(_checked(self.base_url), self.model, key_for(self.base_url, typed), self.concurrency)


def address(base_url: str) -> str:
    return base_url.strip().rstrip("/")


def key_for(base_url: str, typed: TypedKeys) -> str:
    """The server's own key goes only to the address that it was configured with."""
    if key := typed.get(address(base_url)):
        return key
    return os.environ.get("OPENAI_API_KEY", "").strip() if address(base_url) == _configured_address() else ""


def from_environment() -> Choice:
    base_url, model = _configured_address(), os.environ.get("FAITHFULNESS_MODEL", "").strip()
    known = {address(provider.base_url): provider.concurrency for provider in PROVIDERS}
    return Choice("llm" if model else "local", base_url, model, known.get(base_url, 8))


def load(store: Store) -> Choice:
    """For the pages, where what was saved on the Settings page wins."""
    with store.reading() as db:
        saved = settings.get(db, "choice")
    if saved is None:
        return from_environment()
    return Choice(**saved | {"price": saved["price"] and tuple(saved["price"])})


def for_script(store: Store, judge: JudgeName, model: str | None = None) -> Choice:
    """For the command line and Python, where the environment wins."""
    saved, given = load(store), from_environment()
    chosen = given if os.environ.get("OPENAI_BASE_URL") and given.base_url != saved.base_url else saved
    return replace(chosen, judge=judge, model=model or given.model or saved.model)


def save(store: Store, choice: Choice) -> None:
    if choice.judge == "llm":
        choice.endpoint({})
    with store.writing() as db:
        settings.put(db, "choice", asdict(replace(choice, base_url=_checked(choice.base_url))))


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


def test(choice: Choice, typed: TypedKeys) -> None:
    """Raises an error that names the cause, unless the model answers."""
    from faithfulness.judges.llm import check_connection

    check_connection(choice.endpoint(typed))
