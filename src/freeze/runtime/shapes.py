"""Holds a value to an annotation. A check converts nothing and drops nothing."""

import reprlib
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from types import NoneType, UnionType
from typing import (
    Annotated,
    Any,
    Literal,
    NotRequired,
    Required,
    Union,
    get_args,
    get_origin,
    get_type_hints,
)

from freeze.values import Frame, Series, as_rows, plain


def misfit(value: Any, kind: Any, where: str) -> str | None:
    """How the value differs from the annotation, if it does. Extra keys are no difference."""
    if kind is Any or (type(value) is kind and kind in (str, int, float, bool)):
        return None  # most cells are settled here
    origin, parts = get_origin(kind), get_args(kind)
    if origin in (Annotated, Required, NotRequired):
        return misfit(value, parts[0], where)
    if origin in (Union, UnionType):
        faults = [misfit(value, part, where) for part in parts if _is_a(value, part)]
        if faults:
            return faults[0] if all(faults) else None
    elif _is_a(value, kind):
        return next(filter(None, _inner_misfits(value, kind, where)), None)
    return f"{where} is {reprlib.repr(value)}, not {spell(kind)}"


def as_declared(value: Any, kind: Any) -> Any:
    """A copy in which a table is what the code expects: rows, unless the annotation names tables.

    Row numbers are left out of rows that have no field for them.
    """
    named = _named_in(kind)
    if Frame in named or Series in named:
        return plain(value)
    return as_rows(value, numbered="index" in named)


def _named_in(kind: Any, within: tuple[Any, ...] = ()) -> list[Any]:
    """The types in an annotation, and the names of its rows' fields."""
    if kind in within or get_origin(kind) is Literal:
        return []
    fields = {name: part for name, part, _ in _fields(kind)} if _is_row(kind) else {}
    parts = (*get_args(kind), *fields.values())
    return [kind, *fields, *(one for part in parts for one in _named_in(part, (*within, kind)))]


def spell(kind: Any) -> str:
    origin, parts = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        return " or ".join(map(spell, parts))
    if origin is Literal:
        return " or ".join(map(repr, parts))
    name = "None" if kind in (None, NoneType) else getattr(origin or kind, "__name__", "...")
    return f"{name}[{', '.join(map(spell, parts))}]" if parts else name


def _is_a(value: Any, kind: Any) -> bool:
    """Whether the value is of this kind, whatever it holds."""
    base = get_origin(kind) or kind or NoneType
    if base is Literal:
        return any(type(value) is type(each) and value == each for each in get_args(kind))
    if base is Annotated or base is Any or not isinstance(base, type):
        return True
    if _is_row(base):
        return isinstance(value, dict)
    if base in (int, float):
        return isinstance(value, int | base) and not isinstance(value, bool)
    return isinstance(value, base) and (base is object or (base is str) == isinstance(value, str))


def _inner_misfits(value: Any, kind: Any, where: str) -> Iterable[str | None]:
    base, parts = get_origin(kind) or kind, get_args(kind)
    if _is_row(base):
        for name, field, required in _fields(base):
            if name in value:
                yield misfit(value[name], field, f"{where}[{name!r}]")
            elif required:
                yield f"{where} has no {name!r}"
    elif base is tuple and parts and ... not in parts:
        if len(value) != len(parts):
            yield f"{where} has {len(value)} items, not {len(parts)}"
        for index, (item, part) in enumerate(zip(value, parts, strict=False)):
            yield misfit(item, part, f"{where}[{index}]")
    elif parts and isinstance(value, Mapping):
        for key, item in value.items():
            yield misfit(key, parts[0], f"a key of {where}")
            yield misfit(item, parts[1] if parts[1:] else Any, f"{where}[{key!r}]")
    elif parts and isinstance(value, Collection) and base is not Literal:
        for index, item in enumerate(value):
            yield misfit(item, parts[0], f"{where}[{index}]")


def _is_row(kind: Any) -> bool:
    return hasattr(kind, "__required_keys__")


@lru_cache(maxsize=1024)
def _fields(row: Any) -> list[tuple[str, Any, bool]]:
    return [
        (name, kind, name in row.__required_keys__ and get_origin(kind) is not NotRequired)
        for name, kind in get_type_hints(row, include_extras=True).items()
    ]
