"""JSON data as the values that it stands for."""

import binascii
import reprlib
from collections import Counter
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from freeze.errors import CodecError
from freeze.values.frames import Frame, Series
from freeze.values.kinds import ATOMS, Record, flat_copy, looks_tagged


def decode(data: Any) -> Any:
    """The value that `encode` turned into this data. Builds data only, and runs no code."""
    try:
        return _decode(data)
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError):
        raise CodecError(f"{reprlib.repr(data)} is not a value that freeze encoded.") from None


def _decode(data: Any) -> Any:
    if type(data) in ATOMS:
        return data
    if isinstance(data, list):
        return flat_copy(data) or [_decode(item) for item in data]
    if isinstance(data, dict):
        if looks_tagged(data):
            [(tag, body)] = data.items()
            return _DECODERS[tag](body)
        if ATOMS.issuperset(map(type, data.values())):
            return dict(data)
        return {key: _decode(item) for key, item in data.items()}
    if isinstance(data, str | int | float):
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


def _decode_frame(data: Any) -> Frame:
    layout = _decode(data)
    return Frame(map(dict, layout.pop("rows")), layout)


def _decode_series(data: Any) -> Series:
    layout = _decode(data)
    return Series(layout.pop("values"), layout)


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
    "$frame": _decode_frame,
    "$frozenset": lambda items: frozenset(_decode(items)),
    "$int": lambda text: int(text, 0),
    "$path": _decode_path,
    "$record": lambda fields: Record(_decode(fields)),
    "$series": _decode_series,
    "$set": lambda items: set(_decode(items)),
    "$time": lambda text: _decode_clock(time, text),
    "$timedelta": lambda parts: timedelta(*parts),
    "$tuple": lambda items: tuple(_decode(items)),
    "$uuid": _decode_uuid,
}
