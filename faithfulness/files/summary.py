"""How a file was read, in the words that both the page and the command use."""

from collections.abc import Sequence

from faithfulness.files.rows import RowFile
from faithfulness.files.table import listing
from faithfulness.i18n import _, ngettext

_MOST_NUMBERS = 10


def columns_used(file: RowFile) -> str:
    columns = file.columns
    parts = [
        (_("Sheet"), [file.outline.sheet or ""] * (len(file.outline.sheets) > 1)),
        (_("Feedback"), columns.feedback),
        (_("Tags"), columns.tags),
        (_("Tagger's confidence"), columns.answer.confidence),
        (_("Tagger's reason"), columns.answer.reason),
        (_("People's labels"), columns.reviews),
        (_("Id"), [columns.id or _("Row numbers")]),
    ]
    return " · ".join(f"{role}: {listing(names)}" for role, names in parts if names)


def lines_changed(file: RowFile) -> list[str]:
    """Which lines were skipped, and how many were merged."""
    said = []
    if file.skipped:
        said.append(
            ngettext(
                "Skipped {n} line that is a title or repeats the header: line {lines}.",
                "Skipped {n} lines that are titles or repeat the header: lines {lines}.",
                len(file.skipped),
                lines=_numbers(file.skipped),
            )
        )
    if file.merged:
        said.append(
            ngettext(
                "Merged {n} row into an earlier one with the same id and text.",
                "Merged {n} rows into earlier ones with the same id and text.",
                file.merged,
            )
        )
    return said


def unreadable(file: RowFile) -> str:
    if not file.unreadable:
        return ""
    return ngettext(
        "{n} answer cannot be read, so its row is left untagged: line {lines}.",
        "{n} answers cannot be read, so their rows are left untagged: lines {lines}.",
        len(file.unreadable),
        lines=_numbers(file.unreadable),
    )


def _numbers(numbers: Sequence[int]) -> str:
    return ", ".join(map(str, numbers[:_MOST_NUMBERS])) + (", …" if numbers[_MOST_NUMBERS:] else "")
