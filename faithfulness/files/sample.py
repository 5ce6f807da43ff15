"""Some of a table's rows, to see what each column holds. A field inside a column is a column too."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple, TypeVar

from faithfulness import limits
from faithfulness.errors import UserError
from faithfulness.files.answers import AnswerReader, flag_name
from faithfulness.files.cells import Json, flag
from faithfulness.files.prose import key, score
from faithfulness.files.structure import Keys, leaves, opened, pick
from faithfulness.files.table import Table

_Item = TypeVar("_Item")

_OPENINGS = ("{", "[", "```", "<think>")
_ROWS = 200
_ROWS_FOR_EVIDENCE = 60


class Source(NamedTuple):
    """Where a column's value lies in a line."""

    position: int
    keys: Keys = ()

    def value(self, cells: Sequence[str]) -> Json:
        return pick(cells[self.position], self.keys) if self.keys else cells[self.position]


class ColumnContents(NamedTuple):
    """What reading a column as tags gave. The shares are of its filled cells."""

    tags: frozenset[str]
    readable: float
    listed: float
    structured: bool


class Sample:
    def __init__(self, table: Table, known: Collection[str]) -> None:
        self.known = known
        self.lines = [cells for _number, cells in _spread(table.lines, _ROWS)]
        self.sources: dict[str, Source] = {}
        """By name, as "outputs" and "outputs.tags"."""
        self.containers: set[str] = set()
        """The columns that hold fields."""
        for position, name in enumerate(table.header):
            self.sources[name] = Source(position)
            for keys in self._fields(position)[: limits.COLUMNS - len(self.sources)]:
                self.sources.setdefault(".".join((name, *keys)), Source(position, keys))
                self.containers.add(".".join((name, *keys[:-1])))
        self.values = cache(self._values)
        self.evidence = cache(self._evidence)

    def readable(self, value_in: Callable[[Sequence[str]], Json]) -> list[Json]:
        """What `value_in` finds in each line, but for those that it refuses."""
        values = []
        for cells in self.lines:
            with suppress(UserError):
                values.append(value_in(cells))
        return values

    def holds_flags(self, name: str) -> bool:
        return self._holds(
            name,
            lambda value: flag(value) is not None or (isinstance(value, str) and score(value) is not None),
        )

    def holds_ticks(self, name: str) -> bool:
        """Flags without scores."""
        return self._holds(name, lambda value: flag(value) is not None)

    def holds_fractions(self, name: str) -> bool:
        scores = [
            score(leaf)
            for value in self.values(name)
            for _keys, leaf in leaves(opened(value))
            if isinstance(leaf, str)
        ]
        return any(number and number < 1 for number in scores) and all(
            n is not None and n <= 1 for n in scores
        )

    def _holds(self, name: str, fits: Callable[[Json], bool]) -> bool:
        """A stray #N/A must not lose a listed tag's whole column."""
        strays = sum(not fits(value) for value in self.values(name))
        listed = key(flag_name(name, self.known)) in self.known
        return not strays or (listed and 2 * strays < len(self.values(name)))

    def _values(self, name: str) -> list[Json]:
        """Those that are filled."""
        return [value for value in self.readable(self.sources[name].value) if value not in (None, "")]

    def _evidence(self, name: str) -> ColumnContents:
        values = _spread(self.values(name), _ROWS_FOR_EVIDENCE)
        reader = AnswerReader(self.known, values)
        answers: list[set[str]] = []
        for value in values:
            with suppress(UserError):
                answers.append({key(one.tag) for one in reader.read(value) if not one.tag.isdigit()})
        tagged = [answer for answer in answers if answer]
        listed = sum(any(tag in self.known for tag in answer) for answer in tagged)
        count = max(1, len(values) - len(answers) + len(tagged))
        structured = name in self.containers or any(isinstance(opened(value), list) for value in values[:5])
        return ColumnContents(frozenset().union(*tagged), len(tagged) / count, listed / count, structured)

    def _fields(self, position: int) -> list[Keys]:
        """Feedback may be or quote some JSON, so a column or field has fields only if most of its values do."""
        cells = [cells[position] for cells in self.lines if cells[position]]
        values = [opened(cell) if cell.startswith(_OPENINGS) else cell for cell in cells]
        ending = Counter(keys for keys, _leaf in leaves(values, depth=-1))
        passing: Counter[Keys] = Counter()
        for keys, count in ending.items():
            passing.update({keys[:end]: count for end in range(len(keys) + 1)})

        def has_fields(keys: Keys) -> bool:
            return 2 * ending[keys] <= passing[keys]

        return [keys for keys in passing if keys and all(has_fields(keys[:end]) for end in range(len(keys)))]


def _spread(items: Sequence[_Item], count: int) -> Sequence[_Item]:
    return items[:: -(-len(items) // count) or 1]
