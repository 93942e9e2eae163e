"""What a graph or a task takes as its inputs."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from types import NoneType, UnionType
from typing import Annotated, Any, Self, Union, get_args, get_origin

from freeze.inputs.jobs import NUMBERS
from freeze.inputs.rows import bare
from freeze.tools import Task

_CELL_TYPES = (str, bool, *NUMBERS, date, datetime, time)
_WHOLE = re.compile(r"-?[0-9]+")
_PLAIN: dict[type, re.Pattern[str]] = {
    Decimal: re.compile(r"-?[0-9]+(\.[0-9]+)?"),
    date: re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}"),
    datetime: re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9:]{5,8}"),
}
_MONTH = re.compile(r"(19|20)[0-9]{2}-(0[1-9]|1[0-2])")
_CENTS = re.compile(r"-?[0-9]+\.[0-9]{1,2}")
_READS_COMMAS = re.compile(rb'",", "\."|(decimal|decimal_mark)=","')
_LIKE_A_CODE = re.compile(r"[0-9]+\.[0-9]{3}")


@dataclass(frozen=True)
class Expected:
    """One input. It must fit `annotation`, and gets the type `preferred` if it can be read so.

    What stays text may yet stand for a number or a day, which a tool or a line of code will read
    as Python does. `stands_for` is then Decimal, date or datetime; or `object`, if nothing tells.
    With `keeps_commas`, the code may read 12,50 itself, and would then take 12.50 for 1250. With
    `is_month`, it has met only texts like 2025-03.
    """

    annotation: Any = Any
    preferred: type | None = None
    stands_for: type | None = None
    keeps_commas: bool = False
    is_month: bool = False


@dataclass(frozen=True)
class Intake:
    """`check` takes one run's inputs, and raises InputError."""

    expected: Mapping[str, Expected]
    check: Callable[[dict[str, Any]], object]
    optional: Collection[str] = ()

    @classmethod
    def of_task(cls, task: Task, earlier: Sequence[Mapping[str, Any]] = ()) -> Self:
        """An input gets the type that it had in `earlier` runs, or else its parameter's."""
        expected = {}
        for name in task.slots:
            seen, taken = _seen(name, earlier), _taken_as(name, task)
            preferred = _one_of(map(type, seen)) if seen else taken
            if preferred is int and taken is not int:  # the next may have a fraction
                preferred = taken if taken in NUMBERS else float
            expected[name] = Expected(Any, preferred, _stands_for(seen, taken))
        return cls(expected, task.check_inputs)


def declared(
    name: str, annotation: Any, task: Task, runs: Sequence[Mapping[str, Any]], code: bytes = b""
) -> Expected:
    """An input of a graph, whose `code` was written for the inputs of these `runs`."""
    seen, taken = _seen(name, runs), _taken_as(name, task)
    has_read_a_point = any(_CENTS.fullmatch(str(value)) for value in seen)
    keeps_commas = not has_read_a_point and (taken is str or bool(_READS_COMMAS.search(code)))
    is_month = bool(seen) and all(_MONTH.fullmatch(str(value)) for value in seen)
    return Expected(annotation, None, _stands_for(seen, taken), keeps_commas, is_month)


def kinds_of(annotation: Any) -> tuple[Any, ...]:
    """The members of a union, or the one type."""
    return get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)


def _seen(name: str, runs: Sequence[Mapping[str, Any]]) -> list[Any]:
    return [run[name] for run in runs if run.get(name) is not None]


def _taken_as(name: str, task: Task) -> type | None:
    """The type of the tools' parameters that have this input's name."""
    return _one_of(
        kind
        for tool in task.tools
        for parameter in tool.signature.parameters.values()
        if bare(parameter.name) == bare(name) and parameter.annotation is not parameter.empty
        for kind in _unadorned(parameter.annotation)
    )


def _unadorned(annotation: Any) -> Iterable[Any]:
    for kind in kinds_of(annotation):
        if get_origin(kind) is Annotated:
            yield from _unadorned(get_args(kind)[0])
        elif kind is not NoneType:
            yield kind


def _one_of(kinds: Iterable[Any]) -> type | None:
    """The type of a cell that serves for all of these, if there is one."""
    found = list(kinds)
    if found and all(kind in NUMBERS for kind in found):
        return next(kind for kind in (Decimal, float, int) if kind in found)
    alike = found and found[0] in _CELL_TYPES and all(kind is found[0] for kind in found)
    return found[0] if alike else None


def _stands_for(seen: Sequence[Any], taken: type | None) -> type | None:
    """Code that was written for text in some other spelling must go on getting it."""
    meant = Decimal if taken in NUMBERS else taken if taken in _PLAIN else None
    texts = [value for value in seen if isinstance(value, str)]
    if not texts:
        return None if taken is str else meant or object
    if all(map(_WHOLE.fullmatch, texts)):  # amounts, or ids
        return Decimal if meant is Decimal else object
    if taken is str and all(map(_LIKE_A_CODE.fullmatch, texts)):
        return None
    return next((kind for kind, form in _PLAIN.items() if all(map(form.fullmatch, texts))), None)
