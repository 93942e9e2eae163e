"""Types as JSON Schemas, so that the code can name one to a host function."""

from datetime import date, datetime, time
from decimal import Decimal
from enum import Enum
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

_SIMPLE: dict[Any, dict[str, Any]] = {
    NoneType: {"type": "null"},
    bool: {"type": "boolean"},
    int: {"type": "integer"},
    float: {"type": "number"},
    str: {"type": "string"},
    list: {"type": "array"},
    dict: {"type": "object"},
    Decimal: {"type": "string", "format": "decimal"},
    date: {"type": "string", "format": "date"},
    datetime: {"type": "string", "format": "date-time"},
    time: {"type": "string", "format": "time"},
}


def is_kind(value: object) -> bool:
    return isinstance(value, type) or get_origin(value) is not None


def schema_of(kind: Any) -> dict[str, Any]:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Literal:
        return {"enum": list(parts)}
    if origin in (Union, UnionType):
        return {"anyOf": [schema_of(part) for part in parts]}
    if origin is list and parts:
        return {"type": "array", "items": schema_of(parts[0])}
    if origin is dict and parts[:1] == (str,):
        return {"type": "object", "additionalProperties": schema_of(parts[1])}
    if kind in _SIMPLE:
        return _SIMPLE[kind]
    if isinstance(kind, type) and issubclass(kind, Enum):
        return {"enum": [member.value for member in kind]}
    if is_typeddict(kind) or hasattr(kind, "__dataclass_fields__"):
        fields = {name: schema_of(part) for name, part in get_type_hints(kind).items()}
        return {"type": "object", "properties": fields, "required": list(fields)}
    raise TypeError(
        f"{kind!r} cannot be passed as a type. Use bool, int, float, str, Decimal, date, datetime, "
        "time, a Literal, or a list, union, dataclass or TypedDict of those."
    )
