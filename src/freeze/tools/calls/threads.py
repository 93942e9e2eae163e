"""Whether a tool holds something that works only on the present thread."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from types import FunctionType, MethodType
from typing import Any

from freeze.system.deadlines import at_once

_MOST_OBJECTS = 100


def is_tied_to_this_thread(function: Callable[..., Any]) -> bool:
    return any(map(_is_tied, islice(_within_reach(function), _MOST_OBJECTS)))


def _is_tied(held: object) -> bool:
    if issubclass(type(held), threading.local):
        return bool(vars(held))
    if issubclass(type(held), sqlite3.Connection):
        return _opens(held) and not at_once([partial(_opens, held)])[0]
    return False


def _opens(connection: Any) -> bool:
    with suppress(sqlite3.ProgrammingError):
        connection.cursor().close()
        return True
    return False


def _within_reach(function: object) -> Iterator[object]:
    """What its code names, and what that holds in turn, nearest first."""
    queue, seen = [function], {id(function)}
    names: set[str] = set()
    for held in queue:
        yield held
        new = {id(it): it for it in _parts(held, names) if id(it) not in seen}
        seen |= new.keys()
        queue += new.values()


def _parts(held: Any, names: set[str]) -> Iterator[object]:
    """Only attributes that some code so far names, and no property, which might do anything."""
    kind = type(held)
    if kind is FunctionType:
        names.update(held.__code__.co_names)
        for cell in held.__closure__ or ():
            with suppress(ValueError):  # a variable that is not set yet
                yield cell.cell_contents
        yield from (held.__globals__.get(name) for name in held.__code__.co_names)
    elif kind is MethodType:
        yield from (held.__func__, held.__self__)
    elif kind is partial:
        yield from (held.func, *held.args, *held.keywords.values())
    else:
        with suppress(AttributeError, TypeError):
            for own in (object.__getattribute__(held, "__dict__"), vars(kind)):
                yield from (own.get(name) for name in sorted(names & own.keys()))
