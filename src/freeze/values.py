"""The one codec that carries values to the worker, the trace and the store.

Plain JSON stays plain. Anything else is an object with a single key that starts with "$", such as
{"$decimal": "1.50"}. A user's dict of that same shape is wrapped in "$dict", so the two never mix.
The worker imports this module, so it uses the standard library alone.
"""

import binascii
import json
import math
import reprlib
from collections import Counter
from collections.abc import Callable, Iterable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from typing import Any

from freeze.errors import CodecError

__all__ = ["Record", "decode", "digest", "encode", "plain"]

_LARGEST_EXACT_INT = 2**53  # past this, other JSON readers round
_LONGEST_DECIMAL_INT = 2000  # bits; Python may refuse to print a longer one in base ten


class Record(dict[str, Any]):
    """The data of a pydantic model or a dataclass, read as `row.name` or as `row["name"]`.

    A field wins over a dict method of the same name, so that `order.items` is the order's items.
    Code that walks any record therefore calls `dict.items(record)`.
    """

    __slots__ = ()

    def __getattribute__(self, name: str) -> Any:
        if name in self and not name.startswith("__"):
            return self[name]
        return super().__getattribute__(name)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"this record has no field {name!r}; it has {', '.join(self)}")

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value

    def __reduce__(self) -> tuple[Any, ...]:
        return Record, (list(dict.items(self)),)


def encode(value: Any) -> Any:
    """The value as JSON data. Raises CodecError, naming the value, if it cannot be carried."""
    try:
        return _encode(value)
    except RecursionError:
        raise CodecError(
            f"Cannot carry a {type(value).__name__} that contains itself or is nested this deeply. "
            "Use flatter data."
        ) from None


def decode(data: Any) -> Any:
    """The value that `encode` turned into this data. Builds data only, and runs no code."""
    try:
        return _decode(data)
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError):
        raise CodecError(f"{reprlib.repr(data)} is not a value that freeze encoded.") from None


def plain(value: Any) -> Any:
    """A copy of a decoded value, in which each record is a plain dict."""
    if isinstance(value, dict):
        items = {key: plain(item) for key, item in dict.items(value)}
        return items if isinstance(value, Record) else type(value)(items)
    if isinstance(value, list | tuple | set):
        return type(value)(map(plain, value))
    return value


def digest(value: Any) -> str:
    """A SHA-256 of the value that does not depend on the order of dict keys or set members."""
    import hashlib

    return hashlib.sha256(_canonical(encode(value)).encode()).hexdigest()


def _canonical(data: Any) -> str:
    return json.dumps(_sort_pairs(data), sort_keys=True, separators=(",", ":"))


def _sort_pairs(data: Any) -> Any:
    if isinstance(data, list):
        return [_sort_pairs(item) for item in data]
    if not isinstance(data, dict):
        return data
    if _looks_tagged(data) and "$dict" in data:
        return {"$dict": sorted(_sort_pairs(data["$dict"]), key=_canonical)}
    return {key: _sort_pairs(item) for key, item in data.items()}


def _looks_tagged(mapping: dict[str, Any]) -> bool:
    return len(mapping) == 1 and next(iter(mapping)).startswith("$")


def _encode(value: Any) -> Any:
    if value is None or type(value) in (str, bool):
        return value
    match value:
        case Enum():
            return _encode(value.value)
        case str():
            return str.__str__(value)
        case int():
            return _encode_int(int(value))
        case float():
            return float(value) if math.isfinite(value) else {"$float": repr(float(value))}
        case list():
            return [_encode(item) for item in value]
        case Record():
            return {"$record": _encode_dict(dict.items(value))}
        case Counter():
            return {"$counter": _encode_dict(value.items())}
        case dict():
            return _encode_dict(value.items())
        case tuple():
            return {"$tuple": [_encode(item) for item in value]}
        case set():
            return {"$set": sorted(map(_encode, value), key=_canonical)}
        case frozenset():
            return {"$frozenset": sorted(map(_encode, value), key=_canonical)}
        case Decimal():
            return {"$decimal": str(value)}
        case datetime():
            return {"$datetime": _encode_clock(value)}
        case date():
            return {"$date": value.isoformat()}
        case time():
            return {"$time": _encode_clock(value)}
        case timedelta():
            return {"$timedelta": [value.days, value.seconds, value.microseconds]}
        case bytes() | bytearray():
            return {"$bytes": binascii.b2a_base64(value, newline=False).decode()}
    return _encode_object(value)


def _encode_int(value: int) -> Any:
    if abs(value) <= _LARGEST_EXACT_INT:
        return value
    return {"$int": str(value) if value.bit_length() <= _LONGEST_DECIMAL_INT else hex(value)}


def _encode_dict(items: Iterable[tuple[Any, Any]]) -> Any:
    pairs = [[_encode(key), _encode(item)] for key, item in items]
    if all(isinstance(key, str) for key, _ in pairs):
        plain = {key: item for key, item in pairs}  # noqa: C416
        if not _looks_tagged(plain):
            return plain
    return {"$dict": pairs}


def _encode_clock(value: datetime | time) -> str:
    """ISO 8601, then the zone's name and the fold in brackets where the value has them."""
    zone = getattr(value.tzinfo, "key", None)
    return value.isoformat() + (f"[{zone}]" if zone else "") + ("[fold]" if value.fold else "")


def _encode_object(value: Any) -> Any:
    import dataclasses
    from pathlib import PurePath
    from uuid import UUID

    kind = type(value)
    if isinstance(value, UUID):
        return {"$uuid": str(value)}
    if isinstance(value, PurePath):
        return {"$path": str(value)}
    if getattr(kind, "__pydantic_root_model__", False):
        return _encode(value.root)
    if dataclasses.is_dataclass(kind):
        names = [field.name for field in dataclasses.fields(kind)]
        return _encode(Record((name, getattr(value, name)) for name in names))
    if hasattr(kind, "model_fields"):
        names = [name for name, field in kind.model_fields.items() if not field.exclude]
        names += [*kind.model_computed_fields, *(value.model_extra or ())]
        return _encode(Record((name, getattr(value, name)) for name in names))
    raise CodecError(
        f"Cannot carry {reprlib.repr(value)}, of type {kind.__name__}. Use plain data: text, "
        "numbers, dates, lists, dicts, dataclasses or pydantic models."
    )


def _decode(data: Any) -> Any:
    if isinstance(data, list):
        return [_decode(item) for item in data]
    if isinstance(data, dict):
        if _looks_tagged(data):
            [(tag, body)] = data.items()
            return _DECODERS[tag](body)
        return {key: _decode(item) for key, item in data.items()}
    if data is None or isinstance(data, str | int | float):
        return data
    raise TypeError


def _decode_clock(kind: type[datetime] | type[time], text: str) -> datetime | time:
    stamp, _, zone = text.removesuffix("[fold]").partition("[")
    value = kind.fromisoformat(stamp).replace(fold=int(text.endswith("[fold]")))
    if not zone:
        return value
    from zoneinfo import ZoneInfo

    zoned = value.replace(tzinfo=ZoneInfo(zone.removesuffix("]")))
    # If the zone's rules changed since this was stored, the instant matters more than the name.
    return zoned if zoned.utcoffset() == value.utcoffset() else value


def _decode_uuid(text: str) -> Any:
    from uuid import UUID

    return UUID(text)


def _decode_path(text: str) -> Any:
    from pathlib import Path

    return Path(text)


_DECODERS: dict[str, Callable[[Any], Any]] = {
    "$bytes": lambda text: binascii.a2b_base64(text, strict_mode=True),
    "$counter": lambda counts: Counter(_decode(counts)),
    "$date": date.fromisoformat,
    "$datetime": lambda text: _decode_clock(datetime, text),
    "$decimal": Decimal,
    "$dict": lambda pairs: dict(_decode(pairs)),
    "$float": float,
    "$frozenset": lambda items: frozenset(_decode(items)),
    "$int": lambda text: int(text, 0),
    "$path": _decode_path,
    "$record": lambda fields: Record(_decode(fields)),
    "$set": lambda items: set(_decode(items)),
    "$time": lambda text: _decode_clock(time, text),
    "$timedelta": lambda parts: timedelta(*parts),
    "$tuple": lambda items: tuple(_decode(items)),
    "$uuid": _decode_uuid,
}
