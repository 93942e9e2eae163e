"""What an error says of the call that raised it, whichever library made that call.

Client libraries share no base classes, but they name their faults and fields alike.
"""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from http import HTTPStatus
from typing import Any

from freeze.errors import Refused

_NEVER_CONNECTED = {
    *("ClientConnectorError", "ConnectError", "ConnectionRefusedError", "ConnectTimeout"),
    *("ConnectTimeoutError", "gaierror", "SSLCertVerificationError"),
}
_BROKEN = (
    *("ChunkedEncodingError", "ConnectError", "ConnectionError", "Disconnected", "gaierror"),
    *("IncompleteRead", "NetworkError", "RemoteProtocolError", "SSLEOFError", "Timeout"),
)
# Gateways invent other codes in this range for requests that they gave up on.
_REFUSING = {it for it in HTTPStatus if 400 <= it < 500} - {408, 424}
_SENT_ELSEWHERE = (HTTPStatus.TEMPORARY_REDIRECT, HTTPStatus.PERMANENT_REDIRECT)
_DEEPEST = 8


def is_refused(error: BaseException, *, after_a_change: bool = False) -> bool:
    """Whether the call is known to have changed nothing. Any other write is in doubt."""
    if isinstance(error, Refused) or after_a_change:
        return isinstance(error, Refused)
    layers = list(_layers(error))
    # A request that only reads may have come after the one that wrote.
    if any(field_of(it, "request", "method") in ("GET", "HEAD") for it in layers):
        return False
    # So may a second try, made while the first one's fault was being handled.
    if any(_is_broken(it) and not _says_no(it) for it in _chain(error) if it not in layers):
        return False
    return any(map(_says_no, layers))


def may_have_changed(response: Any) -> bool:
    """Whether an HTTP client's response is to a request that writes, and was not turned away."""
    methods = (field_of(response, *path) for path in (["request", "method"], ["_method"]))
    method = next((it for it in methods if isinstance(it, str)), field_of(response, "method"))
    if not isinstance(method, str) or method.upper() not in ("POST", "PUT", "PATCH", "DELETE"):
        return False
    return (_status(response) or 0) not in (0, *_REFUSING, *_SENT_ELSEWHERE)


def is_passing(error: BaseException) -> bool:
    """Whether a connection failed or a server was busy, so that a later try may go well."""
    if isinstance(error, Refused):
        return False
    return any(_is_broken(it) or _never_connected(it) for it in _chain(error))


def told_to_wait(error: BaseException) -> float | None:
    """The seconds that the server's `Retry-After` asks for, as a number or as a date."""
    from email.utils import parsedate_to_datetime

    said = next((it for each in _chain(error) if (it := _header(each, "retry-after"))), "")
    with suppress(ValueError):
        return max(float(said), 0) if math.isfinite(float(said)) else None
    with suppress(ValueError, OverflowError):
        then = parsedate_to_datetime(said)
        return max((then.replace(tzinfo=then.tzinfo or UTC) - datetime.now(UTC)).total_seconds(), 0)
    return None


def _says_no(error: BaseException) -> bool:
    broke_a_constraint = "IntegrityError" in _names(error)  # as every database driver calls it
    return _status(error) in _REFUSING or _never_connected(error) or broke_a_constraint


def _never_connected(error: BaseException) -> bool:
    # psycopg gives an error its `pgconn` only if the attempt to connect failed.
    return bool(_NEVER_CONNECTED & _names(error)) or field_of(error, "pgconn") is not None


def _is_broken(error: BaseException) -> bool:
    status = _status(error) or 0
    is_busy = status in (408, 429) or (status >= 500 and status != HTTPStatus.NOT_IMPLEMENTED)
    return is_busy or any(word in name for name in _names(error) for word in _BROKEN)


def _layers(error: BaseException | None) -> Iterator[BaseException]:
    """The error, and those that a library wrapped in it. A built-in one speaks for itself."""
    for _ in range(_DEEPEST):
        if error is None:
            return
        yield error
        if type(error).__module__ == "builtins":
            return
        held = (it for it in (error.__cause__, *error.args) if isinstance(it, BaseException))
        error = next(held, None)


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(_DEEPEST):
        if error is None:
            return
        yield error
        error = error.__cause__ or error.__context__


def _names(error: BaseException) -> set[str]:
    return {kind.__name__ for kind in type(error).__mro__}


def _status(error: object) -> int | None:
    names = ("status_code", "status", "http_status", "HTTPStatusCode")
    found = (field_of(holder, name) for holder in _holders(error) for name in names)
    return next((it for it in found if isinstance(it, int) and 100 <= it < 600), None)


def _header(error: BaseException, name: str) -> str | None:
    for holder in _holders(error):
        headers = field_of(holder, "headers") or field_of(holder, "HTTPHeaders") or holder
        for key, value in headers.items() if hasattr(headers, "items") else ():
            if str(key).lower() == name:
                return str(value)
    return None


def _holders(error: object) -> list[Any]:
    """Where a client keeps what it knows of the response."""
    response = field_of(error, "response")
    return [error, response, field_of(error, "resp"), field_of(response, "ResponseMetadata")]


def field_of(holder: Any, *path: str) -> Any:
    for name in path:
        try:
            is_key = isinstance(holder, Mapping) and not hasattr(holder, name)
            holder = holder[name] if is_key else getattr(holder, name)
        except Exception:  # a property may raise anything when it has no value
            return None
    return holder
