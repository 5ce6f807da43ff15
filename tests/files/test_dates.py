from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from faithfulness.files.dates import read_dates


@pytest.mark.parametrize(
    "value",
    [
        "2026-03-16",
        "2026/3/16 9:05",
        "2026.3.16",
        "20260316",
        "2026-03-16T23:30:00.123456789-08:00",
        "2026-03-16 09:30:00 UTC",
        "２０２６年３月１６日",
        "2026年3月16日 星期一 下午3:04",
        "2026 年 3 月 16 日",
        "26年3月16日9时30分",
        "16.03.2026",
        "3/16/26 12:00 AM",
        "16/Mar/26 3:04 PM",
        "March 16th, 2026 at 3:04pm",
        "Mon, 16 Mar 2026 09:30:00 +0800",
    ],
)
def test_spellings(value):
    assert read_dates([value, " "]) == {value: date(2026, 3, 16)}


@pytest.mark.parametrize(
    "values",
    [
        [],
        [""],
        ["01/02/2026"],
        ["16/03/26"],
        ["16/03/2026", "03/16/2026"],
        ["2026-03-16", "soon"],
        ["2026-02-30"],
        ["2026-03-16 25:00"],
        ["3.16.26"],
        ["46097"],
        ["10010101"],
    ],
)
def test_other_or_ambiguous_columns_are_not_dates(values):
    assert read_dates(values) is None


@settings(max_examples=300)
@given(
    st.lists(st.dates(date(2000, 1, 1), date(2099, 1, 1)), min_size=1, max_size=3),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m-%d-%y", "%y/%m/%d", "%d %B %Y", "%b %d, %Y"]),
)
def test_a_date_is_never_misread(days, spelling):
    written = {day.strftime(spelling): day for day in days}
    assert read_dates(written) in (written, None)
