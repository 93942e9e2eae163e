"""Runs a hand-written graph on LangGraph's own SQLite checkpointer."""

import sqlite3
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import StateGraph
from langgraph.types import Command

Tools = Mapping[str, Callable[..., Any]]


class Checkpointed:
    """A graph with synchronous checkpoints, under the SQLite settings of freeze's store."""

    def __init__(self, graph: StateGraph, store: Path, threads: int | None = None) -> None:
        connection = sqlite3.connect(store, check_same_thread=False)
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = FULL")
        saver = SqliteSaver(connection)
        saver.setup()
        self._graph = graph.compile(checkpointer=saver)
        if threads:
            self._graph = self._graph.with_config(max_concurrency=threads)

    def run(self, inputs: object, key: str) -> Any:
        """Run to the end, approving whatever waits, and give the output."""
        state = self._graph.invoke(inputs, _config(key), durability="sync")
        while "__interrupt__" in state:
            state = self._graph.invoke(Command(resume=True), _config(key), durability="sync")
        return state.get("output")

    def resume(self, inputs: object, key: str) -> Any:
        """Go on from the last checkpoint, or start again if there is none."""
        begun = self._graph.get_state(_config(key)).created_at
        return self.run(None if begun else inputs, key)


def _config(key: str) -> dict[str, Any]:
    return {"configurable": {"thread_id": key}, "recursion_limit": 100_000}
