"""One connection to an MCP server, for callers on any thread. It is made again once it is lost."""

import atexit
import re
import tempfile
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from concurrent.futures import Future, wait
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

from freeze.adapters.mcp import failures
from freeze.errors import ToolRefusal
from freeze.limits import VALUE_TEXT
from freeze.system.deadlines import start_on_own_loop

if TYPE_CHECKING:
    from mcp import Client

T = TypeVar("T")
START_SECONDS = 60
_STOP_SECONDS = 10
_SCRIPT = re.compile(r"[^:=]*(\.py|\.[cm]?[jt]s|mcp[\w.@-]*)|@[\w-]+/[\w.@-]+")  # or a package
_SHORTEST_CREDENTIAL = 8
_LONGEST_EVENT = 4 * VALUE_TEXT  # a result comes twice, as data and as text, with JSON's escapes


@dataclass(frozen=True)
class Address:
    """A URL with its headers, or a command with its environment and folder."""

    server: str | Sequence[str]
    headers: Mapping[str, str]
    env: Mapping[str, str]
    cwd: str | None

    def __str__(self) -> str:
        """Without a password, a path, a query or arguments, any of which may be a credential."""
        if not isinstance(self.server, str):
            program, *args = self.server
            return f"`{' '.join([program, *filter(_SCRIPT.fullmatch, args[:1])])}`"
        url = urlsplit(self.server)
        return f"{url.scheme}://{url.netloc.rpartition('@')[2]}"

    def masked(self, text: str) -> str:
        """The text without what the server was given, which its complaints tend to quote."""
        words = [self.server] if isinstance(self.server, str) else self.server
        given = [*words, *self.env.values(), *self.headers.values()]
        parts = {part for it in given for part in (it, re.split("[ =]", it)[-1])}
        for part in sorted(parts, key=len, reverse=True):
            if len(part) >= _SHORTEST_CREDENTIAL and part not in str(self):
                text = text.replace(part, "[hidden]")
        return text


class Connection:
    def __init__(self, address: Address) -> None:
        self.address = address
        self._lock = threading.Lock()
        self._session: _Session | None = None

    def ask(self, request: Callable[["Client"], Awaitable[T]]) -> T:
        """Raises a ToolError or a ConnectionError, which tells whether the call was refused."""
        session = self._open()
        pending = start_on_own_loop(request(session.client.result()))
        try:
            return pending.result()
        except Exception as error:
            failure = self._failure(error, session)
        finally:
            pending.cancel()
        raise failure

    def _failure(self, error: Exception, session: "_Session") -> Exception:
        from mcp.shared.exceptions import ConnectionClosedError, SessionNotFoundError

        server = f"The MCP server {self.address}"
        if response := failures.response_behind(error):
            return failures.with_status(response, server, session.why(error))
        if isinstance(error, ConnectionClosedError | SessionNotFoundError):
            session.stop()
            kind = ConnectionRefusedError if failures.never_arrived(error) else ConnectionError
            return kind(f"{server} went away before it answered: {session.why(error)}")
        if failures.is_refusal(error):
            return ToolRefusal("MCPError", str(error))
        return ConnectionError(f"{server} gave no usable answer: {session.why(error)}")

    def close(self) -> None:
        with self._lock:
            if self._session:
                self._session.stop()

    def _open(self) -> "_Session":
        with self._lock:
            if self._session is None or self._session.life.done():
                self._session = _Session(self.address)
            session = self._session
            if not wait([session.client], START_SECONDS).done:
                session.stop()
                why = f"it did not answer within {START_SECONDS} s."
            elif error := session.client.exception():
                session.stop()
                why = session.why(error)
            else:
                return session
        raise ConnectionRefusedError(f"Cannot reach the MCP server {self.address}: {why}")


class _Session:
    """The SDK's client must be entered and left by one task, which `life` stands for."""

    def __init__(self, address: Address) -> None:
        self.client: Future[Client] = Future()
        self._stopping: Future[None] = Future()
        self._address, self._last_words = address, ""
        self.life = start_on_own_loop(self._live())
        atexit.register(self.stop)

    def stop(self) -> None:
        atexit.unregister(self.stop)
        self._stopping.cancel()
        if not wait([self.life], _STOP_SECONDS if self.client.done() else 0).done:
            self.life.cancel()

    def why(self, error: BaseException) -> str:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        masked = self._address.masked
        if response := failures.response_behind(error):
            return f"HTTP {response.status_code}. {masked(response.text)[:300]}".strip()
        said = f" Its last words: {masked(self._last_words)[:500]}" if self._last_words else ""
        return f"{masked(str(error)).rstrip('.') or type(error).__name__}.{said}"

    async def _live(self) -> None:
        import asyncio

        with tempfile.TemporaryFile("w+", errors="replace") as log:
            try:
                async with _connected(self._address, log) as client:
                    self.client.set_result(client)
                    with suppress(asyncio.CancelledError):
                        await asyncio.wrap_future(self._stopping)
            except Exception as error:
                if not self.client.done():
                    self.client.set_exception(error)
            log.seek(0)
            for line in log:
                self._last_words = line.strip() or self._last_words


@asynccontextmanager
async def _connected(address: Address, log: IO[str]) -> AsyncIterator["Client"]:
    import httpx2
    from mcp import Client, StdioServerParameters, stdio_client
    from mcp.client.streamable_http import streamable_http_client

    async with AsyncExitStack() as stack:
        if isinstance(address.server, str):
            timeout = httpx2.Timeout(START_SECONDS, read=None)  # a tool's `timeout` limits a call
            http = httpx2.AsyncClient(headers=dict(address.headers), timeout=timeout)
            http.event_hooks["response"].append(failures.keep_status)
            await stack.enter_async_context(http)
            transport = streamable_http_client(
                address.server,
                http_client=http,
                max_sse_event_size=_LONGEST_EVENT,
                keep_open_on_network_error=True,
            )
        else:
            program, *args = address.server
            command = StdioServerParameters(
                command=program, args=args, env=dict(address.env), cwd=address.cwd
            )
            errors: Any = log
            transport = stdio_client(command, errors)
        # A check that fails after a write would make it look refused. A graph has its own.
        yield await stack.enter_async_context(Client(transport, validate_tool_results=False))
