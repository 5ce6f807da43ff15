"""Finding the words of some feedback in other text, however it was cut, spaced or escaped."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import groupby

_STRETCH = 24
"""The bytes that make a quotation: about five English words, or eight Chinese characters."""
_PROBE = _STRETCH // 2
_TELLING = 9
"""A feedback of fewer bytes tells nothing of its writer."""

_NOT_LETTERS = bytes(code for code in range(128) if not chr(code).isalnum())
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\[nrt]")
_CHARACTER = re.compile(f"{_ESCAPE.pattern}|.", re.DOTALL)
_IN_QUOTES = re.compile(r"""(?=["“「『‘']([^"“”「」『』‘’]{1,60})["”」』’'])""")


class Quotations:
    """Of some texts. Words that one of the `others` has too give nobody away, and are left alone."""

    def __init__(self, texts: Iterable[str], others: Iterable[str]) -> None:
        sources = set(map(_letters, texts))
        self._short = {source for source in sources if _TELLING <= len(source) < _STRETCH}
        self._stretches = {piece for source in sources for piece in _pieces(source, _STRETCH)}
        self._probes = {piece for source in sources for piece in _pieces(source, _PROBE)}
        for other in map(_letters, others):
            self._short.discard(other)
            if self._may_quote(other):
                self._stretches.difference_update(_pieces(other, _STRETCH))

    def cut(self, text: str, mark: str) -> str:
        """With the mark in place of each quotation. A short feedback counts only within quotation marks."""
        if self._short:
            for words in _IN_QUOTES.findall(text):
                if _letters(words) in self._short:
                    text = text.replace(words, mark)
        letters = _letters(text)
        if not self._may_quote(letters) or self._stretches.isdisjoint(_pieces(letters, _STRETCH)):
            return text
        characters = [match[0] for match in _CHARACTER.finditer(text)]
        places = [place for place, character in enumerate(characters) for _byte in _letters(character)]
        quoted: set[int] = set()
        for start, piece in enumerate(_pieces(b"".join(map(_letters, characters)), _STRETCH)):
            if piece in self._stretches:
                quoted.update(range(places[start], places[start + _STRETCH - 1] + 1))
        return "".join(
            mark if gone else "".join(characters[place] for place in run)
            for gone, run in groupby(range(len(characters)), quoted.__contains__)
        )

    def _may_quote(self, letters: bytes) -> bool:
        """A quick first look: any stretch covers one of these blocks."""
        return not self._probes.isdisjoint(_pieces(letters, _PROBE, step=_PROBE))


def _letters(text: str) -> bytes:
    plain = _ESCAPE.sub(lambda match: chr(int(match[1], 16)) if match[1] else "", text)
    return (
        unicodedata.normalize("NFKD", plain).casefold().encode(errors="ignore").translate(None, _NOT_LETTERS)
    )


def _pieces(letters: bytes, size: int, step: int = 1) -> Iterator[bytes]:
    return (letters[start : start + size] for start in range(0, len(letters) - size + 1, step))
