"""`ahead` and `together` in the worker: it finds each turn's first call, and the host makes it."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from functools import partial
from typing import Any, TypeVar

from freeze.errors import CodecError
from freeze.guards import GuardTripped
from freeze.values import encode

T = TypeVar("T")


class _Found(BaseException):
    """Carries a call out of the code that was about to make it."""


def paced(
    rows: Iterable[T],
    look: Callable[..., object],
    scouted: Callable[[list[Callable[[], object]]], Iterator[None]],
) -> Iterator[T]:
    """Each row once `scouted`, which is given a `look` at a copy of each, has come as far."""
    rows = rows if isinstance(rows, Collection) else list(rows)
    unpacks = getattr(getattr(look, "__code__", None), "co_argcount", 1) > 1

    def work(row: Any) -> object:
        return look(*deepcopy(row)) if unpacks else look(deepcopy(row))

    turns = scouted([partial(work, row) for row in rows])
    for row in rows:
        next(turns, None)
        yield row


class Overlap:
    def __init__(self, host: Mapping[str, Any]) -> None:
        self._host, self._is_looking = host, False

    def call(self, function: str, *given: Any) -> Any:
        if self._is_looking:
            raise _Found(function, *given)
        return self._host[function](*given)

    def ahead(self, rows: Iterable[Any], look: Callable[..., object]) -> Iterator[Any]:
        return paced(rows, look, self._scouted)

    def together(self, *reads: Callable[[], object]) -> None:
        for _ in self._scouted(reads):
            pass

    def _scouted(self, works: Iterable[Callable[[], object]]) -> Iterator[None]:
        if self._is_looking or "__ahead__" not in self._host:
            return
        calls: list[list[Any]] = []
        for work in works:
            if (call := self._first_call(work)) is None:
                break
            calls.append(call)
        try:
            encode(calls)
        except CodecError:
            return
        loop = self._host["__ahead__"](calls)
        while self._host["__turn__"](loop):
            yield

    def _first_call(self, work: Callable[[], object]) -> list[Any] | None:
        """Empty if it makes none, and None if the loop will stop here."""
        self._is_looking = True
        try:
            with suppress(Exception, GuardTripped):
                work()
                return []
        except _Found as found:
            return list(found.args)
        finally:
            self._is_looking = False
        return None
