"""langgraph.json: lets a LangGraph server, started in the folder, serve the graph."""

import json

from freeze.tools.lookup import folder_name


def server_settings(task: str | None) -> str:
    """The task's module is two folders up, where `freeze compile` is usually run."""
    name = folder_name(task) if task else "graph"
    settings = {
        "dependencies": [".", "../.."],
        "graphs": {name: "freeze.runtime.outward.served:graph"},
    }
    return json.dumps(settings, indent=2) + "\n"
