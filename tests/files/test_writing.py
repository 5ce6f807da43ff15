import csv
import json
import zipfile
from io import BytesIO, StringIO

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from faithfulness.domain import Row
from faithfulness.files.rows import read_rows
from faithfulness.files.writing import write_table

FORMATS = ["csv", "jsonl", "xlsx"]
FORMULAS = ["=1+1", "+1", "-1", "@A1", "\t=1", "\r=1", " =1", "＝1", "{=1}"]
AWKWARD = [
    *FORMULAS,
    "'=1",
    "''",
    "'a",
    "007",
    "a\r\nb",
    "\u2028",
    "<r>&</r>",
    "_x0041_",
    "_x0041_x0042_",
    "_x0041\x01",
]
TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0")) | st.text("'=-\" \t\r\n,;a")


def written(format, header, records):
    stream = BytesIO()
    write_table(stream, format, header, iter(records))
    return stream.getvalue()


@pytest.mark.parametrize("format", FORMATS)
@settings(max_examples=20)
@given(st.lists(TEXT, min_size=20, max_size=60))
@example(AWKWARD)
@example(["=" * 32_767])
def test_any_text_comes_back(format, texts):
    rows = [Row(str(n), "闪退", ("-A, B", "C"), {"=note": text}) for n, text in enumerate(texts)]
    records = [[row.id, row.feedback, list(row.tags), row.columns["=note"]] for row in rows]
    data = written(format, ["id", "feedback", "tags", "=note"], records)
    assert read_rows(data, f"run.{format}").rows == rows


def test_csv_suits_excel_and_holds_no_formula():
    data = written("csv", ["=a"], [[text] for text in FORMULAS[:-1]] + [[-0.5], [True], [["=b", "c"]]])
    assert data.startswith(b"\xef\xbb\xbf")
    cells = [cell for (cell,) in csv.reader(StringIO(data.decode("utf-8-sig"), newline=""))]
    assert cells == ["'=a", *("'" + text for text in FORMULAS[:-1]), "-0.5", "true", "'=b; c"]


def test_xlsx_holds_no_formula_or_link():
    data = written("xlsx", ["=a"], [[text] for text in [*FORMULAS, "https://example.com"]])
    sheet = zipfile.ZipFile(BytesIO(data)).read("xl/worksheets/sheet1.xml").decode()
    assert "=1+1" in sheet
    assert "<f" not in sheet
    assert "hyperlink" not in sheet


def test_jsonl_keeps_types_and_one_record_a_line():
    record = ["闪退\u2028", 0.5, False, None, ["BUG"]]
    (line,) = written("jsonl", "abcde", [record]).decode().splitlines()
    assert "闪退" in line
    assert list(json.loads(line).values()) == record


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_text_too_long_for_a_spreadsheet_is_visibly_cut(format):
    (row,) = read_rows(written(format, ["text", "tags"], [["a" * 40_000, "b"]]), "run").rows
    assert row.feedback == "a" * 32_766 + "…"
