"""A graph as an agent's tool."""

import inspect
from typing import TYPE_CHECKING, Any

from freeze.errors import NeverMade, PartlyMade, ToolError
from freeze.journal.records import FINAL
from freeze.journal.runner import Starter
from freeze.runtime.folder import Folder
from freeze.tools import Task, Tool
from freeze.tools.tool import IDEMPOTENCY_KEY

if TYPE_CHECKING:
    from pydantic.fields import FieldInfo


class Unfinished(ToolError):
    """The graph's run may yet go on. The gate takes this as a passing fault, so the call is in
    doubt, and is made again only under the same key, which continues that run."""

    status_code = 503


def as_tool(
    graph: Starter, folder: Folder, task: Task, name: str | None, description: str | None
) -> Tool:
    # Even if the graph itself only reads, an agent that takes over has all of the task's tools.
    writes = any(tool.effect == "write" for tool in task.tools)

    def run_graph(*, idempotency_key: str, **given: Any) -> Any:
        run = graph.run(given, key=idempotency_key)
        if run.status == "done":
            return run.output
        said = f"Run {run.id} of {run.graph} is {run.status}: {run.reason}"
        if run.status not in FINAL and (run.question or graph.writes(run)):
            raise Unfinished("GraphError", said)
        made = ", ".join(call.tool for call in graph.writes(run))
        if made and run.status != "undone":
            raise PartlyMade("GraphError", f"{said} These of its writes stand: {made}.")
        raise NeverMade("GraphError", said)

    kind = inspect.Parameter.KEYWORD_ONLY
    parameters = [
        inspect.Parameter(field, kind, annotation=info.annotation, default=_default(info))
        for field, info in folder.inputs.model_fields.items()
    ]
    key = inspect.Parameter(IDEMPOTENCY_KEY, kind, annotation=str)
    vars(run_graph)["__signature__"] = inspect.Signature([*parameters, key])
    run_graph.__name__ = name or folder.path.name
    run_graph.__doc__ = description or folder.manifest.task
    return Tool(run_graph, "write" if writes else "read", retries=0)


def _default(info: "FieldInfo") -> Any:
    if info.is_required():
        return inspect.Parameter.empty
    return info.get_default(call_default_factory=True)
