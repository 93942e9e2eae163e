"""Which variables a step changed. Keeps no value alive, and runs none of the agent's code."""

import sys
from collections import deque
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import date, time, timedelta
from decimal import Decimal
from itertools import chain, islice
from types import FunctionType, ModuleType
from typing import Any

_PARTS = 1000  # of one value, that are looked at
_BY_REPR = frozenset({type(None), bool, float, complex, Decimal, date, time, timedelta})
_COLLECTIONS = (list, tuple, set, frozenset, deque, bytearray)


class Changes:
    def __init__(self, variables: dict[str, Any], ignored: Collection[str]) -> None:
        self._variables, self._ignored = variables, ignored
        self._seen: dict[str, tuple[int, bool]] = {}
        self.since_last(())

    def since_last(self, assigned_into: Collection[str]) -> list[str]:
        """A value that is too large to see whole also counts if the code assigns into it."""
        before, now = self._seen, {}
        for name, value in list(self._variables.items()):
            if self._counts(name, value):
                now[name] = _fingerprint(value)
        self._seen = now
        unsure = {name for name in assigned_into if name in now and not now[name][1]}
        return sorted(
            unsure | {name for name in {*before, *now} if before.get(name) != now.get(name)}
        )

    def _counts(self, name: object, value: Any) -> bool:
        if not isinstance(name, str) or name.startswith("__") or name in self._ignored:
            return False
        return not issubclass(type(value), ModuleType)


def _fingerprint(value: Any) -> tuple[int, bool]:
    """A hash of the value's outermost parts, and whether those are all of it."""
    marks: list[object] = []
    parts, whole = [value], True
    for part in parts:
        kind = type(part)
        if kind is str or kind is bytes:
            marks.append(hash(part))
        elif kind is int:
            marks.append((part < 0, hash(abs(part)), part.bit_length()))
        elif type(kind) is type and kind in _BY_REPR:
            marks.append(repr(part))
        else:
            mark, inner = _look_into(part, kind)
            room = _PARTS - len(parts)
            parts += islice(inner or (), room)
            whole = whole and inner is not None and len(parts) < _PARTS
            marks.append(mark)
        marks.append(id(kind))
    return hash((*marks, whole or id(value))), whole


def _look_into(value: Any, kind: type) -> tuple[object, Iterable[Any] | None]:
    """A mark for the value itself, and its parts if they can be seen."""
    if issubclass(kind, dict):
        return dict.__len__(value), chain.from_iterable(dict.items(value))
    for base in _COLLECTIONS:
        if issubclass(kind, base):
            return base.__len__(value), base.__iter__(value)
    with suppress(Exception):
        if (numpy := sys.modules.get("numpy")) and kind is numpy.ndarray:
            return (value.shape, hash(value.flat[: _PARTS * 100].tobytes()), id(value)), None
        if (pandas := sys.modules.get("pandas")) and kind in (pandas.DataFrame, pandas.Series):
            top = value.iloc[: _PARTS // 10]
            labels = [list(axis[:_PARTS]) for axis in value.axes]
            return (value.shape, repr([labels, top.to_numpy().tolist()]), id(value)), None
        if kind is not FunctionType and not issubclass(kind, type | ModuleType):
            return id(value), [object.__getattribute__(value, "__dict__")]
    return id(value), None
