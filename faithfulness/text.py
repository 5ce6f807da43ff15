"""When two texts count as the same, and what language one is in."""

import hashlib
import re
import unicodedata
from typing import Literal

Language = Literal["en", "zh"]

NEAR_DUPLICATE = 0.6
"""The share of their wording that near-duplicates have in common."""

_HAN = re.compile(r"[\u3400-\u9fff]")
_LATIN_WORD = re.compile(r"[A-Za-z]+")
_NOT_WORD = re.compile(r"[\W_]+")


def fold(text: str) -> str:
    """Feedback is the same feedback when this is equal."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def tag_key(name: str) -> str:
    """Tags are the same tag when this is equal."""
    return fold(name).replace(" ", "")


def digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=16).digest()


def language_of(text: str) -> Language:
    """Chinese feedback often holds English product words, and the reverse, so the larger share decides."""
    return "zh" if len(_HAN.findall(text)) > len(_LATIN_WORD.findall(text)) else "en"


def shingles(text: str) -> frozenset[str]:
    """The overlapping pieces by which wording is compared. A Chinese character says more than a letter."""
    letters = _NOT_WORD.sub("", fold(text)) or fold(text)
    size = 2 if language_of(text) == "zh" else 3
    return frozenset(letters[i : i + size] for i in range(max(1, len(letters) - size + 1)))


def near_duplicates(first: frozenset[str], second: frozenset[str]) -> bool:
    """Whether two texts, given as their `shingles`, differ by no more than a few words."""
    shared = len(first & second)
    return shared >= NEAR_DUPLICATE * (len(first) + len(second) - shared)


def shorten(text: str, length: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= length else line[: length - 1] + "…"


def on_one_line(json_text: str) -> str:
    """Escape the line breaks that JSON allows inside a string, since many readers end a line there."""
    return json_text.replace("\x85", r"\u0085").replace("\u2028", r"\u2028").replace("\u2029", r"\u2029")
