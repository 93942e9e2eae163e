"""The boathouse as an MCP server: over stdio, or over HTTP on a socket that it is handed."""

import json
import os
import sys
from datetime import date
from pathlib import Path

import boathouse
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from starlette.responses import Response

server = MCPServer("boathouse", log_level="ERROR")
READS = ToolAnnotations(read_only_hint=True)


@server.tool(name="find-boat", annotations=READS)
def find_boat(kind: str) -> boathouse.Boat:
    """The free boat of this kind."""
    try:
        return boathouse.find_boat(kind)
    except LookupError as error:
        raise ToolError(str(error)) from None


@server.tool()
def hire(boat_id: str, guest: str, hours: int | str) -> str:
    """Hire a boat out, and return the ticket."""
    with Path(os.environ["HIRES"]).open("a") as file:
        print(json.dumps([boat_id, guest, hours]), file=file)
    if guest == "Jonah":
        print("the boathouse is on fire", file=sys.stderr, flush=True)
        os._exit(1)
    return boathouse.hire(boat_id, guest, int(hours))


@server.tool(annotations=READS)
def next_day(day: date) -> list[date]:
    return [date.fromordinal(day.toordinal() + 1)]


@server.tool(annotations=READS, structured_output=False)
def caller(context: Context) -> str:
    return json.dumps({"token": context.request_context.request.headers.get("x-token")})


def behind_a_gateway(app):
    async def gateway(scope, receive, send):
        times_out = (b"mcp-name", b"hire") in scope.get("headers", ())
        await (Response(status_code=504) if times_out else app)(scope, receive, send)

    return gateway


if sys.argv[1:]:
    import socket

    import uvicorn

    config = uvicorn.Config(behind_a_gateway(server.streamable_http_app()), log_level="error")
    uvicorn.Server(config).run([socket.socket(fileno=int(sys.argv[1]))])
else:
    server.run()
