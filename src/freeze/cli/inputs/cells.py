"""A value from a file or the command line, as the type that a graph's input has."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from pydantic import TypeAdapter, ValidationError

from freeze import convert
from freeze.cli.inputs.rows import Row
from freeze.errors import ConversionError, InputError

_SCIENTIFIC = re.compile(r"-?[0-9](\.[0-9]+)?[eE][-+]?[0-9]{1,2}")
_DAY_THEN_TIME = re.compile(r"(.{6,40}?),? ([0-9]{1,2}:[0-9:]{2,5}(?: ?[aApP][mM])?)")
_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Spelling:
    """How the user says that numbers and dates are written, if they said."""

    decimal_mark: Literal[".", ","] | None = None
    day_first: bool | None = None


class Marks:
    """Watches a whole file: beside 12,50 in one row, 1.250 in another need not be 1.25."""

    def __init__(self, spelling: Spelling) -> None:
        self._stated = spelling.decimal_mark is not None
        self._comma: str | None = None
        self._either: str | None = None

    def compare(self, row: Row, inputs: dict[str, Any]) -> None:
        for name, text in () if self._stated else row.values.items():
            if isinstance(text, str) and type(inputs.get(name)) in (int, float, Decimal):
                with_point, with_comma = _readings(text)
                if with_point is None and with_comma is not None:
                    self._comma = self._comma or f"{text!r} ({row.where})"
                elif with_comma not in (None, with_point):
                    self._either = self._either or f"{text!r} ({row.where})"
        if self._comma and self._either:
            raise InputError(
                f"{self._comma} has a decimal comma, so {self._either} could be either of two "
                "numbers. Say which with --decimal-mark."
            )


def as_type(value: Any, annotation: Any, spelling: Spelling, *, semicolons: bool) -> Any:
    """Raises ConversionError. Text stays as it is wherever the type allows text."""
    union = get_origin(annotation) in (Union, UnionType)
    kinds = get_args(annotation) if union else (annotation,)
    if value is None:
        if NoneType not in kinds:
            raise ConversionError("It is empty. Give it a value.")
        return None
    if Any in kinds or type(value) in kinds:
        return value
    faults = []
    for kind in (kind for kind in kinds if kind is not NoneType or len(kinds) == 1):
        try:
            if isinstance(value, str):
                return _from_text(value, kind, spelling, semicolons)
            return _from_json(value, kind)
        except ConversionError as error:
            faults.append(error)
    raise faults[0]


def _from_text(text: str, kind: Any, spelling: Spelling, semicolons: bool) -> Any:
    # Not for an int: where a spreadsheet shows a long id this way, it has dropped digits.
    if kind in (float, Decimal) and _SCIENTIFIC.fullmatch(text):
        return kind(text)
    if kind in (int, float, Decimal):
        return _number_of(_amount(text, spelling, semicolons), kind)
    if kind is bool:
        if text.lower() not in _BOOLEANS:
            raise ConversionError(f"Cannot read {text!r} as true or false. Write one of those.")
        return _BOOLEANS[text.lower()]
    if kind is date:
        return _date(text, spelling)
    if kind is time:
        return convert.parse_time(text)
    if kind is timedelta:
        return convert.parse_duration(text)
    if kind is datetime:
        return _datetime(text, spelling)
    try:
        return _from_json(text, kind)
    except ConversionError:
        with suppress(RecursionError, json.JSONDecodeError):  # a list or a record, as JSON
            return _from_json(json.loads(text), kind)
        raise


def _from_json(value: Any, kind: Any) -> Any:
    if type(value) in (int, float) and kind in (int, float, Decimal):
        return _number_of(convert.parse_amount(value), kind)
    if type(value) is int and kind is str:
        return str(value)
    try:
        return _adapter(kind).validate_json(json.dumps(value), strict=True)
    except ValidationError as error:
        raise ConversionError(f"{value!r} does not fit: {error.errors()[0]['msg']}.") from None


def _amount(text: str, spelling: Spelling, semicolons: bool) -> Decimal:
    if spelling.decimal_mark:
        return convert.parse_amount(text, decimal_mark=spelling.decimal_mark)
    with_point, with_comma = _readings(text)
    if with_comma is None:
        return convert.parse_amount(text)
    if with_point is None:
        return with_comma
    if with_point != with_comma and (semicolons or "," in text):
        raise ConversionError(
            f"{text!r} could be {with_point} or {with_comma}. Say which with --decimal-mark."
        )
    return with_point


def _readings(text: str) -> tuple[Decimal | None, Decimal | None]:
    """The number with a decimal point, and with a decimal comma, where it can be read so."""
    with_point = with_comma = None
    with suppress(ConversionError):
        with_point = convert.parse_amount(text)
    with suppress(ConversionError):
        with_comma = convert.parse_amount(text, decimal_mark=",")
    return with_point, with_comma


def _number_of(amount: Decimal, kind: Any) -> Any:
    if kind is int and amount != int(amount):
        raise ConversionError(f"{amount} is not a whole number. Give one that is.")
    # An int may stand for a float, and keeps 7 from showing as "7.0" in what a graph writes.
    return int(amount) if kind is float and amount.as_tuple().exponent == 0 else kind(amount)


def _date(text: str, spelling: Spelling) -> date:
    try:
        return convert.parse_date(text, day_first=spelling.day_first)
    except ConversionError:
        raise ConversionError(
            f"Cannot be sure which day {text!r} is. Write it like 2025-03-04; for dates like "
            "04/03/2025, give --day-first or --month-first."
        ) from None


def _datetime(text: str, spelling: Spelling) -> datetime:
    try:
        return convert.parse_datetime(text)
    except ConversionError:
        if not (parts := _DAY_THEN_TIME.fullmatch(text)):
            raise
    return datetime.combine(_date(parts[1], spelling), convert.parse_time(parts[2]))


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
