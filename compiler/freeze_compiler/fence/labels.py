"""A flag, a status or another field of few values, which the program does not look at."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import libcst as cst

from freeze.guards import day_in, fields, number_in
from freeze.trace.likeness import is_number
from freeze_compiler.drafts.changes import Change, Insert
from freeze_compiler.drafts.syntax import called, find
from freeze_compiler.evidence.values import columns_of
from freeze_compiler.fence.survey import Point, Survey, seen_among
from freeze_compiler.fence.usage import counted, path_in, path_of

_STATE = re.compile(r"(?i)stat|kind|type|unit|currency")


def of_rows(survey: Survey) -> Iterator[Change]:
    """In bulk, a field is held only if it had one value in every row."""
    for call in survey.reads():
        calls = [one for one in survey.calls(called(call)) if not one.error]
        named = survey.name_of(call)
        rows = [it for one in calls for it in (_bulk(one.result) if named else [one.result])]
        asked = {name for one in calls for name in one.arguments}
        sought = {str(it).casefold() for one in calls for it in one.arguments.values() if it}
        held = {
            name: seen_among(values)
            for name, values in columns_of(rows).items()
            if len(values) > 2 and name not in asked and _is_steady(values)
            if not any(len(it) > 2 and it in str(values[0]).casefold() for it in sought)
            if not survey.usage.mentions(name) and _is_label(survey, values)
            if _across_runs(survey, called(call), name) > 1 or isinstance(values[0], bool | None)
        }
        if held:
            yield from survey.on_result(call, "expect_fields", repr(held))


def at_hand(survey: Survey) -> Iterator[Change]:
    runs = survey.evidence.runs
    columns = columns_of([(run.inputs, [it.result for it in run.reads]) for run in runs])
    for point in survey.points:
        for text, values in point.values.items():
            path = path_in(text)
            is_data = path[-1] in columns if path[1:] else path[:1] in survey.from_outside
            if not is_data or survey.usage.is_used(path) or is_echo(point, text):
                continue
            seen = seen_among(values)
            if counted(text):
                held = seen == [0]
            elif _is_looped(point, path[0]):
                everywhere = seen_among(columns.get(path[-1], []))
                held = len(seen) == 1 and len(values) > 1 and 1 < len(everywhere) <= 4
            else:
                steady = seen == [None] or (len(seen) == 1 and len(values) > 2)
                few = _is_few(values := _everywhere(survey, text))
                held = steady or (few and _may_matter(survey, path[-1], seen_among(values)))
            if (
                held
                and repr(seen) != "[False, True]"
                and _is_label(survey, seen)
                and point.is_new(text, repr(seen))
            ):
                guard = point.guard("expect_among", text, repr(seen), repr(survey.name(text)))
                yield guard
                yield from _near_the_limit(point, text, guard.text)


def _near_the_limit(point: Point, text: str, guard: str) -> Iterator[Change]:
    """A field that was steady on one way may bear on the test, where no run came near its limit."""
    fork = next((it for it in point.earlier if it.place in point.place.within), None)
    if fork and text in fork.values and isinstance(fork.place.statement, cst.If):
        for side in (it.left for it in find(fork.place.statement.test, cst.Comparison)):
            tested = next((it for it in fork.values if path_in(it) == (path_of(side) or None)), "")
            ours = [it for it in point.values.get(tested, ()) if is_number(it)]
            theirs = [it for it in fork.values.get(tested, ()) if is_number(it) and it not in ours]
            if ours and theirs and not counted(tested):
                low, high = sorted(
                    [max(theirs), min(ours)]
                    if max(theirs) < min(ours)
                    else [max(ours), min(theirs)]
                )
                yield Insert(fork.place.statement, f"if {low} < {tested} < {high}:\n    {guard}")


def _is_steady(values: Sequence[Any]) -> bool:
    first = repr(values[0])
    return all(repr(one) == first for one in values)


def _is_few(values: Sequence[Any]) -> bool:
    is_flag = all(isinstance(one, bool | None) for one in values)
    return is_flag or 2 * len(seen_among(values)) <= len(values)


def _may_matter(survey: Survey, name: str, values: Sequence[Any]) -> bool:
    """Two words in five runs may be chance, unless the field is a state, or a tool tells of it."""
    told = " ".join(spec.description for spec in survey.evidence.tools.values()).casefold()
    is_told = any(str(one).casefold() in told for one in (name, *values))
    is_measure = all((number_in(one) or 0) > 9 for one in values)
    by_kind = not is_measure and (is_told or not isinstance(values[0], str))
    return not values[1:] or by_kind or bool(_STATE.search(name))


def _is_label(survey: Survey, values: Sequence[Any]) -> bool:
    """A date is none: a graph must still work next month."""
    return survey.may_quote(seen_among(values)) and not any(map(day_in, seen_among(values)))


def _everywhere(survey: Survey, text: str) -> list[Any]:
    """The value in each different record, if there are two such, or else in each run."""
    seen = [one for point in survey.points for one in point.sights if text in one.values]
    by_run = {one.run: one for one in seen}.values()
    own = path_in(text)[:-1]
    by_record = {
        repr([it for name, it in one.values.items() if own and path_in(name)[:-1] == own]): one
        for one in by_run
    }
    return [one.values[text] for one in (by_record.values() if len(by_record) > 1 else by_run)]


def _is_looped(point: Point, name: str) -> bool:
    return point.place.in_loop and name not in point.place.within[0].bound - _rebound(point)


def _rebound(point: Point) -> set[str]:
    """The variables that differ between the sights of one run."""
    first = {one.run: one for one in reversed(point.sights)}
    varied = (
        t
        for one in point.sights
        for t, it in one.values.items()
        if first[one.run].values.get(t) != it
    )
    return {path[0] for text in set(varied) if (path := path_in(text))}


def _bulk(result: Any) -> list[Any]:
    """A result's lists. Its other fields are seen at the writes."""
    parts = result.values() if isinstance(result, dict) else [result]
    return [one for one in parts if isinstance(one, list)]


def is_echo(point: Point, text: str) -> bool:
    """Whether a field only says again what its look-up was asked."""
    path, sight = path_in(text), point.sights[0]
    value = sight.values[text]
    calls = (one for one in sight.run.reads if path[1:] and value in one.arguments.values())
    return any((path[-1], value) in fields(one.result) for one in calls)


def _across_runs(survey: Survey, tool: str, name: str) -> int:
    runs = survey.evidence.runs
    return sum(name in columns_of([it.result for it in x.reads if it.tool == tool]) for x in runs)
