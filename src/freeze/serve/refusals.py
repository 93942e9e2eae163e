"""Why a request is turned down, and the HTTP status that says so."""

from freeze.errors import ArgumentError, CodecError, FreezeError, InputError, StoreError
from freeze.serve.carrier import log


class NotSignedIn(FreezeError):
    """There is no token, or it is wrong or revoked."""


class Forbidden(FreezeError):
    """The token lacks the role, or the request came from another site."""


class NotFound(FreezeError):
    pass


class Conflict(FreezeError):
    """The run is no longer as the caller saw it."""


class TooLarge(FreezeError):
    pass


class TooOften(FreezeError):
    def __init__(self, message: str, seconds: int) -> None:
        super().__init__(message)
        self.seconds = seconds


_STATUSES: dict[type[Exception], int] = {
    NotSignedIn: 401,
    Forbidden: 403,
    NotFound: 404,
    TooLarge: 413,
    InputError: 422,
    ArgumentError: 422,
    CodecError: 422,
    TooOften: 429,
    StoreError: 503,
}


def status_of(error: Exception) -> int:
    """Whatever else freeze refuses, it refuses because of where the run stands."""
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 409)


def message_of(error: Exception) -> str:
    if isinstance(error, StoreError):  # its own message says where the store is
        log.warning("%s", error)
        return "The store cannot be reached. Try again."
    return str(error)


def headers_of(error: Exception) -> dict[str, str]:
    if isinstance(error, TooOften):
        return {"Retry-After": str(error.seconds)}
    return {"WWW-Authenticate": "Bearer"} if isinstance(error, NotSignedIn) else {}
