"""Input past these limits is refused. docs/files.md states them."""

FILE_BYTES = 200 * 1024 * 1024
UNPACKED_BYTES = 1024 * 1024 * 1024
ROWS = 500_000
COLUMNS = 500
CELL_CHARACTERS = 32_767  # What one Excel cell holds, so that whatever is imported can be exported.
NESTING = 20
TAGS_A_ROW = 50
TAG_CHARACTERS = 200
DISTINCT_TAGS = 5_000
REPLY_BYTES = 1024 * 1024
