"""What the SDK's errors say of a request: that it was refused, never arrived, or may have run."""

import json
import re
from http import HTTPStatus
from typing import Any

from freeze.errors import ToolError
from freeze.tools.calls import faults

_TURNED_AWAY = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.TOO_MANY_REQUESTS)


async def keep_status(response: Any) -> None:
    """Fail a request with its response attached, since the SDK drops the status and headers."""
    import httpx2

    request, status = response.request, response.status_code
    if request.method != "POST" or status < HTTPStatus.BAD_REQUEST:
        return
    body = await response.aread()
    is_call = json.loads(request.content).get("method") == "tools/call"
    # By these the protocol itself speaks, of its sessions and versions.
    is_the_sdks = status == HTTPStatus.NOT_FOUND or (
        status == HTTPStatus.BAD_REQUEST and b'"jsonrpc"' in body
    )
    if status in _TURNED_AWAY or (is_call and not is_the_sdks):
        error = httpx2.RequestError(f"HTTP {status}", request=request)
        vars(error)["response"] = response
        raise error


def response_behind(error: BaseException) -> Any:
    return getattr(error.__cause__, "response", None)


def with_status(response: Any, server: str, why: str) -> Exception:
    """An error that carries the status and `Retry-After`, as any HTTP client's does."""
    error: Exception = ToolError("MCPError", f"{server} answered {why}")
    if response.is_server_error:
        error = ConnectionError(f"{server} gave no usable answer: {why}")
    vars(error).update(status_code=response.status_code, headers=response.headers)
    return error


def never_arrived(error: Exception) -> bool:
    from mcp.shared.exceptions import SessionNotFoundError

    cause = error.__cause__
    return isinstance(error, SessionNotFoundError) or bool(cause and faults.is_refused(cause))


def is_refusal(error: Exception) -> bool:
    """Not INVALID_REQUEST, which is also the SDK's own word for a reply that it cannot use."""
    from mcp import types
    from mcp.shared.exceptions import MCPError

    codes = (types.INVALID_PARAMS, types.METHOD_NOT_FOUND)
    # Some servers use the same code when a tool has run, and its result does not fit its schema.
    has_run = re.search(r"output (schema|validation)|structured content|result", str(error), re.I)
    return isinstance(error, MCPError) and error.code in codes and not has_run
