"""On Python 3.11, pydantic refuses `typing.TypedDict` and takes only its backport."""

import sys
from collections.abc import Callable
from types import UnionType
from typing import Any, NotRequired, Union, get_args, get_origin, get_type_hints, is_typeddict

import typing_extensions


def backported(annotation: Any, within: tuple[Any, ...] = ()) -> Any:
    """The annotation, with each `typing.TypedDict` in it replaced by an equal backport."""
    if sys.version_info >= (3, 12):
        return annotation
    if is_typeddict(annotation):
        return _rebuild(annotation, within)
    return with_parts(annotation, lambda part: backported(part, within))


def with_parts(annotation: Any, change: Callable[[Any], Any]) -> Any:
    """The annotation, with what stands in its brackets changed."""
    arguments = get_args(annotation)
    changed = tuple(map(change, arguments))
    if changed == arguments:
        return annotation
    origin: Any = get_origin(annotation)
    origin = Union if origin is UnionType else origin
    return origin[changed if len(changed) > 1 else changed[0]]


def _rebuild(original: Any, within: tuple[Any, ...]) -> Any:
    if original in within:
        return dict
    try:
        hints = get_type_hints(original, include_extras=True)
    except NameError:
        return dict
    optional: Any = NotRequired
    fields = {}
    for name, hint in hints.items():
        marked = get_origin(hint) in (typing_extensions.Required, NotRequired)
        field = backported(hint, (*within, original))
        fields[name] = field if marked or name in original.__required_keys__ else optional[field]
    make: Any = typing_extensions.TypedDict
    rebuilt = make(original.__name__, fields)
    rebuilt.__doc__, rebuilt.__module__ = original.__doc__, original.__module__
    return rebuilt
