"""Dates as people and spreadsheets write them. Day and month are never guessed."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time
from functools import lru_cache

from faithfulness.errors import UserError
from faithfulness.i18n import _
from faithfulness.text import fold, shorten

_ORDERS = frozenset({"ymd", "dmy", "mdy"})
_YEARS = range(1970, 2100)  # Outside these, eight digits are an order number.
_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {
    name[:length]: str(number) for number, name in enumerate(_MONTHS.split(), start=1) for length in (3, 4, 9)
}
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]* | ?\(?(?:星期|周)[一二三四五六日天]\)?")
_DAY = re.compile(
    r"(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?[-/., 年]+"
    r"(\d\d?|[a-z]{3,9})(?:st|nd|rd|th)?[-/., 月]+(\d{1,4}) ?[日号]?"
)
_COMPACT_DAY = re.compile(r"(\d{4})(\d\d)(\d\d)")
_VERSION = re.compile(r"\d\d?\.\d\d?\.\d\d?")
_TIME = re.compile(
    r"(?:t|,? at |,? |(?<=日))(?P<half_zh>上午|下午)? ?(?P<hour>\d\d?)[:时点](?P<minute>\d\d?)分?"
    r"(?::?(?P<second>\d\d(?:[.,]\d+)?)秒?)? ?(?P<half>[ap]m)? ?(?:z|utc|gmt)? ?"
    r"(?:(?P<sign>[+-])(?P<zone_hour>\d\d?):?(?P<zone_minute>\d\d)?)?$"
)


def read_dates(values: Iterable[str]) -> dict[str, date] | None:
    """The date of each value that is not blank, if all are dates and only one reading fits them."""
    filled = [value for value in values if value.strip()]
    if not filled or not all(map(_readings, filled)):
        return None
    column = DateColumn(filled)
    try:
        return {value: column.read(value).date() for value in filled}
    except UserError:
        return None


class DateColumn:
    """Dates that were written alike, so that 16/03/2026 settles how 01/02/2026 is read."""

    def __init__(self, values: Iterable[str]) -> None:
        self._orders = _ORDERS.intersection(*{frozenset(found) for found in map(_readings, values) if found})

    def read(self, value: str) -> datetime:
        """A value's moment. Without a time zone it is taken as UTC."""
        readings = _readings(value)
        moments = {readings[order] for order in self._orders or readings if order in readings}
        if len(moments) == 1 and (self._orders or len(readings) == len(_ORDERS)):
            return moments.pop()
        shown = shorten(value, 40)
        if readings:
            raise UserError(
                _("The day and month of “{value}” are unclear. Write dates as 2026-03-16.", value=shown)
            )
        raise UserError(
            _("“{value}” is not a date. Write it as 2026-03-16 or 2026-03-16 09:30.", value=shown)
        )


def _readings(value: str) -> dict[str, datetime]:
    """The moment under each order of year, month and day in which the value makes sense."""
    if len(value) > 80:
        return {}
    text = _WEEKDAY.sub("", fold(value))
    clock = _TIME.search(text)
    try:
        at = _time(clock) if clock else time(tzinfo=UTC)
    except ValueError:
        return {}
    days = _days(text[: clock.start()] if clock else text)
    return {order: datetime.combine(day, at) for order, day in days.items()}


@lru_cache(maxsize=4096)
def _days(text: str) -> dict[str, date]:
    match = _DAY.fullmatch(text) or _COMPACT_DAY.fullmatch(text)
    if not match or _VERSION.fullmatch(text):
        return {}
    first, second, _third = parts = match.groups()
    if first.isalpha():
        fixed = "mdy"
    elif len(first) == 4 or "年" in text:
        fixed = "ymd"
    else:
        fixed = "dmy" if second.isalpha() else ""
    days = {}
    for order in _ORDERS:
        year, month, day = (parts[(fixed or order).index(unit)] for unit in "ymd")
        with suppress(ValueError):
            found = date(
                int(year) + (2000 if len(year) == 2 else 0), int(_MONTH_NUMBERS.get(month, month)), int(day)
            )
            if found.year in _YEARS:
                days[order] = found
    return days


def _time(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if half := clock["half"] or clock["half_zh"]:
        hour = hour % 12 + (12 if half in ("pm", "下午") else 0) if hour <= 12 else hour
    zone = f"{clock['sign'] or '+'}{clock['zone_hour'] or '':0>2}:{clock['zone_minute'] or '00'}"
    return time.fromisoformat(f"{hour:02}:{clock['minute']:0>2}:{clock['second'] or '00'}{zone}")
