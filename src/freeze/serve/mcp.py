"""Each graph as an MCP tool, and tools to look at a run again and to reply to it."""

import json
import re
from typing import Any

from anyio.to_thread import run_sync
from fastapi import Request
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import Receive, Scope, Send

from freeze.errors import DefinitionError, FreezeError, InputError
from freeze.journal.records import FINAL, Run
from freeze.journal.reports import summary
from freeze.limits import REQUEST_BYTES
from freeze.serve.access import require
from freeze.serve.api import replier, run_for
from freeze.serve.refusals import message_of
from freeze.serve.service import Service
from freeze.serve.workflows import Workflow
from freeze.text.plain_json import jsonable
from freeze.tools import is_ask_user
from freeze.tools.tool import IDEMPOTENCY_KEY

_PATIENCE = 25  # seconds; many clients give up after 30 or 60
_GET_RUN = types.Tool(
    name="get_run",
    description="Where a run stands that was not finished, and its answer if it now has one.",
    input_schema={"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"]},
    annotations=types.ToolAnnotations(read_only_hint=True),
)
_REPLY = types.Tool(
    name="reply_to_run",
    description="Pass on the user's reply to a run's message, in their own words. Never invent it.",
    input_schema={
        "type": "object",
        "properties": {
            "id": {"type": "string"},
            "question": {"type": "integer", "description": "The number of the message."},
            "text": {"type": "string"},
        },
        "required": ["id", "question", "text"],
    },
)
_KEY = {
    "type": "string",
    "description": "Names this job. Send the same again on a retry, and nothing is done twice.",
}


class Endpoint:
    """An ASGI application. It keeps no session, so it needs no start-up and outlives a restart."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._workflows = {_tool_name(it): it for it in service.workflows.values()}
        talks = any(is_ask_user(tool) for it in self._workflows.values() for tool in it.task.tools)
        self._own = {it.name: it for it in [_GET_RUN, *[_REPLY] * talks]}
        if len({*self._workflows, *self._own}) < len(service.workflows) + len(self._own):
            own = " or ".join(self._own)
            raise DefinitionError(
                f"As MCP tools, two graphs have one name, or one is {own}. Rename it."
            )
        self._server = Server("freeze", on_list_tools=self._list, on_call_tool=self._call)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        require(Request(scope), "start")
        manager = StreamableHTTPSessionManager(
            self._server, json_response=True, stateless=True, max_request_body_size=REQUEST_BYTES
        )
        async with manager.run():
            await manager.handle_request(scope, receive, send)

    async def _list(self, *_: object) -> types.ListToolsResult:
        tools = [_tool(name, workflow) for name, workflow in self._workflows.items()]
        return types.ListToolsResult(tools=[*tools, *self._own.values()])

    async def _call(self, context: Any, call: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            run = await self._run(context.request, call.name, dict(call.arguments or {}))
            run = await self._service.stopped(run, _PATIENCE)
        except FreezeError as error:
            return types.CallToolResult(content=[_text(message_of(error))], is_error=True)
        fields = jsonable(summary(run))
        return types.CallToolResult(
            content=[_text(_told(run, fields["output"]))],
            structured_content=fields,
            is_error=run.status != "done" and run.status in (*FINAL, "failed"),
        )

    async def _run(self, request: Request, name: str, arguments: dict[str, Any]) -> Run:
        if name == _GET_RUN.name:
            return await run_sync(run_for, request, self._service, str(arguments.get("id")))
        if name in self._own:
            match arguments:
                case {"id": str(run_id), "question": int(number), "text": str(text)}:
                    by = await run_sync(replier, request, self._service, run_id)
                    return await self._service.reply(run_id, number, by, 0, text)
            raise InputError(f"{name} takes the run's id, its question's number, and the text.")
        if name not in self._workflows:
            raise InputError(f"There is no tool {name!r}.")
        key = arguments.pop(IDEMPOTENCY_KEY, None)
        if not (key is None or type(key) in (str, int)):
            raise InputError(f"Give {IDEMPOTENCY_KEY} as a string, or leave it out.")
        by = request.state.holder.name
        return await self._service.start(self._workflows[name], arguments, key, by)


def _tool(name: str, workflow: Workflow) -> types.Tool:
    properties = workflow.inputs["properties"] | {IDEMPOTENCY_KEY: _KEY}
    writes = any(it.effect == "write" for it in workflow.task.tools)
    return types.Tool(
        name=name,
        description=workflow.task.template,
        input_schema=workflow.inputs | {"properties": properties},
        annotations=types.ToolAnnotations(read_only_hint=not writes),
    )


def _tool_name(workflow: Workflow) -> str:
    return re.sub(r"[^\w-]", "_", workflow.name, flags=re.ASCII)[:64]


def _told(run: Run, output: Any) -> str:
    if run.status == "done":
        return f"Run {run.id} is done. Its answer: {json.dumps(output, ensure_ascii=False)}"
    if run.status in (*FINAL, "failed"):
        return f"Run {run.id} ended as {run.status}: {run.reason}"
    if (asked := run.question) and asked.kind == "message":
        return (
            f"Run {run.id} has a message for the user. Show it to them, and give their reply to "
            f"{_REPLY.name} with question {asked.number}. The message: {asked.text}"
        )
    stands = "is still under way." if run.status == "running" else f"is waiting: {run.reason}"
    return (
        f"Run {run.id} is not finished. It {stands} Do not start it again. "
        f"Call {_GET_RUN.name} with its id later."
    )


def _text(text: str) -> types.TextContent:
    return types.TextContent(type="text", text=text)
