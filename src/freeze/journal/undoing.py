"""Ends a cancelled run: settles its doubts and, if asked, takes back its writes, newest first."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from freeze.errors import FreezeError
from freeze.guards._replies import standing
from freeze.guards._stopping import brief
from freeze.journal.gate import Gate
from freeze.journal.gate.edits import values_of
from freeze.journal.history import History, Visit, show
from freeze.journal.history.meter import Meter
from freeze.journal.records import FINAL, UNDO, CallId, Cancellation, Entry, Run, Stopped, Terms
from freeze.tools import Budget, Task, Tool, by_name
from freeze.tools.calls.hooks import call_with, parameters
from freeze.tools.task import altered
from freeze.tools.tool import IDEMPOTENCY_KEY
from freeze.values import plain

_NAMED = 5


def check_cancellable(run: Run, terms: Terms, *, undo: bool) -> None:
    if run.status in FINAL and not undo:
        raise FreezeError(
            f"Run {run.id} has ended as {run.status}. To take back its writes, cancel it with undo."
        )
    if not terms.libraries:
        raise FreezeError(f"Run {run.id} was pruned, so its writes are no longer known.")


def wind_up(history: History, task: Task, cancellation: Cancellation) -> Stopped:
    """How the run ends. Raises Stopped if it cannot end yet."""
    history.meter = Meter(Budget())  # no budget may keep a write from being taken back
    tools = by_name(task.tools)
    for entry in _writes(history):
        if entry.state == "started":
            Gate(task, Visit(history, UNDO, entry.position)).settle(entry)
    left = []
    for entry in reversed(writes_made(history)):
        can_undo = bool(cancellation.undo and entry.tool in tools and tools[entry.tool].undo)
        if not _was_made(history, entry, ask=can_undo):
            continue
        undoing = history.entries.get(CallId(history.run_id, UNDO, entry.position, 0))
        if undoing and undoing.state == "finished":
            if _was_made(history, undoing, ask=True):
                continue
            history.record(replace(undoing, state="planned", error=None), commit=False)  # refused
        if can_undo:
            _take_back(history, task, tools[entry.tool], entry)
        else:
            left.append(entry)
    cause = cancellation.cause or f"Cancelled by {cancellation.by}."
    if not left:
        return Stopped("undone" if cancellation.undo else "cancelled", f"{cause} No write stands.")
    lack = " have no undo, and" if cancellation.undo else ""
    return Stopped("cancelled", f"{cause} These writes{lack} stand: {listed(left)}.")


def writes_made(history: History) -> list[Entry]:
    ended = (each for each in _writes(history) if each.state == "finished")
    return [each for each in ended if each.changes_things and each.call.took_effect]


def standing_of(history: History, write: Entry, *, by_reply_alone: bool = False) -> str:
    """Whether a finished write was "accepted" or "refused", or its reply leaves that "unclear"."""
    if not write.call.took_effect:
        return "refused"
    if write.call.is_message or history.is_vouched_for(write):
        return "accepted"
    if by_reply_alone:
        return standing(write.tool, write.arguments, write.result)
    later = (it for it in reversed(history.entries.values()) if it.position > write.position)
    is_graphs_last = _is_a_graphs_write(write) and not any(map(_is_a_graphs_write, later))
    surprise = history.store.runs.get(history.run_id).surprise if is_graphs_last else None
    return standing(write.tool, write.arguments, write.result, surprise or "")


def _is_a_graphs_write(entry: Entry) -> bool:
    by_a_node = entry.id.node != UNDO and not entry.id.is_an_agents
    return entry.kind == "write" and entry.state != "planned" and by_a_node


def _was_made(history: History, write: Entry, *, ask: bool) -> bool:
    """Where the reply does not tell, a person must, if anything is to be done about it."""
    if (found := standing_of(history, write)) == "unclear" and ask:
        reason = f"{show(write)} may or may not have happened: it replied {brief(write.result)}."
        history.park(write, "doubt", reason)
    return found != "refused"


def listed(writes: list[Entry]) -> str:
    more = f" and {len(writes) - _NAMED} more" if len(writes) > _NAMED else ""
    return ", ".join(map(show, writes[:_NAMED])) + more


def _writes(history: History) -> list[Entry]:
    entries = sorted(history.entries.values(), key=lambda entry: entry.position)
    return [entry for entry in entries if entry.kind == "write" and entry.id.node != UNDO]


def _take_back(history: History, task: Task, tool: Tool, write: Entry) -> None:
    """An undo is a write of its own, through the same gate and journal."""
    undoer = _undoer(history, tool, write)
    gate = Gate(altered(task, tools=[undoer], policy=None), Visit(history, UNDO, write.position))
    call = gate.call(undoer.name, [write.arguments], {})
    undoing = history.entries.get(CallId(history.run_id, UNDO, write.position, 0))
    if not (undoing and _was_made(history, undoing, ask=True)):
        history.stop("failed", f"Undoing {show(write)} failed: {call.error or brief(call.result)}")


def _undoer(history: History, tool: Tool, write: Entry) -> Tool:
    def take_back(arguments: dict[str, Any], **key: str) -> Any:
        assert tool.undo
        values = values_of(history, tool, write)
        offered = {"result": plain(write.result)} | tool.with_defaults(values)
        return call_with(tool.undo, offered | key)

    def keyed(arguments: dict[str, Any], idempotency_key: str) -> Any:
        return take_back(arguments, idempotency_key=idempotency_key)

    def unkeyed(arguments: dict[str, Any]) -> Any:
        return take_back(arguments)

    assert tool.undo
    function: Callable[..., Any] = keyed if IDEMPOTENCY_KEY in parameters(tool.undo) else unkeyed
    function.__name__ = f"undo_{tool.name}"
    return Tool(function, timeout=tool.timeout, retries=tool.retries)
