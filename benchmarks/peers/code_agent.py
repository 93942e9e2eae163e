"""smolagents' CodeAgent, with its own prompts and executor, on a task's tools."""

import uuid
from collections.abc import Mapping
from typing import Any

import smolagents

from freeze import Task
from freeze.model import Model
from freeze.tools import Tool, render
from freeze.values import decode, encode


def solve(task: Task, inputs: Mapping[str, Any], model: Model) -> Any:
    agent = smolagents.CodeAgent(
        [_Tool(tool) for tool in task.tools],
        _Model(model),
        additional_authorized_imports=["decimal", "json"],
        code_block_tags="markdown",
        max_steps=50,
        verbosity_level=smolagents.LogLevel.OFF,
    )
    try:
        return agent.run(render(task.template, inputs), additional_args=dict(inputs))
    except smolagents.AgentGenerationError:  # a step went otherwise here, and the replies ran out
        return None


class _Model(smolagents.Model):
    def __init__(self, model: Model) -> None:
        super().__init__()
        self._model = model

    def generate(self, messages: list[smolagents.ChatMessage], **_: Any) -> smolagents.ChatMessage:
        chat = [
            {"role": each.role, "content": "\n".join(part["text"] for part in each.content)}
            for each in messages
        ]
        return smolagents.ChatMessage("assistant", self._model.complete(chat).text)


class _Tool(smolagents.Tool):
    """Takes and gives values as freeze's agent does, since the replies were written for that."""

    output_type = "any"
    skip_forward_signature_validation = True

    def __init__(self, tool: Tool) -> None:
        super().__init__()
        self._tool = tool
        self.name, self.description = tool.name, tool.spec.description
        self.inputs = {
            name: {"type": schema.get("type", "any"), "description": schema.get("description", "")}
            for name, schema in tool.spec.parameters["properties"].items()
        }

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        arguments = self._tool.validate(self._tool.bind(args, kwargs))
        return decode(encode(self._tool.invoke(arguments, idempotency_key=uuid.uuid4().hex)))
