"""Traces, checked and reduced to what each run read, wrote and answered."""

import ast
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from operator import or_
from typing import Any

from freeze.errors import CompileError
from freeze.tools import Grants, ToolSpec
from freeze.tools.signatures import signature
from freeze.trace import Call, Trace
from freeze.values import Record, as_rows
from freeze_compiler.evidence.events import Event, Kind
from freeze_compiler.evidence.matching import Index, plain, same
from freeze_compiler.evidence.prose import has_prose
from freeze_compiler.evidence.refusals import refusals
from freeze_compiler.evidence.retiring import retired
from freeze_compiler.evidence.wording import Wording


@dataclass(frozen=True, eq=False)
class Run:
    name: str  # the trace's id
    trace: Trace = field(repr=False)
    inputs: dict[str, Any]
    events: tuple[Event, ...] = field(repr=False)  # every call, in order
    output: Any

    @cached_property
    def reads(self) -> tuple[Event, ...]:
        return tuple(one for one in self.events if one.kind == "read")

    @cached_property
    def writes(self) -> tuple[Event, ...]:
        """The accepted ones."""
        return tuple(one for one in self.events if one.kind == "write")

    @cached_property
    def refused(self) -> tuple[Event, ...]:
        return tuple(one for one in self.events if one.kind == "refused")

    @cached_property
    def calls(self) -> tuple[Call, ...]:
        """For a tape, with results as the agent's code got them."""
        return tuple(
            Call(one.tool, one.raw_arguments or one.arguments, one.raw, one.error)
            for one in self.events
        )

    @cached_property
    def has_judgements(self) -> bool:
        return any(step.judgements for step in self.trace.steps)

    @cached_property
    def spare(self) -> frozenset[int]:
        return frozenset(n for n, one in enumerate(self.events) if one.kind == "refused")

    @cached_property
    def index(self) -> Index:
        """Of the reads' arguments."""
        return Index([call.arguments for call in self.reads])


@dataclass(frozen=True, eq=False)
class Evidence:
    task: str
    tools: Mapping[str, ToolSpec]
    runs: tuple[Run, ...]  # in order of name, so that the traces' order does not matter
    unfinished: Mapping[str, str]  # the other traces, with the reason

    @cached_property
    def wording(self) -> Wording:
        return Wording(self.task, self.tools)

    @cached_property
    def instructions(self) -> list[str]:
        return sorted({run.trace.instructions for run in self.runs} - {""})

    @cached_property
    def brief(self) -> str:
        """All that an agent is told before it starts, but for the inputs' values."""
        told = ([spec.description, repr(spec.parameters)] for spec in self.tools.values())
        return "\n".join(
            [self.task, *self.instructions, *(text for texts in told for text in texts)]
        )

    @cached_property
    def has_prose(self) -> bool:
        """Whether the runs had free text to judge."""
        return any(has_prose([run.inputs, *(it.result for it in run.reads)]) for run in self.runs)

    @cached_property
    def grants(self) -> Grants:
        return reduce(or_, (run.trace.grants for run in self.runs), Grants())

    @cached_property
    def imports(self) -> tuple[str, ...]:
        """Those that were granted. A trace that does not say had those that its good steps made."""
        steps = (step for run in self.runs for step in run.trace.steps if not step.error)
        made = {name for step in steps for name in imported(step.code)}
        return tuple(sorted({*self.grants.imports, *made}))

    def without_code(self) -> "Evidence":
        """As if the agents had done it all in their heads."""
        traces = {
            run: replace(run.trace, steps=tuple(replace(it, code="") for it in run.trace.steps))
            for run in self.runs
        }
        return replace(self, runs=tuple(replace(run, trace=it) for run, it in traces.items()))

    def calls_of(self, tool: str, kind: Kind) -> list[Event]:
        return [it for run in self.runs for it in run.events if (it.tool, it.kind) == (tool, kind)]

    def parameters(self, tool: str) -> dict[str, Any]:
        return dict(self.tools[tool].parameters.get("properties", {}))

    def without_defaults(self, tool: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
        return {
            name: arguments[name]
            for name, schema in self.parameters(tool).items()
            if name in arguments
            and not ("default" in schema and same(schema["default"], arguments[name]))
        }


def gather(
    traces: Iterable[Trace], never_refuse: Collection[str] = (), tools: Iterable[ToolSpec] = ()
) -> Evidence:
    """Raises CompileError unless the traces hold finished runs of one task.

    `tools` are the task's as they are now, if that is known.
    """
    distinct = dict(sorted({trace.id: trace for trace in traces}.items()))
    if not distinct:
        raise CompileError("There are no traces to compile. Record some with `freeze explore`.")
    _require_one_task(distinct)
    unfinished = {name: why for name, trace in distinct.items() if (why := trace.flaw)}
    unfinished |= retired(distinct, tools)
    finished = {name: trace for name, trace in distinct.items() if name not in unfinished}
    if not finished:
        reasons = "; ".join(f"{name}: {reason}" for name, reason in unfinished.items())
        raise CompileError(f"No trace is of a finished run ({reasons}). Explore again.")
    bare = Evidence(next(iter(finished.values())).task, _tools(finished), (), unfinished)
    calls = {name: _calls(trace, bare) for name, trace in finished.items()}
    refused = refusals(calls.values(), bare.tools)
    refused = {call for call in refused if call.tool not in never_refuse}
    runs = tuple(_run(name, finished[name], calls[name], refused, bare) for name in finished)
    return replace(bare, runs=runs)


def with_safeguards(trace: Trace, tools: Iterable[ToolSpec]) -> Trace:
    """With those that the tools have today, which change nothing that the run did."""
    live = {one.name: one for one in tools}
    pairs = ((one, live.get(one.name, one)) for one in trace.tools)
    specs = (
        replace(
            one, protections=now.protections, approval=now.approval, concurrency=now.concurrency
        )
        for one, now in pairs
    )
    return replace(trace, tools=tuple(specs))


def imported(source: str) -> set[str]:
    """The modules that some code imports."""
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (MemoryError, RecursionError, SyntaxError, ValueError):
        return set()
    whole = {it.name for node in nodes if isinstance(node, ast.Import) for it in node.names}
    return whole | {
        node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module
    }


def _require_one_task(traces: Mapping[str, Trace]) -> None:
    tasks: dict[tuple[str, tuple[str, ...]], list[str]] = {}
    for name, trace in traces.items():
        tasks.setdefault((trace.task, tuple(sorted(trace.inputs))), []).append(name)
    if len(tasks) > 1:
        listing = "".join(
            f"\n  {', '.join(names)}: {task!r}, with inputs {', '.join(inputs) or '(none)'}"
            for (task, inputs), names in tasks.items()
        )
        raise CompileError(
            f"The traces are of {len(tasks)} different tasks. Compile one task at a time, or "
            f"remove the traces of its older wording:{listing}"
        )


def _tools(traces: Mapping[str, Trace]) -> dict[str, ToolSpec]:
    found: dict[str, tuple[str, ToolSpec]] = {}
    used = {call.tool for trace in traces.values() for step in trace.steps for call in step.calls}
    for name, trace in traces.items():
        for spec in trace.tools:
            other, known = found.setdefault(spec.name, (name, spec))
            shared = tuple(each for each in known.protections if each in spec.protections)
            rule = known.approval if known.approval == spec.approval else None
            most = max(known.concurrency, spec.concurrency)  # a run goes by the live tool's
            known = replace(known, protections=shared, approval=rule, concurrency=most)
            found[spec.name] = other, known
            if spec.name in used and signature(spec) != signature(known):
                raise CompileError(
                    f"The tool {spec.name} has one signature in trace {other} and another in "
                    f"{name}. Remove the traces that were recorded before it changed."
                )
    return {name: spec for name, (_, spec) in sorted(found.items())}


def _calls(trace: Trace, evidence: Evidence) -> list[Event]:
    return [
        Event(
            call.tool,
            evidence.without_defaults(call.tool, plain(as_rows(call.arguments))),
            plain(as_rows(call.result)),
            call.error,
            raw=_as_seen(call.result, trace),
            raw_arguments=evidence.without_defaults(
                call.tool, plain(_as_seen(call.arguments, trace))
            ),
        )
        for step in trace.steps
        for call in step.calls
        if call.tool in evidence.tools
    ]


def _as_seen(value: Any, trace: Trace) -> Any:
    """A trace keeps a frame whole, even where its code had no pandas and got rows."""
    return value if "pandas" in trace.grants.imports else as_rows(value, record=Record)


def _run(
    name: str, trace: Trace, calls: Iterable[Event], refused: set[Event], known: Evidence
) -> Run:
    events, epoch = [], 0
    for call in calls:
        is_read = known.tools[call.tool].effect == "read"
        kind: Kind = "read" if is_read else "refused" if call in refused else "write"
        events.append(replace(call, epoch=epoch, kind=kind))
        epoch += kind == "write"
    inputs = dict(sorted(plain(_as_seen(trace.inputs, trace)).items()))
    return Run(name, trace, inputs, tuple(events), plain(trace.output))
