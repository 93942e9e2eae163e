"""Pieces of messages that the command and the library both give."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_AS_KEYWORDS = ContextVar("as_keywords", default=False)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def option(name: str, value: str | None = None) -> str:
    """An option as this user would type it: `--decimal-mark ,` or `decimal_mark=','`."""
    if _AS_KEYWORDS.get():
        return f"{name}={'' if value is None else repr(value)}"
    return f"--{name.replace('_', '-')}{'' if value is None else f' {shlex.quote(value)}'}"


def either(flags: str, keywords: str) -> str:
    """The advice for the command, or that for a caller in Python."""
    return keywords if _AS_KEYWORDS.get() else flags


@contextmanager
def options_as_keywords() -> Iterator[None]:
    token = _AS_KEYWORDS.set(True)
    try:
        yield
    finally:
        _AS_KEYWORDS.reset(token)
