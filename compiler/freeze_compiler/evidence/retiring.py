"""Finds the traces that were recorded before a tool changed, so that old and new are not mixed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from freeze.guards import is_refusal
from freeze.tools import ToolSpec, is_built_in
from freeze.tools.signatures import changes
from freeze.trace import Call, Trace
from freeze.values import as_rows

Place = tuple[str, ...]  # a tool, then the keys that lead to a record in its result
Records = Mapping[Place, Sequence[Mapping[Any, Any]]]


def retired(traces: Mapping[str, Trace], tools: Iterable[ToolSpec] = ()) -> dict[str, str]:
    """By id, with the reason. `tools` are as they are now; without them, the newest trace tells."""
    known = {name: one for name, one in traces.items() if not one.flaw}
    order = dict(sorted(known.items(), key=lambda pair: (_age(pair[1]), pair[0])))
    found = dict(_of_other_signatures(order, list(tools)))
    found |= _of_other_fields({name: one for name, one in order.items() if name not in found})
    return {name: f"it is retired, as since then {how}" for name, how in found.items()}


def _age(trace: Trace) -> float:
    """One that does not say when it began is older than those that do."""
    return trace.started.timestamp() if trace.started else 0


def _calls(trace: Trace) -> Iterator[Call]:
    return (call for step in trace.steps for call in step.calls if not is_built_in(call.tool))


def _of_other_signatures(
    traces: Mapping[str, Trace], tools: Sequence[ToolSpec]
) -> Iterator[tuple[str, str]]:
    used = {call.tool for one in traces.values() for call in _calls(one)}

    def changed(trace: Trace, now: Sequence[ToolSpec]) -> str:
        pairs = ((old, new) for old in trace.tools for new in now if old.name == new.name)
        return "; ".join(how for old, new in pairs if old.name in used for how in changes(old, new))

    if not tools or all(changed(one, tools) for one in traces.values()):
        dated = [one for one in traces.values() if one.started]
        tools = dated[-1].tools if dated else ()
    return ((name, how) for name, one in traces.items() if (how := changed(one, tools)))


def _of_other_fields(traces: Mapping[str, Trace]) -> dict[str, str]:
    """Those up to the last moment at which one field went for good, and another came."""
    ages, records = list(map(_age, traces.values())), list(map(_records, traces.values()))
    found: dict[int, str] = {}
    for place in sorted({place for one in records for place in one}):
        having = [n for n, one in enumerate(records) if place in one]
        calls = (call for one in traces.values() for call in _calls(one) if call.tool == place[0])
        asked = repr([call.arguments for call in calls])
        for cut in (n for n in range(2, len(having)) if ages[having[n - 1]] < ages[having[n]]):
            old, new = ([records[n][place] for n in part] for part in (having[:cut], having[cut:]))
            if how := _renaming(_joined(old), _joined(new), asked):
                found |= dict.fromkeys(having[:cut], f"{place[0]} gives {how}")
    return {name: found[n] for n, name in enumerate(traces) if n in found}


def _joined(runs: Iterable[Sequence[Mapping[Any, Any]]]) -> list[Mapping[Any, Any]]:
    return [record for run in runs for record in run]


def _renaming(
    old: Sequence[Mapping[Any, Any]], new: Sequence[Mapping[Any, Any]], asked: str
) -> str:
    """Not where the caller names the fields, as in a query, or a label tells two kinds apart."""
    gone, come = _only_in(old, new), _only_in(new, old)
    if not gone or not come or any(str(name) in asked for name in (*gone, *come) if name):
        return ""
    for name, value in old[0].items():
        is_label = isinstance(value, str | bool) and all(it.get(name) == value for it in old)
        if is_label and all(it.get(name, value) != value for it in new):
            return ""
    return f"{', '.join(map(repr, come))} in place of {', '.join(map(repr, gone))}"


def _only_in(these: Sequence[Mapping[Any, Any]], others: Sequence[Mapping[Any, Any]]) -> list[Any]:
    """The fields that all of these have, and none of the others."""
    return [
        name
        for name in these[0]
        if all(name in one for one in these) and not any(name in one for one in others)
    ]


def _records(trace: Trace) -> Records:
    found = defaultdict(list)

    def visit(value: Any, place: Place) -> None:
        if isinstance(value, dict):
            found[place].append(dict(dict.items(value)))
            for name, part in dict.items(value):
                visit(part, (*place, str(name)))
        for row in value[:20] if isinstance(value, list | tuple) else ():
            visit(row, place)

    for call in _calls(trace):
        if not call.error and not is_refusal(call.result):
            visit(as_rows(call.result), (call.tool,))
    return dict(found)
