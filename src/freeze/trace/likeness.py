"""When two values count as one."""

import math
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any, TypeGuard

from freeze.trace import Call
from freeze.trace.contents import same_content
from freeze.values import Frame, Series, as_rows, plain

Number = int | float | Decimal


def is_number(value: object) -> TypeGuard[Number]:
    return isinstance(value, Number) and not isinstance(value, bool)


def same(a: Any, b: Any) -> bool:
    """Equal but for float noise. Tables must agree in index and order, but not in dtypes."""
    if isinstance(a, Frame) and isinstance(b, Frame):
        return same(a.columns, b.columns) and same(a.rows(), b.rows())
    if isinstance(a, Series) and isinstance(b, Series):
        return same(list(a.items()), list(b.items()))
    if isinstance(a, Frame) or isinstance(b, Frame):  # rows may or may not have their numbers
        pairs = (as_rows([a, b], numbered=numbered) for numbered in (False, True))
        return any(same(*pair) for pair in pairs)
    if is_number(a) and is_number(b):
        if a != b and (isinstance(a, float) or isinstance(b, float)):
            with suppress(OverflowError, ValueError):
                return math.isclose(a, b, rel_tol=1e-12, abs_tol=1e-9) or (a != a and b != b)
        return a == b
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return len(a) == len(b) and all(map(same, a, b))
    if isinstance(a, dict) and isinstance(b, dict):
        return dict.keys(a) == dict.keys(b) and all(same(a[key], b[key]) for key in a)
    return isinstance(a, bool) == isinstance(b, bool) and bool(a == b)


def alike(ours: Any, theirs: Any) -> bool:
    """The same, or one table or JSON document in two layouts."""
    return same(ours, theirs) or _same_cells(ours, theirs)


def position(write: Call, among: Sequence[Call]) -> int | None:
    return next((n for n, other in enumerate(among) if _same_call(write, other)), None)


def take(write: Call, among: list[Call]) -> Call | None:
    """Removes the first such call from the list, and gives it."""
    return None if (place := position(write, among)) is None else among.pop(place)


def _same_call(ours: Call, theirs: Call) -> bool:
    """Whether their arguments are alike. A written file is compared as its name suggests."""
    one, other = ours.arguments, theirs.arguments
    if ours.tool != theirs.tool or one.keys() != other.keys():
        return False
    if ours.is_message:  # no two authors word one alike
        return True
    if ours.tool in ("files.write", "files.append") and one["path"] == other["path"]:
        return same_content(one["path"], one["content"], other["content"])
    return all(_in_any_order(plain(one[name]), plain(other[name])) for name in one)


def _in_any_order(ours: Any, theirs: Any) -> bool:
    if alike(ours, theirs):
        return True
    are_lists = isinstance(ours, list) and isinstance(theirs, list)
    return are_lists and same(sorted(ours, key=repr), sorted(theirs, key=repr))


def _same_cells(ours: Any, theirs: Any) -> bool:
    if not (isinstance(ours, str) and isinstance(theirs, str)):
        return False
    kind = ".json" if ours.lstrip().startswith(("[", "{")) else ".csv" * ("\n" in ours)
    return same_content(f"text{kind}", ours, theirs)
