"""Numbers and days as people write them. Where text has two readings, nothing is guessed.

The user's word decides, or else the other cells of the column, if they fit only one convention.
"""

import re
import unicodedata
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cached_property
from typing import Any

from freeze import convert
from freeze.errors import ConversionError
from freeze.inputs.rows import Rows, Spelling
from freeze.text.wording import either, option

_LONGEST = 120
_SCIENTIFIC = re.compile(r"[-+]?[0-9]+([.,][0-9]+)?[eE][-+]?[0-9]{1,2}")
_AS_IN_ACCOUNTS = {
    re.compile(r"^([$£€¥]) *\((.+)\)$"): r"(\1\2)",  # $(40.00)
    re.compile(r"^[$£€¥] *-$|^- *[$£€¥]$"): "0",  # $ -
    re.compile(r"^([0-9][0-9.,]*[.,][0-9]{2})-$"): r"-\1",  # 40.00-
}
_DAY_THEN_TIME = re.compile(r"(.{6,40}?),? ([0-9]{1,2}:[0-9:]{2,5}(?: ?[aApP][mM])?)")
_YEAR_FIRST = re.compile(r"([0-9]{4})[年년.] ?([0-9]{1,2})[月월.] ?([0-9]{1,2})[日일.]?")
_NUMERIC_DAY = re.compile(r"([0-9]{1,2})([-/.]) ?([0-9]{1,2})\2 ?([0-9]{4}|[0-9]{2})")
_SHORT_YEAR = re.compile(r"([0-9]{1,2}[- ][A-Za-z]{3,9}[- ])([0-9]{2})")
_COMPACT_DAY = re.compile(r"(19|20)[0-9]{6}")
_SERIAL = re.compile(r"[2-7][0-9]{4}([.,][0-9]+)?")  # 1954 to 2119, as spreadsheets count days
_DAY_ZERO = datetime(1899, 12, 30)


class Doubt(ConversionError):
    """The text can be read in more than one way."""


class Conventions:
    """Those of one file. `numeric` names its columns that are known to hold numbers."""

    def __init__(self, spelling: Spelling, rows: Rows, numeric: Collection[str]) -> None:
        self.spelling, self._rows, self._numeric = spelling, rows, numeric
        self._shown: dict[tuple[str, Callable[..., Any]], set[str]] = {}

    def number(self, name: str, text: str) -> Decimal:
        readings = numbers_in(text)
        if mark := self.spelling.decimal_mark:
            return readings.get(mark) or _number(text, mark)
        if not readings:
            return _number(text, ".")  # for its reason
        if len(set(readings.values())) == 1:
            return next(iter(readings.values()))
        shown = self._shown_by(name, numbers_in)
        # In a column that need not hold numbers, a comma may be no decimal mark at all.
        if len(shown) == 1 and self._marks <= shown and (name in self._numeric or "." in shown):
            return readings[min(shown)]
        raise Doubt(
            f"{text!r} could be {readings['.']} or {readings[',']}. Say which with "
            f"{option('decimal_mark', '.')} (a point) or {option('decimal_mark', ',')} (a comma)."
        )

    def moment(self, name: str, text: str) -> datetime:
        """A day alone is its midnight."""
        with suppress(ConversionError):
            return convert.parse_datetime(text)
        if _SERIAL.fullmatch(text):
            days = float(text.replace(",", "."))
            return _DAY_ZERO + timedelta(seconds=round(days * 24 * 60 * 60))
        parts = _DAY_THEN_TIME.fullmatch(text)
        hour = convert.parse_time(parts[2]) if parts else time()
        return datetime.combine(self._day(name, parts[1] if parts else text), hour)

    def _day(self, name: str, text: str) -> date:
        day = self._day_in_some_century(name, text)
        # Programs that save two digits of a year put the turn of the century in this span.
        if 30 <= day.year % 100 < 69 and str(day.year) not in text:
            raise Doubt(f"The century of {text!r} is in doubt. Write its year in full.")
        return day

    def _day_in_some_century(self, name: str, text: str) -> date:
        if not _NUMERIC_DAY.fullmatch(text):
            return _spelt_day(text)
        readings = _days_in(text)
        if self.spelling.day_first is not None:
            order = "day" if self.spelling.day_first else "month"
            if order not in readings:
                raise Doubt(f"{text!r} is no date with the {order} first. Mend it, or the option.")
            return readings[order]
        if not readings:
            raise ConversionError(f"There is no such day as {text!r}.")
        if len(set(readings.values())) == 1 and list(readings) != ["year"]:
            return next(iter(readings.values()))
        shown = self._shown_by(name, _days_in)
        if len(shown) == 1 and (order := min(shown)) in readings and order != "year":
            return readings[order]
        flags = either("--day-first or --month-first", "day_first=True or day_first=False")
        raise Doubt(
            f"{text!r} could be {' or '.join(map(str, sorted(set(readings.values()))))}. Give "
            f"{flags}, or write it like 2025-03-04."
        )

    @cached_property
    def _marks(self) -> set[str]:
        return {mark for name in self._numeric for mark in self._shown_by(name, numbers_in)}

    def _shown_by(self, name: str, read: Callable[[str], Mapping[str, Any]]) -> set[str]:
        """Each convention that is the only one to fit some cell of the column."""
        if (name, read) not in self._shown:
            cells = (row.values.get(name) for row in self._rows())
            readings = (read(cell) for cell in cells if isinstance(cell, str))
            self._shown[name, read] = {min(each) for each in readings if len(each) == 1}
        return self._shown[name, read]


def numbers_in(text: str) -> dict[str, Decimal]:
    """The number that the text is with each decimal mark that it fits."""
    readings = {}
    for mark in ".,":
        with suppress(ConversionError):
            readings[mark] = _number(text, mark)
    return readings


def _number(text: str, mark: Any) -> Decimal:
    if not text.isascii() and len(text) < _LONGEST:  # full-width digits, and Swiss thousands
        text = "".join(str(unicodedata.decimal(it, it)) for it in text.replace("\u2019", "'"))
        text = text.replace("\uff0e", ".").replace("\uff0c", ",")
    for form, plain in _AS_IN_ACCOUNTS.items() if len(text) < _LONGEST else ():
        text = form.sub(plain, text)
    if _SCIENTIFIC.fullmatch(text) and {".": ",", ",": "."}[mark] not in text:
        return Decimal(text.replace(",", "."))
    return convert.parse_amount(text, decimal_mark=mark)


def _days_in(text: str) -> dict[str, date]:
    """The day that figures such as 04/03/25 name, by what is taken to come first."""
    timed = _DAY_THEN_TIME.fullmatch(text)
    if not (match := _NUMERIC_DAY.fullmatch(timed[1] if timed else text)):
        return {}
    first, joint, second, last = match.groups()
    orders = {"day": (last, second, first), "month": (last, first, second)}
    if len(first) == len(last) == 2 and joint != ".":
        orders["year"] = (first, second, last)
    readings = {}
    for order, (year, month, day) in orders.items():
        with suppress(ValueError):
            readings[order] = date(_year(year), int(month), int(day))
    return readings


def _spelt_day(text: str) -> date:
    if _COMPACT_DAY.fullmatch(text):
        text = f"{text[:4]}-{text[4:6]}-{text[6:]}"
    elif parts := _YEAR_FIRST.fullmatch(text):
        text = "{}-{:0>2}-{:0>2}".format(*parts.groups())
    elif short := _SHORT_YEAR.fullmatch(text):
        text = f"{short[1]}{_year(short[2])}"
    try:
        return convert.parse_date(text)
    except ConversionError:
        raise ConversionError(
            f"Cannot read {text!r} as a date. Write it like 2025-03-04."
        ) from None


def _year(digits: str) -> int:
    year = int(digits)
    return year if len(digits) == 4 else year + (2000 if year < 69 else 1900)
