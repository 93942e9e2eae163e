"""Tapes like a run's, each with one thing changed, on which drafts that did as well may part."""

from collections.abc import Collection, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

from freeze.guards import fields
from freeze.trace.likeness import is_number
from freeze_compiler.evidence.events import Event
from freeze_compiler.evidence.runs import Run
from freeze_compiler.evidence.wording import words
from freeze_compiler.evidence.world import LIMITS, World

_LONG, _LONGEST = 120, 1000  # rows


@dataclass(frozen=True)
class Variation:
    """`tool` is "" for an input, and `field` is "" for a whole result."""

    run: Run
    tool: str
    field: str
    value: Any
    case: str  # as a clause, such as "status is 'closed' in what get_order gives"


def variations(
    run: Run, world: World, names: Collection[str], constants: Sequence[Any]
) -> Iterator[Variation]:
    """Only fields among `names` are changed. Numbers also go to either side of `constants`."""
    evidence, asked = world.evidence, [it for call in run.reads for it in call.arguments.values()]
    for name, value in run.inputs.items():
        seen = [one.inputs[name] for one in evidence.runs]
        for other in _others(value, seen, constants) if value not in asked else ():
            varied = replace(run, inputs={**run.inputs, name: other})
            yield Variation(varied, "", name, other, f"{name} is {other!r}")
    reads = [call for call in run.reads if not call.error and "." not in call.tool]
    for call in reads[:6]:
        alike = [it.result for one in evidence.runs for it in one.reads if it.tool == call.tool]
        if isinstance(call.result, list) and call.result:
            yield _with_rows(run, call, [], "no rows")
            more = [row for rows in alike if isinstance(rows, list) for row in rows[:20]]
            if more := [row for row in more if row not in call.result]:
                yield _with_rows(run, call, [*call.result, *more], "more rows")
            asked_for = (call.arguments.get(name) for name in LIMITS)
            size = next(filter(is_number, asked_for), world.page_size(call.tool))
            rows = _lengthened([*call.result, *more], min(int(size or _LONG), _LONGEST))
            yield _with_rows(run, call, rows, f"a full page of {size}" if size else "many rows")
        for name, value in dict(fields(call.result)).items():
            seen = [it for key, it in fields(alike) if key == name] if name in names else []
            coded = isinstance(value, str) and any(map(str.isdigit, value))
            # No tool would give rows that are unlike what it was asked for.
            echoed = str(value).casefold() in (str(it).casefold() for it in call.arguments.values())
            is_fixed = coded or echoed or "id" in words(name)
            for other in _others(value, seen, constants) if seen and not is_fixed else ():
                changed = replace(
                    call, result=_set(call.result, name, other), raw=_set(call.raw, name, other)
                )
                case = f"{name} is {other!r} in what {call.tool} gives"
                yield Variation(_with(run, call, changed), call.tool, name, other, case)


def _others(value: Any, seen: Sequence[Any], constants: Sequence[Any]) -> list[Any]:
    """A value that every row is given also makes them tie."""
    if isinstance(value, bool):
        return [not value]
    if is_number(value):
        near = sorted((it for it in constants if it > 2), key=lambda it: abs(it - float(value)))
        edges = [it + step for it in near[:2] for step in (-1, 0, 1)]
        return [type(value)(it) for it in (value * 10, value / 10, *edges)]
    if isinstance(value, str):
        return [next((one for one in seen if one != value), "something else")]
    return [[]] if isinstance(value, list) and value else []


def _lengthened(rows: list[Any], size: int) -> list[Any]:
    """Copies of the rows fill it up, with other ids, so they also tie with them."""

    def copy(row: Any, turn: int) -> Any:
        if not (turn and isinstance(row, dict)):
            return row
        ids = ((name, it) for name, it in dict.items(row) if "id" in words(str(name)))
        new = {name: it + 9000 * turn if is_number(it) else f"{it}{turn}" for name, it in ids}
        return type(row)({**row, **new})

    return [copy(rows[n % len(rows)], n // len(rows)) for n in range(size)]


def _set(result: Any, name: str, value: Any) -> Any:
    """A copy, with this field changed wherever it stands."""
    result = deepcopy(result)
    parts = [result, *(part for _, part in fields(result))]
    for part in [it for one in parts for it in (one if isinstance(one, list) else [one])]:
        if isinstance(part, dict) and name in part:
            part[name] = value
    return result


def _with_rows(run: Run, call: Event, rows: list[Any], said: str) -> Variation:
    varied = _with(run, call, replace(call, result=rows, raw=rows))
    return Variation(varied, call.tool, "", rows, f"{call.tool} gives {said}")


def _with(run: Run, call: Event, changed: Event) -> Run:
    return replace(run, events=tuple(changed if one is call else one for one in run.events))
