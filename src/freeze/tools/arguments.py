"""One call's arguments: as its code asked for it, and as it is shown, journalled and made."""

import dataclasses
from collections.abc import Mapping
from contextlib import suppress
from copy import copy, deepcopy
from decimal import Decimal
from enum import Enum
from typing import Any, NamedTuple

from freeze.errors import CodecError
from freeze.tools.tool import Tool
from freeze.values import carried, encode, plain

_UNCHANGING = frozenset({str, int, float, bool, type(None), Decimal})


class Arguments(NamedTuple):
    """`values` are what the tool takes. `asked` is what a trace keeps, so that code can repeat it.

    They differ where a validator or a default factory of the user's has been at work, which must
    not happen to one value twice.
    """

    asked: dict[str, Any]
    values: dict[str, Any]


def checked(tool: Tool, bound: Mapping[str, Any]) -> Arguments:
    """Raises ArgumentError and CodecError."""
    values = tool.validate(carried(bound))
    asked = {name: it if tool.transforms(name) else values[name] for name, it in bound.items()}
    return Arguments(carried(asked), values)


def in_full(tool: Tool, values: Mapping[str, Any]) -> dict[str, Any]:
    """As data, with the defaults that are data too. What a server will put in is not known."""
    is_ours = not hasattr(tool.function, "__signature__")
    full = {}
    for name, parameter in tool.signature.parameters.items():
        if name in values:
            full[name] = carried(values[name])
        elif parameter.default is not None or is_ours:
            with suppress(CodecError):
                full[name] = carried(parameter.default)
    return full


def as_kept(tool: Tool, values: Mapping[str, Any], kept: Mapping[str, Any]) -> dict[str, Any]:
    """What the journal `kept`, in the types of these values.

    A validator or a default may give another value by now, and what was approved must be made.
    """
    now = tool.with_defaults(values)
    then = {name: _as_kept(now[name], it) for name, it in kept.items() if name in now}
    return {**values} | {name: it for name, it in then.items() if it is not now[name]}


def copied(values: dict[str, Any]) -> dict[str, Any]:
    """For code of the user's, which may change what it is given."""
    return values.copy() if _UNCHANGING.issuperset(map(type, values.values())) else deepcopy(values)


def _as_kept(value: Any, kept: Any) -> Any:
    with suppress(CodecError):
        if encode(value) == encode(kept):
            return value
    if isinstance(value, Enum):
        return type(value)(kept)
    if isinstance(kept, dict) and (dataclasses.is_dataclass(value) or hasattr(value, "model_dump")):
        value = copy(value)
        for name, part in dict.items(kept):
            if name in getattr(value, "__dict__", ()) or name in getattr(value, "__slots__", ()):
                object.__setattr__(value, name, _as_kept(getattr(value, name), part))
        return value
    if isinstance(kept, dict) and isinstance(value, dict):
        return {name: _as_kept(value.get(name), part) for name, part in dict.items(kept)}
    if type(value) in (list, tuple) and type(kept) is type(value) and len(kept) == len(value):
        return type(value)(map(_as_kept, value, kept))
    return plain(kept)
