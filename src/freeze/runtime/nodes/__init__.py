"""Makes a LangGraph node of a plain function `(state, tools) -> Update`."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Protocol, TypeVar

from freeze.errors import CodecError, FreezeError
from freeze.executor.worker.namespace import exception_for
from freeze.journal.gate.caller import Caller
from freeze.journal.history import History, Visit
from freeze.journal.records import Entry, Offer, Run
from freeze.journal.secrets import holds_secret
from freeze.runtime.bindings import Bindings
from freeze.runtime.declarations.shapes import as_declared, misfit
from freeze.runtime.declarations.state import BaseState
from freeze.runtime.folder import Folder
from freeze.runtime.nodes.scouts import SCOUT, GivenUp, Scouts
from freeze.system import telemetry
from freeze.values import as_rows, carried, plain

S = TypeVar("S", bound=BaseState, contravariant=True)
T = TypeVar("T")


class Node(Protocol[S]):
    def __call__(self, state: S) -> dict[str, Any]: ...


class Opinion(Protocol):
    """Hears each write and the answer beforehand, and may stop the run."""

    def on_write(self, entry: Entry) -> None: ...

    def on_answer(self, output: Any) -> None: ...


@dataclass(frozen=True)
class Turn:
    """What one run needs, from when it is taken up until it stops."""

    folder: Folder
    run: Run
    history: History
    bindings: Bindings
    gate_for: Callable[[Visit], Caller]
    offer: Offer | None = None
    second: Opinion | None = None
    scouts: list[Scouts] = field(default_factory=list)  # those of the node at work, if it has any


TURN: ContextVar[Turn] = ContextVar("turn")
VISIT: ContextVar[Visit] = ContextVar("visit")
# Hears each node's name, the state before it, and its update.
LISTENER: ContextVar[Any] = ContextVar("listener")


def current(variable: ContextVar[T]) -> T:
    try:
        return variable.get()
    except LookupError:
        raise FreezeError(
            "Tools and decisions work only inside a node, in a run of freeze.load(folder)."
        ) from None


@contextmanager
def within(variable: ContextVar[T], value: T) -> Iterator[T]:
    token = variable.set(value)
    try:
        yield value
    finally:
        variable.reset(token)


def node(function: Callable[[S, Any], Mapping[str, object]]) -> Node[S]:
    """The function as a node, whose calls are journalled and whose results are checked."""

    def visit_node(state: Any) -> dict[str, Any]:
        from langgraph.config import get_config

        turn, step = current(TURN), get_config()["metadata"]
        name = step["langgraph_node"]
        # A copy: a change made in place would be lost when the run resumes from a checkpoint.
        own_state = type(state)(**_for_nodes(turn, vars(state)))
        visit = Visit(turn.history, name, step["langgraph_step"])
        with telemetry.span("node", name, {"freeze.node.name": name}), within(VISIT, visit):
            try:
                update = function(own_state, Tools(turn, turn.gate_for(visit)))
            finally:
                if turn.scouts:
                    is_urgent = isinstance(sys.exception(), KeyboardInterrupt)
                    turn.scouts.pop().call_off(waiting=not is_urgent)
        visit.close()
        update = _storable(turn, name, update, type(state))
        if listener := LISTENER.get(None):
            listener(name, plain(vars(state)), plain(update))
        return update

    return visit_node


def _for_nodes(turn: Turn, state: dict[str, Any]) -> Any:
    """A table stays one only in a graph that is granted pandas."""
    grants = turn.folder.manifest.grants
    return plain(state) if grants and "pandas" in grants.imports else as_rows(state, numbered=False)


def _storable(turn: Turn, name: str, update: object, state: type[BaseState]) -> dict[str, Any]:
    """The update as a resumed run would read it back."""
    if not isinstance(update, dict):
        turn.history.stop("failed", f"The node {name} must return a dict of what it changes.")
    if unknown := sorted(update.keys() - state.model_fields.keys()):
        turn.history.stop("failed", f"The node {name} sets {unknown[0]!r}. Add it to State.")
    try:
        kept = {key: plain(carried(value)) for key, value in update.items()}
    except CodecError as error:
        turn.history.stop("failed", f"The node {name} sets a value that cannot be kept. {error}")
    if holds_secret(kept, turn.bindings.task.secrets):
        turn.history.stop("failed", f"The node {name} puts a secret into the state. Leave it out.")
    return kept


class Tools:
    """The graph's `Tools` protocol, brought to life."""

    def __init__(self, turn: Turn, gate: Caller) -> None:
        self.__turn = turn
        self.__gate = gate

    def __getattr__(self, name: str) -> Callable[..., Any]:
        history, returns = self.__turn.history, self.__turn.folder.returns
        if name not in returns:
            if SCOUT.get():
                raise GivenUp
            history.stop("failed", f"A node calls {name}, which tools.py does not list. Add it.")

        def call(*args: Any, **kwargs: Any) -> Any:
            from langchain_core.runnables.config import var_child_runnable_config

            history.check()
            gate, scout = self.__gate, SCOUT.get()
            # Else a LangGraph graph inside the tool would join this run, and share its checkpoints.
            with within(var_child_runnable_config, None):
                made = (partial(scout.read, gate) if scout else gate.call)(name, args, kwargs)
            if made.error is not None:
                error = exception_for(made.error)
                error.add_note(f"The tool {name} failed")
                raise error
            result = as_declared(made.result, returns[name])
            if fault := misfit(result, returns[name], "result"):
                if scout:
                    raise TypeError(fault)
                history.surprise(f"{name} returned something new: {fault}.")
            return result

        return call
