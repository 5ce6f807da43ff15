"""Input past these limits is refused. docs/files.md states them."""

FILE_BYTES = 200 * 1024 * 1024
UNPACKED_BYTES = 1024 * 1024 * 1024
ROWS = 500_000
LINES = 2_000_000  # Empty ones included: Excel may save a million of them below a table.
COLUMNS = 500
CELLS = 20_000_000
CELL_CHARACTERS = 32_767  # What one Excel cell holds, so that whatever is imported can be exported.
COUNTED_FIRST = 30_000_000  # A text of more characters is measured before its cells are kept.
NESTING = 20
TAGS_A_ROW = 50
TAG_CHARACTERS = 200
DISTINCT_TAGS = 5_000
RULE_CHARACTERS = 500
PROJECT_CHARACTERS = 60
REPLY_BYTES = 1024 * 1024


def workbook_memory(size: int) -> int:
    """The bytes of memory in which a workbook of `size` bytes must open."""
    return 512 * 1024 * 1024 + 100 * size


def workbook_seconds(size: int) -> float:
    return 30 + 10 * size / (1024 * 1024)
