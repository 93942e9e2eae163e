"""When two recorded values count as the same."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from freeze.trace.likeness import Number, is_number
from freeze.values import Frame, Series

_ATOMS = frozenset({str, int, float, bool, type(None)})


def is_rows(value: object) -> bool:
    """Whether a value is a non-empty list of records."""
    return isinstance(value, list) and bool(value) and all(isinstance(row, dict) for row in value)


def same(a: Any, b: Any, *, loosely: bool = False) -> bool:
    """Equal but for float noise. Loosely, also but for letter case, and 7 for "7"."""
    if isinstance(a, str) and isinstance(b, str):
        return a == b or (loosely and a.casefold() == b.casefold())
    if isinstance(a, str) or isinstance(b, str):
        return str(a) == str(b) if loosely and (is_number(a) or is_number(b)) else bool(a == b)
    if is_number(a) and is_number(b):
        if a != b and not (isinstance(a, int) and isinstance(b, int)):
            with suppress(OverflowError):
                return math.isclose(a, b, rel_tol=1e-12, abs_tol=1e-9)
        return a == b
    if isinstance(a, (list, tuple)) and isinstance(b, (list, tuple)):
        pairs = zip(a, b, strict=False)
        return len(a) == len(b) and all(same(x, y, loosely=loosely) for x, y in pairs)
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(same(a[key], b[key], loosely=loosely) for key in a)
    return isinstance(a, bool) == isinstance(b, bool) and bool(a == b)


class Index:
    """Finds the values that are loosely the same as one, without comparing it with each."""

    def __init__(self, values: Sequence[Any]) -> None:
        self._values = values
        self._places: dict[object, list[int]] = {}
        self._others = [n for n, it in enumerate(values) if type(it) not in (str, int)]
        for place, value in enumerate(values):
            for key in (float, (float, str(value))) if type(value) is float else (_key(value),):
                self._places.setdefault(key, []).append(place)

    def places(self, value: Any) -> list[int]:
        return sorted([n for n in self._near(value) if same(value, self._values[n], loosely=True)])

    def _near(self, value: Any) -> Iterable[int]:
        keys: Iterable[object]
        if (key := _key(value)) is not None:
            keys = (key, None, (float, value) if type(value) is str else float)
        elif type(value) is float and abs(value) < 1e11:  # past that, noise is more than a unit
            keys = {str(value), str(round(value)), None, float}
        else:
            return range(len(self._values)) if isinstance(value, str | Number) else self._others
        return (place for one in keys for place in self._places.get(one, ()))


def _key(value: Any) -> object:
    """Equal for values that are loosely the same, or None where that takes a comparison."""
    if type(value) is dict:
        keys = {name: _key(part) for name, part in value.items()}
        return None if None in keys.values() else frozenset(keys.items())
    return str(value).casefold() if type(value) in (str, int) else None


def plain(value: Any) -> Any:
    """A value with its records as plain dicts, as nodes see them."""
    if type(value) in _ATOMS or isinstance(value, (Frame, Series)):
        return value
    if isinstance(value, dict):
        return {key: plain(item) for key, item in dict.items(value)}
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(map(plain, value))
    return value
