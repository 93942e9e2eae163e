"""The OpenAPI description, with each graph's own inputs."""

import json
import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote

from freeze.serve.workflows import Workflow

_SCHEMAS = "#/components/schemas/"


def completed(description: dict[str, Any], workflows: Iterable[Workflow]) -> dict[str, Any]:
    """What FastAPI cannot know: the `Door` checks the token, and a graph checks its inputs."""
    components = description["components"]
    components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    description["security"] = [{"token": []}]
    stream = description["paths"]["/api/runs/{run_id}/events"]["get"]["responses"]["200"]
    stream["content"] = {"text/event-stream": {"schema": {"type": "string"}}}  # as 3.1 has it
    schemas = components["schemas"]
    for workflow in workflows:
        prefix = re.sub(r"[^\w.-]", "_", workflow.name, flags=re.ASCII) + "."
        inputs = json.loads(
            json.dumps(workflow.inputs).replace('"#/$defs/', f'"{_SCHEMAS}{prefix}')
        )
        schemas |= {prefix + name: it for name, it in inputs.pop("$defs", {}).items()}
        fields = schemas["Start"]["properties"] | {"inputs": inputs}
        needed = {"required": ["inputs"]} if inputs.get("required") else {}
        paths, path = description["paths"], f"/api/graphs/{workflow.name}/runs"
        if path in paths:  # else this was done at an earlier request
            paths[quote(path)] = paths.pop(path)
        body = paths[quote(path)]["post"]["requestBody"]
        body["content"]["application/json"]["schema"] = {
            **schemas["Start"],
            "title": f"Start {workflow.name}",
            "properties": fields,
            **needed,
        }
    return description
