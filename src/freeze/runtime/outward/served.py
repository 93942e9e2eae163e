"""What a graph's langgraph.json names: the graph in the working folder, for a LangGraph server."""

import os
from typing import Any, TypedDict

from langgraph.config import get_config
from langgraph.graph import START, StateGraph

from freeze.runtime.loading import load


def graph() -> Any:
    """Each of the server's threads is one run. Its answer is the state's `output`."""
    frozen = load(".", model=os.environ.get("FREEZE_MODEL"), store=os.environ.get("FREEZE_STORE"))
    fields = {name: it.annotation for name, it in frozen._folder.inputs.model_fields.items()}
    state: Any = TypedDict("state", fields | {"output": Any}, total=False)  # type: ignore[misc]
    outer = StateGraph(state)
    outer.add_node("run", frozen.as_node(key=lambda _: get_config()["configurable"]["thread_id"]))
    outer.add_edge(START, "run")
    return outer.compile()
