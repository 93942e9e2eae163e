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
_DEEPEST = 8


def is_refused(error: BaseException) -> bool:
    """Whether the call is known to have changed nothing. Any other write is in doubt."""
    if isinstance(error, Refused):
        return True
    layers = list(_layers(error))
    # A request that only reads may have come after the one that wrote.
    if any(_field(it, "request", "method") in ("GET", "HEAD") for it in layers):
        return False
    # So may a second try, made while the first one's fault was being handled.
    if any(_is_broken(it) and not _says_no(it) for it in _chain(error) if it not in layers):
        return False
    return any(map(_says_no, layers))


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
    return bool(_NEVER_CONNECTED & _names(error)) or _field(error, "pgconn") is not None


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


def _status(error: BaseException) -> int | None:
    names = ("status_code", "status", "http_status", "HTTPStatusCode")
    found = (_field(holder, name) for holder in _holders(error) for name in names)
    return next((it for it in found if isinstance(it, int) and 100 <= it < 600), None)


def _header(error: BaseException, name: str) -> str | None:
    for holder in _holders(error):
        headers = _field(holder, "headers") or _field(holder, "HTTPHeaders") or holder
        for key, value in headers.items() if hasattr(headers, "items") else ():
            if str(key).lower() == name:
                return str(value)
    return None


def _holders(error: BaseException) -> list[Any]:
    """Where a client keeps what it knows of the response."""
    response = _field(error, "response")
    return [error, response, _field(error, "resp"), _field(response, "ResponseMetadata")]


def _field(holder: Any, *path: str) -> Any:
    for name in path:
        try:
            is_key = isinstance(holder, Mapping) and not hasattr(holder, name)
            holder = holder[name] if is_key else getattr(holder, name)
        except Exception:  # a property may raise anything when it has no value
            return None
    return holder
