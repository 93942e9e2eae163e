"""What a draft finds defined in the worker, besides its tools. The host sends this file's text."""

from collections import Counter
from collections.abc import Callable, Iterator, Sized
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cache
from typing import Any

from freeze.errors import CodecError
from freeze.executor.worker import drafts
from freeze.values import Record, encode

OPAQUE = "<opaque>"
_ATOMS = (type(None), bool, int, float, str, bytes, Decimal, date, datetime, time, timedelta)


def install(names: dict[str, Any]) -> None:
    """`names` are the draft's built-ins, which hold the host's two functions."""
    drafts.install(names)
    names["__watch__"] = _watch(names["__seen__"])
    names |= {"__sight__": _sight(names["__seen__"]), "__globals__": globals, "__locals__": locals}


def _watch(tell: Callable[..., Any]) -> Callable[..., Any]:
    told: dict[Any, list[Any]] = {}

    def watch(key: Any, value: Any, most: int = 8) -> Any:
        """Tells the host the first few different values under this key."""
        earlier = told.setdefault(key, [])
        if len(earlier) < most:
            try:
                data = encode(sketch := _sketch(value))
            except (CodecError, RecursionError):
                data = encode(sketch := _opaque(value, None))
            if data not in earlier:
                earlier.append(data)
                tell(key, sketch)
        return value

    return watch


def _sight(tell: Callable[..., Any]) -> Callable[..., None]:
    told: Counter[Any] = Counter()
    compiled = cache(lambda text: compile(f"({text})", "<sight>", "eval"))

    def sight(key: Any, texts: str, outer: dict[str, Any], own: dict[str, Any], most: int) -> None:
        """Tells the host the small parts of some expressions, the first few times for this key."""
        told[key] += 1
        if told[key] <= most:
            found: dict[str, Any] = {}
            scope = outer | own
            for text in filter(None, texts.split("\0")):
                with suppress(Exception):
                    found.update(_parts(text, eval(compiled(text), scope), 4))
            tell(key, found)

    return sight


def _parts(text: str, value: Any, depth: int) -> Iterator[tuple[str, Any]]:
    """The atoms of a value and its records, and the lengths of its lists, each by its code."""
    if getattr(value, "ndim", None) == 0:  # one of numpy's numbers
        value = value.item()
    if type(value) in _ATOMS:
        yield from [(text, value)] * (not isinstance(value, str | bytes) or len(value) <= 2000)
        return
    names = getattr(value, "_fields", None) or getattr(type(value), "__dataclass_fields__", ())
    is_row = isinstance(value, dict) or type(value).__name__ == "Series"
    fields = {f"{text}.{name}": getattr(value, name) for name in names}
    if isinstance(value, Sized) and not names:
        yield f"len({text})", len(value)
        if len(value) <= 40 and is_row:
            items = dict.items(value) if isinstance(value, dict) else value.items()  # type: ignore[attr-defined]
            fields = {f"{text}[{key!r}]": item for key, item in items if type(key) is str}
        if type(value) is tuple and len(value) <= 8:
            fields = {f"{text}[{place}]": item for place, item in enumerate(value)}
        if type(value) in (list, tuple) and len(value) <= 40:
            yield from [(text, value)] * all(type(one) in _ATOMS for one in value)  # type: ignore[attr-defined]
    for inner, item in fields.items() if depth else ():
        yield from _parts(inner, item, depth - 1)


def _sketch(value: Any) -> Any:
    """The value, with a note in place of each part that the codec would not give back as it is."""
    kind = type(value)
    if kind in _ATOMS:
        return value
    if kind in (list, tuple):
        return kind(map(_sketch, value))
    if kind in (set, frozenset) and all(_sketch(one) == one for one in value):
        return value
    if kind in (dict, Record, Counter) and all(_sketch(key) == key for key in dict.keys(value)):
        return kind({key: _sketch(item) for key, item in dict.items(value)})
    try:
        encode(value)
    except CodecError:
        return _opaque(value, None)
    return _opaque(value, value)


def _opaque(value: Any, data: Any) -> Any:
    return {OPAQUE: f"{type(value).__module__}.{type(value).__qualname__}", "data": data}
