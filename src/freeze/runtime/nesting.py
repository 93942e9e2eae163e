"""A loaded graph as one node of a user's own LangGraph graph."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from freeze.errors import FreezeError
from freeze.journal.records import FINAL, Run
from freeze.runtime.prompt import jsonable

if TYPE_CHECKING:
    from freeze.runtime.graph import Graph

Key = str | Callable[[Any], object]


def as_node(graph: "Graph", names: list[str], key: Key, output: str) -> Callable[[Any], Any]:
    from langgraph.func import task
    from langgraph.types import interrupt

    # LangGraph runs a node again after each interrupt, and matches answers by position. As tasks,
    # these keep their results, so each answer meets the very question that it was given to.
    @task
    def start(inputs: dict[str, Any], run_key: str) -> dict[str, Any]:
        return _shown(graph.run(inputs, run_key))

    @task
    def carry_on(seen: dict[str, Any], reply: Any) -> dict[str, Any]:
        run = graph.get(seen["run"])
        if _shown(run)["question"] != seen["question"]:  # it was answered elsewhere meanwhile
            return _shown(graph.resume(run))
        try:
            return _shown(_apply(graph, run, reply))
        except FreezeError as error:
            return seen | {"error": str(error)}

    def frozen(state: Any) -> dict[str, Any]:
        fields = state if isinstance(state, Mapping) else vars(state)
        if not callable(key) and key not in fields:
            raise FreezeError(f"The state has no {key!r} to take the run's key from.")
        inputs = {name: fields[name] for name in names if name in fields}
        seen = start(inputs, str(key(state) if callable(key) else fields[key])).result()
        while seen["status"] not in FINAL:
            seen = carry_on(seen, interrupt(seen)).result()
        run = graph.get(seen["run"])
        if run.status != "done":  # the next node must not take this for success
            raise FreezeError(f"Run {run.id} ended as {run.status}: {run.reason}")
        return {output: run.output}

    return frozen


def _apply(graph: "Graph", run: Run, reply: Any) -> Run:
    if run.status == "waiting":
        if not isinstance(reply, bool):  # "no" is truthy
            raise FreezeError("Resume with True to approve this call, or False to reject it.")
        return graph.approve(run) if reply else graph.reject(run)
    return graph.answer(run, reply) if isinstance(reply, Mapping) else graph.resume(run)


def _shown(run: Run) -> dict[str, Any]:
    fields = ("number", "kind", "tool", "arguments", "text", "schema")
    question = run.question and jsonable({name: getattr(run.question, name) for name in fields})
    return {"run": run.id, "status": run.status, "reason": run.reason, "question": question}
