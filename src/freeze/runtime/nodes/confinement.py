"""Runs a node in the sandbox. Its tool calls and decisions come back to this process."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import count
from typing import Any

from freeze.errors import ToolError
from freeze.model.judging import Example
from freeze.runtime.nodes import TURN, VISIT, Node, Tools, Turn, current, node
from freeze.runtime.nodes.decisions import decide
from freeze.runtime.nodes.overlap import scouted
from freeze.tools import is_built_in
from freeze.trace import Call, Place
from freeze.values import decode, encode, plain

_SECONDS = 365 * 86_400.0  # like a plain node, it has no deadline


def confined(name: str) -> Node[Any]:
    """The function of this name in nodes.py as a node, with no more rights than freeze.json grants.

    nodes.py is never imported into this process.
    """

    def in_the_worker(state: Any, tools: Tools) -> Mapping[str, object]:
        from freeze.runtime.nodes.workers import borrowed

        turn = current(TURN)
        if turn.folder.manifest.grants is None:
            turn.history.stop(
                "failed", f'The node {name} is confined, and freeze.json has no "grants".'
            )
        with borrowed(turn.folder, turn.bindings) as worker:
            outcome = worker.run(
                "nodes.run(name, state)",
                _Serving(turn, tools),
                timeout=_SECONDS,
                variables={"name": name, "state": vars(state)},
                keep=False,
                reset="nodes.reset()",
            )
            if outcome.error is not None:  # a process that died has not removed its files
                worker.__exit__()
        if outcome.printed and turn.bindings.real_data:
            print(outcome.printed, end="")
        if outcome.error is not None:
            cause = outcome.error.removesuffix(" (line 1)")
            turn.history.stop("failed", f"The node {name} broke: {cause}")
        update: Mapping[str, object] = outcome.answer
        return update

    return node(in_the_worker)


class _Serving:
    """Answers the worker, whose word is not trusted. What it raises ends the node."""

    def __init__(self, turn: Turn, tools: Tools) -> None:
        self._turn, self._tools = turn, tools
        self._loops: dict[int, Iterator[None]] = {}
        self._numbers = count()

    def __call__(self, name: str, args: list[Any], kwargs: dict[str, Any], _: Place | None) -> Call:
        if is_built_in(name):
            return self._turn.gate_for(current(VISIT)).call(name, (), kwargs)
        functions: dict[str, Callable[..., Any]] = {
            "__tool__": self._tool,
            "__decide__": self._decide,
            "__ahead__": self._ahead,
            "__turn__": self._next_turn,
            "__unkept__": self._unkept,
        }
        if name not in functions:
            from freeze.runtime.nodes.workers import raised

            raise raised(*args)
        try:
            return Call(name, {}, functions[name](*args))
        except ToolError as error:
            return Call(name, {}, error=f"{error.type_name}: {error.message}")

    def _tool(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        return self._tools.__getattr__(name)(*args, **kwargs)

    def _decide(self, name: str, question: str, evidence: Any, options: Any, examples: Any) -> Any:
        if (kind := self._turn.folder.answers.get(name)) is None:
            self._turn.history.stop("failed", f"A node asks for a {name}. Add it to decisions.py.")
        shown = [Example(**each) for each in examples]
        answer = decide(kind, question, evidence=plain(evidence), options=options, examples=shown)
        return plain(decode(encode(vars(answer))))

    def _ahead(self, turns: list[list[Any]]) -> int:
        """Each turn's first call, if it has one, as the worker would ask for it."""
        functions: dict[str, Callable[..., Any]] = {
            "__tool__": self._tool,
            "__decide__": self._decide,
        }
        works = [partial(functions[it[0]], *it[1:]) if it else tuple for it in turns]
        self._loops[number := next(self._numbers)] = scouted(works)
        return number

    def _next_turn(self, loop: int) -> bool:
        """Whether calls are still being made ahead."""
        return next(self._loops[loop], False) is None

    def _unkept(self, why: str) -> None:
        reason = f"The node {current(VISIT).node} sets a value that cannot be kept. {why}"
        self._turn.history.stop("failed", reason)
