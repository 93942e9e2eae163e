"""Numbers as people type them. One that can be read in two ways is refused."""

import re
from decimal import Decimal

from freeze.errors import InputError

_LONGEST = 400
_NUMBER = r"[-+]?(\d+|[1-9]\d{{0,2}}(?P<mark>[{0}' ])\d{{3}}((?P=mark)\d{{3}})*)?([{1}]\d+)?"
_WITH_POINT, _WITH_COMMA = (re.compile(_NUMBER.format(*marks), re.ASCII) for marks in (",.", ".,"))


def amount(typed: str) -> Decimal:
    """Raises InputError."""
    text = " ".join(typed.replace("\N{MINUS SIGN}", "-").split())
    readings = [
        Decimal(re.sub(rf"[^-\d{point}]", "", text).replace(",", "."))
        for point, form in ((".", _WITH_POINT), (",", _WITH_COMMA))
        if len(text) <= _LONGEST and text.strip("+-") and form.fullmatch(text)
    ]
    if not readings:
        raise InputError("Write a number, such as 1250 or 12.50, with no unit.")
    if len({*readings}) > 1:
        small, large = sorted(readings, key=abs)
        raise InputError(f"{text} can be read in two ways. Write {large} or {_plainly(small)}.")
    return readings[0]


def whole(number: Decimal) -> int:
    if number != int(number):
        raise InputError("Write a whole number.")
    return int(number)


def as_float(number: Decimal) -> float:
    if Decimal(repr(float(number))) != number:
        raise InputError(f"This takes about 15 digits, so {number:f} would be rounded.")
    return float(number)


def _plainly(number: Decimal) -> str:
    """With any count of decimals but three."""
    return str(number)[:-1] if str(number).endswith("0") else f"{number}0"
