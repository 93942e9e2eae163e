"""A value from a file, a frame or the command line, as the type that its input has."""

import json
import math
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cache
from types import NoneType
from typing import Any

from pydantic import TypeAdapter, ValidationError

from freeze import convert
from freeze.errors import ConversionError
from freeze.inputs.conventions import Conventions, Doubt, numbers_in
from freeze.inputs.intake import Expected, kinds_of
from freeze.inputs.jobs import NUMBERS

_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_NOT_FINITE = re.compile(r"[-+]?(nan|inf|infinity)", re.IGNORECASE)
# What is taken for a number or a day by its looks alone. 10.200.100.250 is not.
_FIGURE = re.compile(r"-?[0-9]{1,3}([.,][0-9]{3}){1,2}|-?[0-9][0-9.,]*[.,]([0-9]{1,2}|[0-9]{4,})")
_DAY = re.compile(r"[0-9]{1,2}([-/.])[0-9]{1,2}\1(19|20)[0-9]{2}")
_ISO = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}.*")
_EXACT_DIGITS = 15


@dataclass(frozen=True)
class Column:
    """Reads the values of one input. Its methods raise ConversionError."""

    name: str
    expected: Expected
    conventions: Conventions

    def typed(self, value: Any) -> Any:
        """Text stays as it is wherever the type allows text, and no other is preferred."""
        kinds = kinds_of(self.expected.annotation)
        if value is None:
            if NoneType not in kinds:
                raise ConversionError("It is empty. Give it a value.")
            return None
        if type(value) in (float, Decimal) and not math.isfinite(value):
            raise ConversionError(f"{value} is not a finite number. Give one that is.")
        if (preferred := self.expected.preferred) and type(value) is not preferred:
            try:
                return self._as(preferred, value)
            except Doubt:
                raise
            except ConversionError:
                return value
        if Any in kinds or type(value) in kinds:
            return value
        faults = []
        for kind in (kind for kind in kinds if kind is not NoneType or len(kinds) == 1):
            try:
                return self._as(kind, value)
            except ConversionError as error:
                faults.append(error)
        raise faults[0]

    def respelt(self, text: str, cell: Any) -> str:
        """Text that stands for a number or a day, as Python writes those. Other text stays."""
        kind = self.expected.stands_for
        if not isinstance(cell, str) and kind not in (date, datetime):
            return text  # the cell had a type, so this is Python's spelling already
        if kind is object:
            kind = date if _DAY.fullmatch(text) else Decimal if self._is_figure(text) else None
        if kind is Decimal and _NOT_FINITE.fullmatch(text.strip()):
            raise ConversionError(f"{text!r} is not a finite number. Give one that is.")
        if kind is None:
            return text
        try:
            if kind is Decimal:
                plain = _respelt_number(text, self.conventions.number(self.name, text))
                return text if self.expected.keeps_commas and "." in plain else plain
            if _ISO.fullmatch(text):
                return text
            moment = self.conventions.moment(self.name, text)
            return str(moment) if kind is datetime else _as_text(moment)
        except Doubt:
            raise
        except ConversionError:
            return text

    def _is_figure(self, text: str) -> bool:
        """Unless the user says so, 3,4 is not taken for one: it may be two pages."""
        if not _FIGURE.fullmatch(text):
            return False
        return bool(self.conventions.spelling.decimal_mark) or len(numbers_in(text)) > 1

    def _as(self, kind: Any, value: Any) -> Any:
        counts_days = kind in (date, datetime) and type(value) in (int, float)
        if isinstance(value, str) or counts_days:
            return self._from_text(str(value), kind)
        return _from_value(value, kind)

    def _from_text(self, text: str, kind: Any) -> Any:
        if kind in NUMBERS:
            amount = self.conventions.number(self.name, text)
            if kind is int and "e+" in text.lower() and amount.adjusted() > 10:
                raise ConversionError(f"{text!r} may have lost digits. Write all of them.")
            return _number_of(amount, kind)
        if kind is bool:
            if text.lower() not in _BOOLEANS:
                raise ConversionError(f"Cannot read {text!r} as true or false. Write one of those.")
            return _BOOLEANS[text.lower()]
        if kind in (date, datetime):
            moment = self.conventions.moment(self.name, text)
            return moment.date() if kind is date else moment
        if kind is time:
            return convert.parse_time(text)
        if kind is timedelta:
            return convert.parse_duration(text)
        try:
            return _from_value(text, kind)
        except ConversionError:
            with suppress(RecursionError, json.JSONDecodeError):  # a list or a record, as JSON
                return _from_value(json.loads(text), kind)
            raise


def _respelt_number(text: str, number: Decimal) -> str:
    with suppress(ArithmeticError):
        if text.isascii() and "e" not in text.lower() and Decimal(text) == number:
            return text  # with its zeros
    return f"{number:f}"


def _from_value(value: Any, kind: Any) -> Any:
    if type(value) in NUMBERS and kind in NUMBERS:
        return _number_of(convert.parse_amount(value), kind)
    if type(value) in (*NUMBERS, date, datetime, time) and kind is str:
        return _as_text(value)
    if isinstance(value, date) and kind in (date, datetime):
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
        return moment.date() if kind is date else moment
    if type(value) is int and value in (0, 1) and kind is bool:
        return bool(value)
    try:
        return _adapter(kind).validate_json(json.dumps(value), strict=True)
    except TypeError:  # it came from Python, with types that JSON lacks
        with suppress(ValidationError):
            return _adapter(kind).validate_python(value, strict=True)
        raise ConversionError(f"{value!r} is not of the type that the input has.") from None
    except ValidationError as error:
        raise ConversionError(f"{value!r} does not fit: {error.errors()[0]['msg']}.") from None


def _as_text(value: Any) -> str:
    """As a CSV file of the same table has it."""
    if isinstance(value, float):
        if abs(value) >= 10**_EXACT_DIGITS:
            raise Doubt(f"{value} may have lost digits. Keep that column as text.")
        value = int(value) if value.is_integer() else Decimal(str(value))
    if isinstance(value, datetime) and value.timetz() == time():
        value = value.date()
    return f"{value:f}" if isinstance(value, Decimal) else str(value)


def _number_of(amount: Decimal, kind: Any) -> Any:
    if kind is int and amount != int(amount):
        raise ConversionError(f"{amount} is not a whole number. Give one that is.")
    # An int may stand for a float, and keeps 7 from showing as "7.0" in what a graph writes.
    return int(amount) if kind is float and amount.as_tuple().exponent == 0 else kind(amount)


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
