"""Holds a value to an annotation. A check converts nothing and drops nothing."""

import reprlib
from collections.abc import Callable, Iterable, Mapping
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

from pydantic_core import CoreSchema, SchemaValidator, ValidationError
from pydantic_core import core_schema as core

from freeze.values import Frame, Series, as_rows, plain

_WRAPPERS = (Annotated, Required, NotRequired)
_MEMBER = "\0"  # stands in an error's path for a member of a union
_AS_DICT = core.no_info_plain_validator_function(dict.copy)  # a Record's fields may hide `items`


def misfit(value: Any, kind: Any, where: str) -> str | None:
    """How the value differs from the annotation, if it does. Extra keys are no difference."""
    try:
        _validator(kind).validate_python(value)
    except ValidationError as error:
        # Of a union's members, only one that the value outwardly is has something to say.
        fault = next(it for it in error.errors(include_url=False) if it["loc"][-1:] != (_MEMBER,))
    else:
        return None
    path = [f"[{step!r}]" for step in fault["loc"] if step != _MEMBER]
    if fault["type"] == "missing":
        return f"{where}{''.join(path[:-1])} has no {fault['loc'][-1]!r}"
    is_key = fault["loc"][-1:] == ("[key]",)
    where = f"a key of {where}{''.join(path[:-2])}" if is_key else where + "".join(path)
    if fault["type"] == "length":
        return f"{where} has {len(fault['input'])} items, not {fault['msg']}"
    return f"{where} is {reprlib.repr(fault['input'])}, not {fault['msg']}"


def as_declared(value: Any, kind: Any) -> Any:
    """A copy in which a table is what the code expects: rows, unless the annotation names tables.

    Row numbers are left out of rows that have no field for them.
    """
    has_tables, is_numbered = _tables_in(kind)
    return plain(value) if has_tables else as_rows(value, numbered=is_numbered)


@lru_cache(maxsize=1024)
def _tables_in(kind: Any) -> tuple[bool, bool]:
    named = _named_in(kind)
    return Frame in named or Series in named, "index" in named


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
    if origin in _WRAPPERS:
        return spell(parts[0])
    if origin is Literal:
        return " or ".join(map(repr, parts))
    name = "None" if kind in (None, NoneType) else getattr(origin or kind, "__name__", "...")
    return f"{name}[{', '.join(map(spell, parts))}]" if parts else name


def _validator(kind: Any) -> SchemaValidator:
    try:
        return _built(kind)
    except TypeError:  # an annotation need not be hashable
        return _built.__wrapped__(kind)


@lru_cache(maxsize=1024)
def _built(kind: Any) -> SchemaValidator:
    """Not a TypeAdapter: even when strict, that takes a Decimal for a float and True for 1."""
    rows: dict[Any, CoreSchema] = {}
    whole = _schema(kind, rows)
    return SchemaValidator(core.definitions_schema(whole, list(rows.values())))


def _schema(kind: Any, rows: dict[Any, CoreSchema]) -> CoreSchema:
    """First what the value is, and then what it holds. `rows` collects the rows' schemas."""
    if get_origin(kind) in _WRAPPERS:
        return _schema(get_args(kind)[0], rows)
    own = core.custom_error_schema(_outside(kind), "kind", custom_error_message=spell(kind))
    return core.chain_schema([own, *_inside(kind, rows)])


def _outside(kind: Any) -> CoreSchema:
    base, parts = get_origin(kind) or kind or NoneType, get_args(kind)
    if base in _WRAPPERS:
        return _outside(parts[0])
    if base in (Union, UnionType):
        return core.union_schema([*map(_outside, parts)], mode="left_to_right")
    if base is Literal:
        return _passing(lambda value: any(type(value) is type(it) and value == it for it in parts))
    if base in (Any, object) or not isinstance(base, type):
        return core.any_schema()
    if base in (int, float):
        whole = core.int_schema(strict=True)  # which no bool is
        return whole if base is int else core.union_schema([core.is_instance_schema(float), whole])
    if _is_row(base) or base is str or not isinstance("", base):
        return core.is_instance_schema(dict if _is_row(base) else base)
    return _passing(lambda value: isinstance(value, base) and not isinstance(value, str))


def _inside(kind: Any, rows: dict[Any, CoreSchema]) -> list[CoreSchema]:
    base, parts = get_origin(kind) or kind, get_args(kind)
    if _is_row(base):
        if base not in rows:
            rows[base] = core.any_schema()  # a row may hold rows of its own kind
            fields = {
                name: core.typed_dict_field(_schema(part, rows), required=required)
                for name, part, required in _fields(base)
            }
            rows[base] = core.typed_dict_schema(fields, ref=str(id(base)))
        return [_AS_DICT, core.definition_reference_schema(str(id(base)))]
    if not parts or base is Literal:
        return []
    inner = [_schema(part, rows) for part in parts]
    if base in (Union, UnionType):
        return [core.union_schema([(it, _MEMBER) for it in inner], mode="left_to_right")]
    if base is tuple and ... not in parts:
        length = _passing(lambda value: len(value) == len(parts))
        length = core.custom_error_schema(length, "length", custom_error_message=str(len(parts)))
        return [length, core.tuple_schema(inner)]
    if isinstance(base, type) and issubclass(base, Mapping):
        return [_AS_DICT, core.dict_schema(*inner[:2])]
    if isinstance(base, type) and issubclass(base, Iterable):
        items = core.list_schema(inner[0], fail_fast=True)
        return [core.no_info_before_validator_function(list, items)]
    return []


def _passing(test: Callable[[Any], bool]) -> CoreSchema:
    def check(value: Any) -> Any:
        if not test(value):
            raise ValueError
        return value

    return core.no_info_plain_validator_function(check)


def _is_row(kind: Any) -> bool:
    return hasattr(kind, "__required_keys__")


@lru_cache(maxsize=1024)
def _fields(row: Any) -> list[tuple[str, Any, bool]]:
    return [
        (name, kind, name in row.__required_keys__ and get_origin(kind) is not NotRequired)
        for name, kind in get_type_hints(row, include_extras=True).items()
    ]
