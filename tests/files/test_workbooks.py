from datetime import date, datetime
from pathlib import Path

import pytest

from faithfulness.domain import Row
from faithfulness.errors import UserError
from faithfulness.files.rows import UnclearColumns, read_rows
from tests.files.workbook import workbook

TABLE = [["feedback", "tags"], ["Slow", "Speed"]]


@pytest.mark.parametrize("name", ["week.xls", "week.ods"])
def test_other_workbook_formats(name):
    file = read_rows((Path(__file__).parent / "samples" / name).read_bytes(), name)
    assert file.rows == [Row("7", "导出很慢", ("导出", "性能")), Row("007", "Sync fails", ("BUG",))]


def test_cells_read_as_they_show():
    values = [7, 0.1 + 0.2, 13800138000, True, date(2026, 3, 16), datetime(2026, 3, 16, 9, 30), "'=1"]
    rows = [["Week 12"], [], [None, "text", "tags", *"abcdefg"], [None, "Slow", "Speed", *values]]
    (row,) = read_rows(workbook({"Data": rows}), "week.xlsx").rows
    shown = ["7", "0.3", "13800138000", "true", "2026-03-16", "2026-03-16T09:30:00", "'=1"]
    assert list(row.columns.values()) == shown


def test_the_first_sheet_with_the_columns_is_read_unless_another_is_chosen():
    data = workbook({"Notes": [["Read me"]], "March": TABLE, "April": [TABLE[0], ["Fails", "BUG"]]})
    file = read_rows(data, "week.xlsx")
    assert (file.outline.sheet, file.outline.sheets) == ("March", ("Notes", "March", "April"))
    assert read_rows(data, "week.xlsx", sheet="April").rows[0].feedback == "Fails"
    with pytest.raises(UnclearColumns, match="no sheet “May”") as refusal:
        read_rows(data, "week.xlsx", sheet="May")
    assert refusal.value.outline.sheets == file.outline.sheets


def test_an_oversized_sheet_does_not_block_another():
    data = workbook({"Notes": [["a"]], "Data": TABLE}, lambda sheet: sheet.write("XFD9", "b"))
    assert read_rows(data, "week.xlsx").outline.sheet == "Data"


def test_a_cell_merged_down_belongs_to_each_row():
    def merge(sheet):
        sheet.merge_range("A2:A3", 1)
        sheet.merge_range("B2:B3", "Slow")

    data = workbook({"Data": [["id", "text", "tag"], [None, None, "Speed"], [None, None, "BUG"]]}, merge)
    assert read_rows(data, "week.xlsx").rows == [Row("1", "Slow", ("Speed", "BUG"))]


def test_a_refusal_names_the_sheets_own_row():
    with pytest.raises(UserError, match="Row 4: The tag"):
        read_rows(workbook({"Data": [[], *TABLE, ["Fails", "x" * 201]]}), "week.xlsx")


def test_a_damaged_workbook_is_refused():
    with pytest.raises(UserError, match="damaged"):
        read_rows(workbook({"Data": TABLE})[:-300], "week.xlsx")
