"""What the command shows: results on stdout; progress, questions and errors on stderr.

Rich's markup is off, and control characters are escaped, so users' text stays text.
"""

import json
import os
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:  # rich loads on first use, which keeps `freeze --help` quick
    from rich.console import Console
    from rich.progress import Progress
    from rich.text import Text

T = TypeVar("T")

_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


@cache
def _console(*, stderr: bool) -> "Console":
    from rich.console import Console

    return Console(markup=False, emoji=False, highlight=False, stderr=stderr)


@cache
def _progress() -> "Progress":
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn

    return Progress(
        *(SpinnerColumn(), "{task.description}", BarColumn(), MofNCompleteColumn()),
        console=_console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )


def _text(text: str, style: str = "") -> "Text":
    from rich.text import Text

    return Text(_UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text), style)


def say(text: str = "", style: str = "") -> None:
    with _paused():
        _console(stderr=False).print(_text(text, style), soft_wrap=True)


def note(text: str, style: str = "") -> None:
    _console(stderr=True).print(_text(text, style), soft_wrap=True)


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.table import Table

    grid = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for header in headers:  # only the last column wraps, so that names stay whole
        grid.add_column(header, overflow="fold", no_wrap=header != headers[-1])
    for row in rows:
        grid.add_row(*(_text(str(cell)) for cell in row))
    _console(stderr=False).print(grid)


@contextmanager
def reporting(as_json: bool) -> Iterator[dict[str, Any]]:
    """A report for the command to fill in, which is all of stdout under --json.

    It is printed even after an error or Ctrl-C, so that a script learns what did happen.
    """
    report: dict[str, Any] = {}
    if not as_json:
        yield report
        return
    from pydantic_core import to_jsonable_python

    # By descriptor, to catch what tools and their child processes print too.
    with os.fdopen(os.dup(1), "w") as stdout:
        os.dup2(2, 1)
        try:
            yield report
        except (Exception, KeyboardInterrupt) as error:
            report["error"] = str(error) or type(error).__name__
            raise
        finally:
            plain = to_jsonable_python(report, bytes_mode="base64", inf_nan_mode="strings")
            print(json.dumps(plain, indent=2), file=stdout)


def named_values(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in values.items())


def command(*words: object) -> str:
    """A freeze command that is safe to paste into a shell."""
    return shlex.join(["freeze", *map(str, words)])


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def confirm(question: str) -> bool:
    """Ask on the terminal. Anything but a yes is a no."""
    with _paused():
        _console(stderr=True).print(_text(f"{question} [y/N] ", "bold"), end="", soft_wrap=True)
        try:
            return input().strip().lower() in ("y", "yes")
        except EOFError:
            return False


@contextmanager
def working(description: str) -> Iterator[None]:
    """A spinner on a terminal, and one line elsewhere."""
    if not _console(stderr=True).is_terminal:
        note(f"{description}...")
    with _console(stderr=True).status(_text(description)):
        yield


@contextmanager
def tracked(items: Sequence[T], description: str) -> Iterator[Iterable[T]]:
    """The items, under a progress bar on a terminal."""
    task = _progress().add_task(description, total=len(items))

    def advancing() -> Iterator[T]:
        for item in items:
            yield item
            _progress().advance(task)

    if _console(stderr=True).is_terminal:
        _progress().start()
    try:
        yield advancing()
    finally:
        _progress().live.stop()
        _progress().remove_task(task)


@contextmanager
def _paused() -> Iterator[None]:
    """Take the progress bar away, so that it does not draw over a line."""
    showing = _progress().live.is_started
    _progress().live.stop()
    try:
        yield
    finally:
        if showing:
            _progress().start()
