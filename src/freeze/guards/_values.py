"""The fence: what held in every recorded run must hold in this one."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from freeze.convert import parse_date
from freeze.guards._stopping import GuardTripped, T, brief, native

_CLOCK = re.compile(r"\d\d?:\d\d")
# In any convention, with or without a unit. Three digits after a mark are taken for thousands.
_AMOUNT = re.compile(
    r"[$£€¥]? ?(?P<whole>-?(?:[1-9]\d{0,2}(?:[.,' \u00a0]\d{3})+|[1-9]\d{0,5}|0))"
    r"(?:[.,](?P<part>\d\d?))? ?[^\d\s.,:/-]{0,4}"
)


def expect_among(value: T, seen: Sequence[Any], what: str) -> T:
    """A value that the code does not look at, if some recorded run had it."""
    is_flag = isinstance(native(value), bool)
    if not any(value == one and is_flag == isinstance(one, bool) for one in seen):
        raise _unlike(what, " or ".join(map(brief, seen)), value)
    return value


def expect_fields(result: T, seen: Mapping[str, Sequence[Any]]) -> T:
    """A result, if these fields of its rows have values that the recorded runs had."""
    for name, value in fields(result):
        if name in seen:
            for one in value if isinstance(value, list) else [value]:
                expect_among(one, seen[name], f"each {name}")
    return result


def expect_distinct(result: T) -> T:
    """A result, unless one of its lists has the very same row twice."""
    parts = (_as_rows(result), *(value for _, value in fields(result)))
    for rows in (part for part in parts if isinstance(part, list)):
        counts = Counter(repr(row) for row in rows if isinstance(row, dict))
        if twice := [row for row, count in counts.items() if count > 1]:
            raise _unlike("each row", "unlike the others", twice[0])
    return result


def expect_keys(record: T, keys: Collection[str]) -> T:
    """A record, if it has the fields that every recorded one had."""
    if not isinstance(record, dict) or not all(key in record for key in keys):
        raise _unlike("the result", f"a record with {', '.join(map(str, keys))}", record)
    return record


def expect_range(
    record: T,
    names: Collection[str] | None = None,
    *,
    above: float | None = None,
    below: float | None = None,
) -> T:
    """A record or rows, if the numbers in these fields, or else in all, lie within the bounds."""
    for name, value in fields(record):
        number = number_in(value) if names is None or name in names else None
        if number is not None and above is not None and not number > above:
            raise _unlike(name, f"above {above}", value)
        if number is not None and below is not None and not number < below:
            raise _unlike(name, f"below {below}", value)
    return record


def expect_number(value: T) -> T:
    """A mean or the like, unless it is NaN, as it is of no rows."""
    if number_in(value) is None:
        raise _unlike("a figure of some rows", "a number", value)
    return value


def expect_equal(value: object, other: object, what: str, other_what: str) -> None:
    """Two values that were the same in every recorded run."""
    if value != other:
        raise _unlike(what, f"the same as {other_what}, {brief(other)}", value)


def expect_before(day: Any, later: Any, what: str, later_what: str, *, or_on: bool = False) -> None:
    """Two dates that were in this order in every recorded run. Either may be text."""
    one, other = day_in(day), day_in(later)
    if not (one and other and (one <= other if or_on else one < other)):
        raise _unlike(what, f"{'on or ' * or_on}before {later_what}, {brief(later)}", day)


def expect_weekday(day: T, what: str) -> T:
    """A date, which may be text, unless it is on a weekend."""
    if not (found := day_in(day)) or found.weekday() > 4:
        raise _unlike(what, "from Monday to Friday", day)
    return day


def days_from(day: object, later: object) -> int:
    """Either may be text."""
    one, other = day_in(day), day_in(later)
    if not (one and other):
        raise _unlike("each of two values", "a date", later if one else day)
    return (other - one).days


def total_of(rows: object, name: str | None = None) -> float:
    """Of this field in some rows, or of all the numbers in a record."""
    return sum(number_in(value) or 0 for key, value in fields(rows) if name in (None, key))


def fields(value: object) -> Iterator[tuple[str, Any]]:
    """Each field of a record or of rows, at any depth, with its name."""
    value = _as_rows(value)
    if isinstance(value, dict):
        for name, part in dict.items(value):
            yield str(name), part
            if not isinstance(part, (str, int, float)):  # most are, and a call for each is slow
                yield from fields(part)
    elif isinstance(value, list | tuple):
        for part in value:
            yield from fields(part)


def _as_rows(value: Any) -> object:
    """One of pandas' frames as its rows, and anything else as it is."""
    if hasattr(value, "itertuples"):
        return value.astype(object).where(value.notna(), None).to_dict("records")
    return value


def day_in(value: object, *, day_first: bool | None = None) -> date | None:
    """The day that a value stands for, if it plainly does."""
    if isinstance(value, date):
        return value.date() if isinstance(value, datetime) else value
    if isinstance(value, str) and len(value) < 40 and re.search(r"\d{4}", value):
        text = re.sub(r"(\d+)[年년] ?(\d+)[月월] ?(\d+)[日일]", r"\1-\2-\3", value)
        text = re.sub(r"(?<=\d)[ T]\d\d?:\d\d.*", "", text)
        with suppress(ValueError):
            return parse_date(text, day_first="." in text or day_first)
    return None


def hours_from(moment: object, later: object, *, day_first: bool | None = None) -> float:
    """Each is a time of day, with or without its date."""
    first, second = (number_in(next(iter(_CLOCK.findall(str(it))), "")) for it in (moment, later))
    if first is None or second is None:
        raise _unlike("each of two values", "a time", moment if first is None else later)
    days = [day_in(one, day_first=day_first) for one in (moment, later)]
    return second - first + (24 * days_from(*days) if any(days) else 0)


def number_in(value: object) -> float | None:
    """The number that a value stands for, if it plainly does. A time of day counts in hours."""
    if isinstance(value, str):
        if _CLOCK.fullmatch(value):
            return round(int(value[:-3]) + int(value[-2:]) / 60, 2)
        if not (found := _AMOUNT.fullmatch(value)):
            return None
        return float(f"{re.sub(r'[^-0-9]', '', found['whole'])}.{found['part'] or 0}")
    value = native(value)
    is_number = isinstance(value, int | float | Decimal) and not isinstance(value, bool)
    return float(value) if is_number and value == value else None


def _unlike(what: str, wanted: str, value: object) -> GuardTripped:
    return GuardTripped(
        f"expected {what} to be {wanted}, as in the recorded runs, but it is {brief(value)}"
    )
