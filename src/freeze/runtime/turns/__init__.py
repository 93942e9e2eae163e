"""One turn of a run: the graph, then the agent or the undoing, as far as each can go."""

from typing import Any

from freeze.errors import InputError
from freeze.guards import GuardTripped
from freeze.journal.gate.edits import confirmed
from freeze.journal.history import show
from freeze.journal.records import Status, Stopped, Surprise
from freeze.journal.secrets import redact
from freeze.journal.undoing import wind_up
from freeze.runtime.folder import waits
from freeze.runtime.nodes import TURN, Turn, within
from freeze.runtime.nodes.decisions import Misanswered
from freeze.runtime.nodes.scouts import SCOUT
from freeze.runtime.turns.checking import checked
from freeze.runtime.turns.same_thread import same_thread
from freeze.runtime.turns.stops import as_stop
from freeze.system import telemetry

_MOST_STEPS = 10_000


def take_turn(turn: Turn, compiled: Any, switches: dict[str, Any]) -> None:
    """Carry the run on, and store where it then stands. The caller owns it.

    `compiled` is the LangGraph graph, with its checkpointer.
    """
    runs, run = turn.history.store.runs, turn.run
    names = {"gen_ai.workflow.name": run.graph, "gen_ai.conversation.id": run.id}
    earlier = runs.last_span(run.id) if telemetry.is_on() else None
    with telemetry.span("invoke_workflow", run.graph, names, after=earlier) as span:
        if span.address:
            runs.set_last_span(run.id, span.address)
        status = _take_turn(turn, compiled, switches)
        span.note({"freeze.graph.version": run.version, "freeze.run.status": status})
        if status in ("failed", "in_doubt"):
            span.fail(status)


def _take_turn(turn: Turn, compiled: Any, switches: dict[str, Any]) -> Status:
    store, run, secrets = turn.history.store, turn.run, turn.bindings.task.secrets
    status: Status = "done"
    output = reason = None
    try:
        if run.status != "running":
            store.runs.set_status(run.id, "running")
        try:
            output = _advance(turn, compiled, switches)
        except Misanswered as stop:
            store.runs.set_status(run.id, run.status, reason=run.reason)
            raise InputError(stop.reason) from None
        except Stopped as stop:
            status, reason = stop.status, redact(stop.reason, secrets)
        store.runs.set_status(run.id, status, output=output, reason=reason)
    finally:
        store.commit()
    return status


def _advance(turn: Turn, compiled: Any, switches: dict[str, Any]) -> Any:
    """The run's answer. Raises Stopped."""
    runs, run_id = turn.history.store.runs, turn.run.id
    if (cancellation := runs.cancellation(run_id)) is None:
        try:
            return _work(turn, compiled, switches)
        except Stopped as stop:
            if stop.status != "failed" or not switches.get("undo_on_failure"):
                raise
            cause = redact(stop.reason, turn.bindings.task.secrets)
        turn.history.stopped = None
        cancellation = runs.cancel(run_id, undo=True, by="undo_on_failure", cause=cause)
    raise wind_up(turn.history, turn.bindings.task, cancellation)


def _work(turn: Turn, compiled: Any, switches: dict[str, Any]) -> Any:
    history, surprise = turn.history, turn.run.surprise or ""
    # Hand-off is one-way: once the agent has replied, the graph has no further say.
    if not history.is_with_agent:
        try:
            return checked(turn, confirmed(history, _run_graph(turn, compiled)))
        except Surprise as stop:
            surprise = redact(stop.reason, turn.bindings.task.secrets)
            if sent := history.unsettled:
                reason = f"{surprise} The graph has diverged: it no longer reaches {show(sent[0])}"
                raise Stopped("failed", f"{reason}, which may have happened.") from None
            history.store.runs.set_surprise(turn.run.id, surprise)
            if not switches.get("hand_off", True) or turn.bindings.dry_run:
                raise
        history.stopped = None
    from freeze.runtime.turns.hand_off import take_over

    return take_over(
        turn, surprise, state_of(compiled, turn.run.id), promoted="promoted" in switches
    )


def state_of(compiled: Any, run_id: str) -> dict[str, Any]:
    """The state at the run's last checkpoint, without LangGraph's own channels."""
    latest = compiled.checkpointer.get({"configurable": {"thread_id": run_id}}) or {}
    channels = latest.get("channel_values", {})
    return {name: it for name, it in channels.items() if name.isidentifier() and name[0] != "_"}


def _run_graph(turn: Turn, compiled: Any) -> Any:
    from langchain_core.runnables.config import RunnableConfig, var_child_runnable_config

    checkpoints, run, fields = turn.history.store.checkpoints, turn.run, turn.folder.inputs.in_state
    start = {fields.get(name, name): value for name, value in run.inputs.items()}
    resuming = checkpoints.exist(run.id)
    # One node at a time: a run has one order of calls, and one open question.
    config = RunnableConfig(
        configurable={"thread_id": run.id, **same_thread()},
        recursion_limit=_MOST_STEPS,
        max_concurrency=1,
    )
    try:
        # Called from a node of another graph, LangGraph would use that graph's checkpoints.
        with (
            telemetry.without_langsmith(),
            within(TURN, turn),
            within(SCOUT, None),  # this run may be a tool of another
            within(var_child_runnable_config, None),
            within(waits.SKIPPED, not turn.bindings.real_data),
        ):
            given, output = None if resuming else start, None
            for state in compiled.stream(given, config, stream_mode="values", durability="sync"):
                output = state.get("output")
            if turn.second:
                turn.second.on_answer(output)
    except (Exception, GuardTripped, Stopped) as error:
        raise as_stop(error, turn.folder.path, turn.history) from None
    return output
