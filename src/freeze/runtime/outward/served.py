"""What a graph's langgraph.json names: the graph in the working folder, for a LangGraph server.

It is loaded on import, which the server does once, on a thread. A function that made it would be
called for each request on the server's event loop, where reading a file is an error.
"""

import os
from pathlib import Path
from typing import Any, TypedDict

import langsmith
from langgraph.config import get_config
from langgraph.graph import START, StateGraph

from freeze.journal.databases.location import DEFAULT_PATH
from freeze.runtime.loading import load
from freeze.system import telemetry


def _one_run_a_thread() -> Any:
    """The run's answer is the state's `output`."""
    # Not in this folder: `langgraph dev` would start again when a run's code is copied there.
    store = os.environ.get("FREEZE_STORE") or Path("../..", DEFAULT_PATH).resolve()
    frozen = load(".", model=os.environ.get("FREEZE_MODEL"), store=store)
    fields = {name: it.annotation for name, it in frozen._folder.inputs.model_fields.items()}
    state: Any = TypedDict("state", fields | {"output": Any}, total=False)  # type: ignore[misc]
    outer = StateGraph(state)
    outer.add_node("run", frozen.as_node(key=lambda _: get_config()["configurable"]["thread_id"]))
    outer.add_edge(START, "run")
    return outer.compile()


if not telemetry.wants_langsmith():
    langsmith.configure(enabled=False)
if (_threads := Path(".langgraph_api")).is_dir():  # real data, in a folder that goes into git
    (_threads / ".gitignore").write_text("*\n")
graph = _one_run_a_thread()
