"""Interface text in the reader's language, from the gettext catalogues in `locale/`."""

from contextvars import ContextVar
from functools import cache
from pathlib import Path

from faithfulness.text import Language

CATALOGUES = Path(__file__).parent / "locale"

language: ContextVar[Language] = ContextVar("language", default="en")


def _(message: str, /, **values: object) -> str:
    """Translate a literal message, then fill its `{placeholders}`."""
    return _catalogue(language.get()).get(message, message).format(**values)


def ngettext(singular: str, plural: str, n: int, /, **values: object) -> str:
    """Like `_`, for a message that holds the count `{n}`."""
    english = singular if n == 1 else plural
    return _catalogue(language.get()).get(singular, english).format(n=f"{n:,}", **values)


def percent(share: float) -> str:
    """Only all reads as 100%, and only none as 0%."""
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else share:.0%}"


@cache
def _catalogue(code: Language) -> dict[str, str]:
    if code == "en":
        return {}
    import polib

    entries = polib.pofile(str(CATALOGUES / f"{code}.po")).translated_entries()
    # Chinese has one plural form, so the first is the only one.
    return {entry.msgid: entry.msgstr or entry.msgstr_plural[0] for entry in entries}
