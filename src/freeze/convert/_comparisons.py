"""Comparisons whose direction is given in English."""

import operator
from collections.abc import Callable
from datetime import date, time, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Any

from freeze.convert._numbers import parse_amount
from freeze.convert._reading import refusal, shown, tidy
from freeze.errors import ConversionError

_Comparable = float | Decimal | date | time | timedelta | str

_MORE = ("more", "greater", "higher", "larger", "bigger", "longer", "later")
_LESS = ("less", "fewer", "lower", "smaller", "shorter", "earlier")
_PHRASES: dict[Callable[[Any, Any], Any], list[str]] = {
    operator.gt: [*_MORE, *(f"{word} than" for word in _MORE), "above", "over", "after", "exceeds"],
    operator.lt: [*_LESS, *(f"{word} than" for word in _LESS), "below", "under", "before"],
    operator.ge: [
        "at least",
        "on or after",
        *(f"{no} {word} than" for no in ("no", "not") for word in _LESS),
        *(f"{word} than or equal to" for word in _MORE),
    ],
    operator.le: [
        "at most",
        "on or before",
        *(f"{no} {word} than" for no in ("no", "not") for word in _MORE),
        *(f"{word} than or equal to" for word in _LESS),
    ],
    operator.eq: ["exactly", "equal", "equals", "equal to"],
}
_RELATIONS = {phrase: test for test, phrases in _PHRASES.items() for phrase in phrases}

_UP = "up above more greater higher grew grown grows growth rose risen rises increase increased"
_DOWN = "down below less fewer lower fell fallen falls dropped shrank declined decrease decreased"
_SIGNS = dict.fromkeys(_UP.split(), 1) | dict.fromkeys(_DOWN.split(), -1)


def compare(left: _Comparable, relation: str, right: _Comparable) -> bool:
    """Whether `left` is "more than", "at most", "before"... `right`."""
    test = _RELATIONS.get(tidy(relation, "a comparison"))
    if test is None:
        raise refusal(relation, "a comparison", "use words like more than, at most or exactly")
    if isinstance(left, int | float | Decimal) and isinstance(right, int | float | Decimal):
        return bool(test(parse_amount(left), parse_amount(right)))
    if not _orderable(left, right):
        raise ConversionError(
            f"Cannot compare {shown(left)} with {shown(right)}: "
            "convert both to numbers, dates, times or durations first."
        )
    return bool(test(left, right))


def _orderable(left: Any, right: Any) -> bool:
    if isinstance(left, str):  # as text, "9" is more than "10"
        return False
    try:
        operator.lt(left, right)
    except TypeError:
        return False
    return isinstance(left, date | time | timedelta)


def changed_by(old: float, new: float, direction: str, fraction: float) -> bool:
    """Whether `new` is more than `fraction` above or below `old`, as `direction` says."""
    sign = _SIGNS.get(tidy(direction, "a direction").removesuffix(" than"))
    if sign is None:
        raise refusal(direction, "a direction", "use a word like higher, grew, lower or fell")
    # Exact arithmetic: in floats, a rise from 1.0 to 1.1 is more than 10%.
    before, after, share = (Fraction(parse_amount(number)) for number in (old, new, fraction))
    if before == 0:
        raise refusal(old, "a starting value", "a change from zero has no relative size")
    return sign * (after - before) > share * abs(before)
