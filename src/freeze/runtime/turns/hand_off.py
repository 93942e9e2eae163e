"""Gives a run that met something new to the agent. The whole run then becomes a new trace."""

import reprlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from freeze.agent import Agent
from freeze.agent.loop import Briefing, explore, first_trace
from freeze.errors import FreezeError, TraceError
from freeze.executor import Backend
from freeze.journal.gate.edits import confirmed, set_aside_if_edited
from freeze.journal.records import ANSWER, Entry, Stopped
from freeze.model import Model, NoModel
from freeze.runtime.nodes import Turn
from freeze.runtime.turns.repeating import GraphsWrites
from freeze.tools import Grants, Task, Tool, by_name, is_built_in
from freeze.tools.lookup import TRACES, folder_name
from freeze.tools.rules import Verdict
from freeze.tools.task import altered
from freeze.trace import BY_THE_GRAPH, Call, Judgement, Step, Trace, spell_call
from freeze.values import plain

_SHOWN = 40
_TEXT = """

A program began this task, and stopped: {surprise}

You take over from there. This has been done already, and its variables are defined:
{done}

Its writes have happened: do not make them again. Do what is left, then call final_answer() with \
the answer to the whole task."""

_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 2000
_brief.maxlist = _brief.maxdict = 30


def take_over(turn: Turn, surprise: str, state: Mapping[str, Any], *, promoted: bool) -> Any:
    """The agent's answer. Raises Stopped."""
    history, bindings = turn.history, turn.bindings
    if not (bindings.agent or bindings.model or history.is_with_agent):
        raise Stopped("needs_model", surprise)
    grants, model = turn.folder.manifest.grants, bindings.model or NoModel()
    agent = bindings.agent or agent_for(grants, model, bindings.backend, bindings.base)
    settings = replace(agent._settings, model_timeout=bindings.model_timeout)
    task = altered(bindings.task, template=turn.folder.manifest.task)
    done = [
        entry
        for entry in sorted(history.entries.values(), key=lambda entry: entry.position)
        if entry.state == "finished" and not entry.id.is_an_agents and entry.id.node != ANSWER
    ]
    calls = [entry.call for entry in done if entry.kind != "decision"]
    writes = GraphsWrites(turn, done, state)
    names = _names(calls, state, taken={*turn.run.inputs, *by_name(task.tools)})
    before = replace(_step(calls, names), judgements=tuple(_judgements(done)))
    trace = replace(
        first_trace(settings, task, turn.run.inputs), steps=(before,), grants=grants or Grants()
    )
    variables = {name: value for name, value in state.items() if name not in by_name(task.tools)}
    variables |= {name: call.result for name, call in zip(names, calls, strict=True) if name}
    others = {k: v for k, v in variables.items() if k not in names and k not in turn.run.inputs}
    briefing = Briefing(
        _TEXT.format(surprise=surprise, done=_listing(done, names, others)),
        variables,
        writes.not_to_be_made_again(),
    )
    try:
        *_, trace = explore(settings, _wary(task, writes, promoted), trace, history, briefing)
    except Exception as error:  # a user's own model may raise anything
        cause = error if isinstance(error, FreezeError) else f"{type(error).__name__}: {error}"
        raise Stopped("needs_model", f"{surprise} The agent could not go on: {cause}") from None
    _save(turn, set_aside_if_edited(history, trace))
    if trace.status != "done":
        raise Stopped("failed", f"{surprise} The agent took over, and failed: {trace.error}")
    return confirmed(history, plain(trace.output))


def agent_for(grants: Grants | None, model: str | Model, backend: Backend, base: Path) -> Agent:
    """It has the graph's grants, since it could not finish the graph's work with less."""
    if grants is None:
        return Agent(model=model, executor=backend)
    read, write = ([base / it for it in each] for each in (grants.read, grants.write))
    return Agent(model=model, imports=grants.imports, executor=backend.granted(read, write))


def _save(turn: Turn, trace: Trace) -> None:
    reference = turn.folder.manifest.task_reference
    usual = TRACES / (folder_name(reference) if reference else turn.run.graph)
    try:
        path = trace.save(turn.bindings.traces or usual)
    except TraceError as error:  # resuming goes through the journal again, and repeats nothing
        raise Stopped("needs_model", f"The agent has finished, but: {error}") from None
    turn.history.store.runs.set_trace(turn.run.id, str(path))


def _wary(task: Task, made: GraphsWrites, promoted: bool) -> Task:
    """The task, with approval needed for a write that may be one of the graph's over again.

    In a promoted run every write needs it, since nobody has reviewed what the agent does.
    """

    def policy(tool: Tool, arguments: dict[str, Any]) -> Verdict:
        ruled = task.policy(tool, arguments) if task.policy else "allow"
        if ruled != "allow" or tool.effect != "write":
            return ruled
        return "ask" if promoted or made.may_include(tool, arguments) else ruled

    return altered(task, policy=policy)


def _names(calls: Sequence[Call], state: Mapping[str, Any], taken: set[str]) -> list[str | None]:
    """A variable for each result: the state's own name for it, where it has one."""
    free = {name: value for name, value in state.items() if name not in taken}
    counts: Counter[str] = Counter()
    names: list[str | None] = []
    for call in calls:
        counts[call.tool] += 1
        result = plain(call.result)
        own = next((name for name, value in free.items() if value and value == result), None)
        free.pop(own or "", None)
        names.append(
            None
            if call.error or is_built_in(call.tool)
            else own or f"{call.tool}_{counts[call.tool]}"
        )
    return names


def _step(calls: Sequence[Call], names: Sequence[str | None]) -> Step:
    """What the graph did, as a step that the compiler reads like any other."""
    lines = [
        f"{name} = {call.tool}({', '.join(f'{k}={v!r}' for k, v in plain(call.arguments).items())})"
        for name, call in zip(names, calls, strict=True)
        if name
    ]
    return Step(BY_THE_GRAPH, "\n".join(lines), calls=tuple(calls))


def _judgements(done: Sequence[Entry]) -> Iterator[Judgement]:
    """The graph's decisions, as an agent would have marked them: several fields are a record."""
    calls = 0
    for entry in done:
        if entry.kind != "decision":
            calls += 1
        elif None not in entry.result.values():
            asked, (name, *others) = entry.arguments, entry.result
            options = None if others else asked["options"].get(name)
            answer = entry.result if others else entry.result[name]
            yield Judgement(asked["question"], options, asked["evidence"], answer, calls)


def _listing(done: Sequence[Entry], names: Sequence[str | None], others: dict[str, Any]) -> str:
    variables, lines = iter(names), []
    for entry in done:
        call = spell_call(entry.tool, entry.arguments)
        if entry.kind == "decision":
            lines.append(f"# A model judged: {_brief.repr(entry.result)}")
        elif name := next(variables):
            gave = "the user replied" if entry.call.is_message else f"a {entry.kind}; it gave"
            lines.append(f"{name} = {call}  # {gave} {_brief.repr(entry.result)}")
        elif is_built_in(entry.tool):
            lines += [f"# Its code made the write {call}"] * (
                entry.kind == "write" and not entry.error
            )
        else:
            lines.append(f"# {call} raised {_brief.repr(entry.error)}")
    if len(lines) > 2 * _SHOWN:
        lines[_SHOWN:-_SHOWN] = [f"# ... and {len(lines) - 2 * _SHOWN} more, named likewise"]
    lines += [f"{name} = {_brief.repr(value)}" for name, value in others.items()]
    return "\n".join(lines) or "(nothing)"
