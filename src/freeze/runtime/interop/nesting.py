"""A loaded graph as one node of another LangGraph graph."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from freeze.errors import FreezeError
from freeze.journal.records import FINAL
from freeze.journal.runner import Starter
from freeze.runtime.interop.interrupts import output_of, reply_to, shown

Key = str | Callable[[Any], object]


def as_node(graph: Starter, names: Sequence[str], key: Key, output: str) -> Callable[[Any], Any]:
    from langgraph.func import task
    from langgraph.types import interrupt

    # LangGraph runs a node again after each interrupt, and matches answers by position. As tasks,
    # these keep their results, so each answer meets the very question that it was given to.
    @task
    def start(inputs: dict[str, Any], run_key: str) -> dict[str, Any]:
        return shown(graph.run(inputs, run_key))

    @task
    def carry_on(seen: dict[str, Any], reply: Any) -> dict[str, Any]:
        run = graph.get(seen["run"])
        if shown(run)["question"] != seen["question"]:  # it was answered elsewhere meanwhile
            return shown(graph.resume(run))
        try:
            return shown(reply_to(graph, run, reply))
        except FreezeError as error:
            return seen | {"error": str(error)}

    def frozen(state: Any) -> dict[str, Any]:
        fields = state if isinstance(state, Mapping) else vars(state)
        if (run_key := key(state) if callable(key) else fields.get(key)) is None:
            wanted = "value" if callable(key) else repr(key)
            raise FreezeError(f"The state has no {wanted} to take the run's key from.")
        inputs = {name: fields[name] for name in names if name in fields}
        seen = start(inputs, str(run_key)).result()
        while seen["status"] not in FINAL:
            seen = carry_on(seen, interrupt(seen)).result()
        return {output: output_of(graph.get(seen["run"]))}

    return frozen
