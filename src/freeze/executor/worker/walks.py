"""Walks a whole graph in the worker, for a reviewer who does not trust its code."""

import sys
from collections.abc import Callable, Mapping
from importlib import import_module
from types import ModuleType
from typing import Any

from freeze.executor.worker.graphs import PACKAGE, Nodes

_START, _END = "__start__", "__end__"
_MOST_STEPS = 10_000


class _Builder:
    """Stands in for LangGraph's, with the ways of wiring that generated code has."""

    def __init__(self, state: Any) -> None:
        self.state = state
        self.nodes: dict[str, Any] = {}
        self.ways: list[tuple[str, Callable[[Any], Any]]] = []

    def add_node(self, name: str, action: Any) -> None:
        self.nodes[name] = action

    def add_edge(self, source: str, target: str) -> None:
        self.ways.append((source, lambda _: target))

    def add_conditional_edges(self, source: str, path: Any, path_map: Any = None) -> None:
        named = path_map if isinstance(path_map, dict) else {}
        self.ways.append((source, lambda state: named.get(way := path(state), way)))


class Walk(Nodes):
    def __init__(self, names: dict[str, Any], sources: Mapping[str, bytes]) -> None:
        super().__init__(names, sources)
        stand_in = sys.modules["langgraph.graph"] = ModuleType("langgraph.graph")
        vars(stand_in).update(StateGraph=_Builder, START=_START, END=_END)
        nodes = vars(import_module(f"{PACKAGE}.nodes"))
        vars(sys.modules["freeze.runtime"]).update(node=lambda it: it, confined=nodes.__getitem__)
        self._graph: _Builder = self._told(lambda: import_module(f"{PACKAGE}.graph").graph)

    def answer(self, inputs: dict[str, Any]) -> Any:
        """The host hears of each node as it is entered."""
        graph, due = self._graph, [_START]
        state = graph.state.model_defaults | inputs
        for _ in range(_MOST_STEPS):
            if not due:
                return state.get("output")
            if (name := due.pop(0)) != _START:
                self._host["__entered__"](name)
                state |= self._run(graph.nodes[name], graph.state, state)
            ways = (way for source, way in graph.ways if source == name)
            targets = self._told(lambda: [way(graph.state(**state)) for way in ways])  # noqa: B023
            due += [one for one in dict.fromkeys(targets) if one not in (_END, *due)]
        raise RuntimeError("it goes round without end")
