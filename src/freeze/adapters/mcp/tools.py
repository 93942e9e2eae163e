"""An MCP server's tools as freeze's, and its results as plain values."""

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Self

from freeze.adapters.mcp.connection import Address, Connection
from freeze.errors import DefinitionError, ToolError, ToolRefusal
from freeze.system.extras import require
from freeze.tools import Tool
from freeze.tools.foreign.described import Schema, from_schemas, python_name

if TYPE_CHECKING:
    from mcp import Client, types


class MCPTools:
    """The tools of an MCP server. Pass it as `tools=`, or pick one with `server["name"]`.

    `server` is a URL, with `headers`, or a command as a list of words, with `env` and `cwd`.
    Every tool is a write, unless the server is `trusted` and marks it as read-only. A write that
    fails is in doubt, unless `refused`, given the text of its error, says that it changed nothing.
    """

    def __init__(
        self,
        server: str | Sequence[str | os.PathLike[str]],
        *,
        trusted: bool = False,
        refused: Callable[[str], object] | None = None,
        headers: Mapping[str, str] | None = None,
        env: Mapping[str, str] | None = None,
        cwd: str | os.PathLike[str] | None = None,
    ) -> None:
        require("mcp", "An MCP server")
        is_url = isinstance(server, str)
        if not isinstance(server, Sequence) or not server or is_url != _is_url(server):
            raise DefinitionError(
                "An MCP server is an http(s) URL, or a command as a list, such as "
                '["python", "server.py"].'
            )
        if (env or cwd) if is_url else headers:
            raise DefinitionError("headers= goes with a URL, and env= and cwd= with a command.")
        if not isinstance(trusted, bool):
            raise DefinitionError(f"trusted= is {trusted!r}. Give True or False.")
        if refused is not None and not callable(refused):
            raise DefinitionError("refused= takes a function of an error's text.")
        where = server if isinstance(server, str) else [os.fspath(word) for word in server]
        folder = None if is_url else os.path.abspath(cwd or ".")  # noqa: PTH100
        self._connection = Connection(Address(where, headers or {}, env or {}, folder))
        self._trusted, self._refused = trusted, refused
        try:
            self._listed = self._connection.ask(_listing)
        except (ConnectionError, ToolError) as error:
            self.close()
            unlisted = f"{self!r} does not list its tools. " * isinstance(error, ToolError)
            raise DefinitionError(f"{unlisted}{error}") from None

    def __iter__(self) -> Iterator[Tool]:
        return map(self._tool, self._listed)

    def __getitem__(self, name: str) -> Tool:
        for listed in self._listed:
            if name in (listed.name, python_name(listed.name)):
                return self._tool(listed)
        known = ", ".join(listed.name for listed in self._listed) or "none"
        raise DefinitionError(f"{self!r} has no tool {name!r}. It has: {known}.")

    def __repr__(self) -> str:
        return f"<MCP server {self._connection.address}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Disconnect, and stop a server that was started here. A later call connects again."""
        self._connection.close()

    def _tool(self, listed: "types.Tool") -> Tool:
        inner = _wrapped(listed.output_schema or {})

        def send(arguments: dict[str, Any]) -> Any:
            result = self._connection.ask(lambda client: client.call_tool(listed.name, arguments))
            if result.is_error:  # servers report a crash or a timeout just as they do a refusal
                said = " ".join(part.text for part in result.content if part.type == "text")
                kind = ToolRefusal if self._refused and self._refused(said) else ToolError
                raise kind("MCPError", said or "The tool failed, and gave no reason.")
            return _value(result, wrapped=inner is not None)

        returns = listed.output_schema if inner is None else inner
        description = listed.description or ""
        function = from_schemas(listed.name, description, listed.input_schema, send, returns)
        reads = self._trusted and listed.annotations and listed.annotations.read_only_hint
        return Tool(function, "read" if reads else "write")


def _is_url(server: object) -> bool:
    return isinstance(server, str) and server.startswith(("http://", "https://"))


async def _listing(client: "Client") -> "list[types.Tool]":
    page = await client.list_tools()
    tools, seen = list(page.tools), set()
    while page.next_cursor and page.next_cursor not in seen:
        seen.add(page.next_cursor)
        page = await client.list_tools(cursor=page.next_cursor)
        tools += page.tools
    return tools


def _wrapped(schema: Schema) -> Schema | None:
    """What is inside, where a server puts a result that is no object under the key "result"."""
    if list(schema.get("properties", ())) != ["result"] or schema.get("required") != ["result"]:
        return None
    inner = schema["properties"]["result"]
    definitions = {key: schema[key] for key in ("$defs", "definitions") if key in schema}
    kept = inner.items() if isinstance(inner, dict) else ()
    return {key: each for key, each in kept if key != "title"} | definitions


def _value(result: "types.CallToolResult", *, wrapped: bool) -> Any:
    if (data := result.structured_content) is not None:
        return data.get("result", data) if wrapped and isinstance(data, dict) else data
    parts = [
        _from_text(part.text)
        if part.type == "text"
        else part.model_dump(mode="json", exclude_none=True)
        for part in result.content
    ]
    return parts[0] if len(parts) == 1 else parts or None


def _from_text(text: str) -> Any:
    if text.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
    return text
