"""Which columns hold the feedback, its tags and its id: the user's choice, or else the usual names."""

from collections.abc import Sequence
from dataclasses import dataclass

from faithfulness.files.column_names import FEEDBACK, ID, matching, original, tag_columns
from faithfulness.files.table import Table, listing
from faithfulness.i18n import _
from faithfulness.text import fold


@dataclass(frozen=True, slots=True)
class Columns:
    feedback: str
    tags: tuple[str, ...]
    id: str | None


@dataclass(frozen=True, slots=True)
class Choice:
    """What the user said about the columns. The rest is recognised, and an id of "" means none."""

    feedback: str | None
    tags: Sequence[str]
    id: str | None

    def fit(self, header: Sequence[str]) -> int:
        return 2 if self._feedback(header) and self._tags(header) else 0

    def columns(self, table: Table) -> Columns:
        header = table.header
        for name in (self.feedback, *self.tags, self.id):
            if name and not _named(header, name):
                raise table.unclear(_("There is no column “{name}”.", name=name))
        feedback, tags = self._feedback(header), self._tags(header)
        if not feedback:
            raise table.unclear(_("No column of feedback was found. Name one “feedback”, or choose it."))
        if not tags:
            raise table.unclear(_("No column of predicted tags was found. Name one “tags”, or choose it."))
        if len(feedback) > 1:
            raise table.unclear(
                _("The feedback could be in any of {columns}. Choose one.", columns=listing(feedback))
            )
        if len(tags) > 1:
            rivals = listing([columns[0] for columns in tags])
            raise table.unclear(_("The predicted tags could be in any of {columns}. Choose.", columns=rivals))
        if feedback[0] in tags[0]:
            raise table.unclear(
                _("“{name}” cannot hold both the feedback and the tags. Choose another.", name=feedback[0])
            )
        ids = self._ids([column for column in header if self.id or column not in (*feedback, *tags[0])])
        # Rows are numbered when the id is unclear, which loses nothing.
        return Columns(feedback[0], tuple(tags[0]), ids[0] if len(ids) == 1 else None)

    def _feedback(self, header: Sequence[str]) -> list[str]:
        if self.feedback:
            return _named(header, self.feedback)[:1]
        if _is_export(header):
            return [header[1]]
        return matching([column for column in header if column not in self.tags], FEEDBACK)

    def _tags(self, header: Sequence[str]) -> list[list[str]]:
        if not self.tags and _is_export(header):
            return [[header[2]]]
        if not self.tags:
            return tag_columns([column for column in header if column != self.feedback])
        chosen = [column for name in self.tags for column in _named(header, name)]
        return [list(dict.fromkeys(chosen))] if chosen else []

    def _ids(self, header: Sequence[str]) -> list[str]:
        if self.id is not None:
            return _named(header, self.id)[:1]
        return ["id"] if "id" in header else matching(header, ID)


def _is_export(header: Sequence[str]) -> bool:
    """Whether this is a run's export, in which the user's own columns must not rival the first three."""
    return tuple(header[:3]) == ("id", "feedback", "tags") and "corrected_tags" in header


def _named(header: Sequence[str], name: str) -> list[str]:
    """The column of this name and its repeats, in any letter case if none has it exactly."""
    exact = [column for column in header if name in (column, original(column))]
    return exact or [column for column in header if fold(original(column)) == fold(name)]
