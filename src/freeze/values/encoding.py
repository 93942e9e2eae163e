"""Values as JSON data, within the limits, and their digests."""

import binascii
import json
import math
import reprlib
from collections import Counter
from collections.abc import Collection
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from functools import partial
from operator import ge, itemgetter
from typing import Any

from freeze.errors import CodecError, LimitError
from freeze.limits import MB, VALUE_DEPTH, VALUE_ITEMS, VALUE_TEXT
from freeze.values.frames import Frame, Series, from_pandas
from freeze.values.kinds import ATOMS, MANY, Record, are_rows, looks_tagged

_LARGEST_EXACT_INT = 2**53  # past this, other JSON readers round
_LONGEST_DECIMAL_INT = 2000  # bits; Python may refuse to print a longer one in base ten
_MOST_FLAT, _LONGEST_FLAT = 32, 1000
_TEXT, _NUMBERS = frozenset({str}), frozenset({int, float, bool})
_is_exact = partial(ge, _LARGEST_EXACT_INT)  # which a NaN is not
_compact = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


def encode(value: Any) -> Any:
    """The value as JSON data. Raises CodecError if it cannot be carried, or is past a limit."""
    if is_flat(value):
        return value.copy() if type(value) is dict else value
    return _Encoder(VALUE_DEPTH, VALUE_ITEMS, VALUE_TEXT).whole(value)


def is_flat(value: Any) -> bool:
    """Whether it is a short text, a small number or None, or a small dict of those by name.

    Most values are. Each is its own encoding, and has nothing in it that can be changed.
    """
    if type(value) is not dict:
        members: Collection[Any] = (value,)
    elif len(members := value.values()) > _MOST_FLAT:
        return False
    else:
        for key in value:
            if type(key) is not str or key[:1] == "$" or len(key) > _LONGEST_FLAT:
                return False
    for item in members:
        if (kind := type(item)) is str:
            if len(item) > _LONGEST_FLAT:
                return False
        elif not (item is None or (kind in (int, bool) and abs(item) <= _LARGEST_EXACT_INT)):
            return False
    return True


def as_content(data: bytes) -> str | bytes:
    """A file's content as it is recorded: as text where it is that, so that people can read it."""
    try:
        return data if b"\0" in data else data.decode()
    except UnicodeDecodeError:
        return data


def digest(value: Any) -> str:
    """A SHA-256 of the value that does not depend on the order of dict keys or set members."""
    import hashlib

    if is_flat(value):
        return hashlib.sha256(_compact(value).encode()).hexdigest()
    # No limits: what is digested may be many values together, such as a whole trace.
    data = _Encoder(math.inf, math.inf, math.inf).whole(value)
    return hashlib.sha256(_canonical(data).encode()).hexdigest()


def _canonical(data: Any) -> str:
    return _compact(_sort_pairs(data))


def _sort_pairs(data: Any) -> Any:
    if type(data) in ATOMS:
        return data
    if isinstance(data, list):
        return [_sort_pairs(item) for item in data]
    if len(data) == 1 and "$dict" in data:
        return {"$dict": sorted(_sort_pairs(data["$dict"]), key=_compact)}
    if ATOMS.issuperset(map(type, data.values())):
        return data
    return {key: _sort_pairs(item) for key, item in data.items()}


class _Encoder:
    """Encodes one value, and gives up as soon as it has used the room that it was given."""

    def __init__(self, depth: float, items: float, text: float) -> None:
        self._depth, self._items, self._text = depth, items, text

    def whole(self, value: Any) -> Any:
        try:
            return self._encode(value)
        except RecursionError:
            raise _too_deep() from None

    def _encode(self, value: Any) -> Any:
        kind = type(value)  # the commonest kinds first, for speed
        if kind is str:
            self._text -= len(value)
            if self._text < 0:
                raise _too_long()
            return value
        if value is None or kind is bool or (kind is int and abs(value) <= _LARGEST_EXACT_INT):
            return value
        if kind is float and value - value == 0:  # so it is finite
            return value
        if kind is list:
            return self._members(value)
        if kind is dict:
            return self._dict(value)
        if kind is Record:
            return {"$record": self._pairs(dict.items(value))}
        if kind is Decimal:
            return {"$decimal": self._encode(str(value))}
        match value:
            case Enum():
                return self._encode(value.value)
            case str():
                return self._encode(str.__str__(value))
            case int():
                if abs(value) <= _LARGEST_EXACT_INT:
                    return int(value)
                self._spend(value.bit_length() // 8)
                return {"$int": _spell_int(int(value))}
            case float():
                return float(value) if math.isfinite(value) else {"$float": repr(float(value))}
            case Frame():
                return {
                    "$frame": {"rows": self._members(value), **self._pairs(value.layout.items())}
                }
            case Series():
                cells = self._pairs(value.items())
                return {"$series": {"values": cells, **self._pairs(value.layout.items())}}
            case list():
                return self._members(value)
            case Record():
                return {"$record": self._pairs(dict.items(value))}
            case Counter():
                return {"$counter": self._pairs(value.items())}
            case dict():
                return self._pairs(value.items())
            case tuple():
                return {"$tuple": self._members(value)}
            case set():
                return {"$set": sorted(self._members(value), key=_canonical)}
            case frozenset():
                return {"$frozenset": sorted(self._members(value), key=_canonical)}
            case Decimal():
                return {"$decimal": self._encode(str(value))}
            case datetime() if value != value:  # pandas' NaT
                return None
            case datetime():
                return {"$datetime": _encode_clock(value)}
            case date():
                return {"$date": value.isoformat()}
            case time():
                return {"$time": _encode_clock(value)}
            case timedelta():
                return {"$timedelta": [value.days, value.seconds, value.microseconds]}
            case bytes() | bytearray():
                self._spend(len(value))
                return {"$bytes": binascii.b2a_base64(value, newline=False).decode()}
        return self._object(value)

    def _members(self, members: Collection[Any]) -> list[Any]:
        self._enter(len(members))
        if len(members) >= MANY and self._are_own_encoding(members):
            encoded = list(members)
        else:
            encoded = self._table(members) or [self._encode(member) for member in members]
        self._depth += 1
        return encoded

    def _table(self, members: Collection[Any]) -> list[Any] | None:
        """Rows with the same names, by the column, since most columns are their own encoding."""
        if not are_rows(members):
            return None
        names, *others = set(map(tuple, members))
        if others or not _TEXT.issuperset(map(type, names)):
            return None
        self._enter(len(members) * len(names))
        self._spend(len(members) * sum(map(len, names)))
        rows = list(map(dict.copy, members))
        for name in names:
            if not self._are_own_encoding(list(map(itemgetter(name), rows))):
                for row in rows:
                    row[name] = self._encode(row[name])
        self._depth += 1
        return rows

    def _are_own_encoding(self, cells: Collection[Any]) -> bool:
        """Whether all are texts, or all small numbers, but for None. If so, they are counted."""
        kinds = set(map(type, cells)) - {type(None)}
        if kinds <= _TEXT:
            self._spend(sum(map(len, filter(None, cells))))
            return True
        return kinds <= _NUMBERS and all(map(_is_exact, map(abs, filter(None, cells))))

    def _dict(self, value: dict[Any, Any]) -> Any:
        """As `_pairs`, and quicker for a row: several names, most with a text or a small number."""
        if len(value) < 2 or not _TEXT.issuperset(map(type, value)):
            return self._pairs(value.items())
        self._enter(len(value))
        row, length = value.copy(), 0
        for key, item in value.items():
            length += len(key)
            if (kind := type(item)) is str:
                length += len(item)
            elif not (kind in _NUMBERS and abs(item) <= _LARGEST_EXACT_INT):
                row[key] = self._encode(item)
        self._spend(length)
        self._depth += 1
        return row

    def _pairs(self, items: Collection[tuple[Any, Any]]) -> Any:
        self._enter(len(items))
        pairs, all_text = [], True
        for key, item in items:
            key = self._encode(key)
            all_text = all_text and type(key) is str
            pairs.append([key, self._encode(item)])
        self._depth += 1
        if all_text and not looks_tagged(plain := dict(pairs)):
            return plain
        return {"$dict": pairs}

    def _object(self, value: Any) -> Any:
        import dataclasses
        from pathlib import PurePath
        from uuid import UUID

        kind = type(value)
        if isinstance(value, UUID):
            return {"$uuid": str(value)}
        if isinstance(value, PurePath):
            return {"$path": self._encode(str(value))}
        if (table := _untabled(value)) is not value:
            return self._encode(table)
        if getattr(kind, "__pydantic_root_model__", False):
            return self._encode(value.root)
        if dataclasses.is_dataclass(kind):
            names = [field.name for field in dataclasses.fields(kind)]
        elif hasattr(kind, "model_fields"):
            names = [name for name, field in kind.model_fields.items() if not field.exclude]
            names += [*kind.model_computed_fields, *(value.model_extra or ())]
        else:
            raise CodecError(
                f"Cannot carry {reprlib.repr(value)}, of type {kind.__name__}. Use plain data: "
                "text, numbers, dates, lists, dicts, dataclasses or pydantic models."
            )
        return {"$record": self._pairs([(name, getattr(value, name)) for name in names])}

    def _enter(self, items: int) -> None:
        self._depth -= 1
        self._items -= items
        if self._depth < 0:
            raise _too_deep()
        if self._items < 0:
            raise LimitError(
                f"Cannot carry a value of more than {VALUE_ITEMS:,} items. Pass it a page "
                "at a time, or as a file's path."
            )

    def _spend(self, length: int) -> None:
        self._text -= length
        if self._text < 0:
            raise _too_long()


def _too_long() -> LimitError:
    return LimitError(
        f"Cannot carry a value with more than {VALUE_TEXT // MB} MB of text "
        "and bytes. Pass it a page at a time, or as a file's path."
    )


def _untabled(value: Any) -> Any:
    """Plain data for a value of numpy's or pandas', neither of which is imported to find out."""
    library = type(value).__module__.partition(".")[0]
    # numpy would give a time in nanoseconds as a bare int.
    if library == "numpy" and hasattr(value, "tolist") and value.dtype.kind not in "mM":
        return value.tolist()
    return from_pandas(value)


def _too_deep() -> LimitError:
    return LimitError(
        f"Cannot carry a value that contains itself or is nested more than {VALUE_DEPTH} "
        "deep. Use flatter data."
    )


def _spell_int(value: int) -> str:
    return str(value) if value.bit_length() <= _LONGEST_DECIMAL_INT else hex(value)


def _encode_clock(value: datetime | time) -> str:
    """ISO 8601, then the zone's name and the fold in brackets where the value has them."""
    zone = getattr(value.tzinfo, "key", None)
    return value.isoformat() + (f"[{zone}]" if zone else "") + ("[fold]" if value.fold else "")
