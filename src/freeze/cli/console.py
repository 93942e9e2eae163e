"""What the command shows: results on stdout; progress, questions and errors on stderr.

Rich's markup is off, and control characters are escaped, so users' text stays text.
"""

import json
import os
import re
import shlex
import tempfile
import textwrap
import threading
import time
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from functools import cache
from typing import IO, TYPE_CHECKING, Any, TypeVar

from freeze.text.wording import counted as counted

if TYPE_CHECKING:  # rich loads on first use, which keeps `freeze --help` quick
    from rich.console import Console
    from rich.progress import Progress
    from rich.text import Text

_FILE_SHOWN = 1000  # characters
T = TypeVar("T")

_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_SECONDS_BETWEEN_LINES = 10
_LOCK = threading.RLock()
_HELD: ContextVar[list[tuple[bool, "Text"]] | None] = ContextVar("held", default=None)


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
    _print(_text(text, style), stderr=False)


def note(text: str, style: str = "") -> None:
    _print(_text(text, style), stderr=True)


def _print(text: "Text", *, stderr: bool) -> None:
    if (held := _HELD.get()) is not None:
        held.append((stderr, text))
    else:
        _show([(stderr, text)])


def _show(lines: list[tuple[bool, "Text"]]) -> None:
    with _LOCK:
        while lines:
            stderr, text = lines.pop(0)
            with nullcontext() if stderr else _paused():
                _console(stderr=stderr).print(text, soft_wrap=True)


@contextmanager
def together(wanted: bool = True) -> Iterator[None]:
    """Hold this thread's lines until the end, so that no other run's come between them."""
    held: list[tuple[bool, Text]] = []
    token = _HELD.set(held if wanted else None)
    try:
        yield
    finally:
        _HELD.reset(token)
        _show(held)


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
    # By descriptor, to catch what tools and their child processes print too.
    with os.fdopen(os.dup(1), "w") as stdout:
        os.dup2(2, 1)
        try:
            yield report
        except (Exception, KeyboardInterrupt) as error:
            report["error"] = str(error) or type(error).__name__
            raise
        finally:
            _write_report(report, stdout)


class LongList:
    """A list in a report, which waits on disk. Unless it is `kept`, it drops its items."""

    def __init__(self, *, kept: bool) -> None:
        self._file = tempfile.TemporaryFile("w+") if kept else None  # noqa: SIM115
        if self._file:
            weakref.finalize(self, self._file.close)

    def append(self, item: object) -> None:
        from freeze.text.plain_json import jsonable

        if self._file:
            print(json.dumps(jsonable(item)), file=self._file)

    def __iter__(self) -> Iterator[Any]:
        if self._file:
            self._file.seek(0)
            yield from map(json.loads, self._file)


def _write_report(report: Mapping[str, Any], stdout: IO[str]) -> None:
    from freeze.text.plain_json import jsonable

    def indented(value: Any, depth: int) -> str:
        return textwrap.indent(json.dumps(value, indent=2), "  " * depth)

    stdout.write("{")
    for number, (name, value) in enumerate(report.items()):
        stdout.write(f"{',' if number else ''}\n  {json.dumps(name)}: ")
        if isinstance(value, LongList):
            stdout.write("[")
            for place, item in enumerate(value):
                stdout.write(f"{',' if place else ''}\n{indented(item, 2)}")
            stdout.write("\n  ]")
        else:
            stdout.write(indented(jsonable(value), 1).lstrip())
    stdout.write("\n}\n")


def named_values(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in values.items())


def call(tool: str, arguments: Mapping[str, Any]) -> str:
    """With all of its arguments, since a person may approve it. Only a file's content is cut."""
    content = arguments.get("content", "") if tool.startswith("files.") else ""
    if isinstance(content, str) and len(content) <= _FILE_SHOWN:
        return f"{tool}({named_values(arguments)})"
    text = isinstance(content, str)
    start = f"{content[:_FILE_SHOWN]!r}... " if text else ""
    size = counted(len(content), "character" if text else "byte")
    return f"{tool}(path={arguments['path']!r}, content={start}<{size}>)"


def command(*words: object) -> str:
    """A freeze command that is safe to paste into a shell."""
    return shlex.join(["freeze", *map(str, words)])


def confirm(question: str) -> bool:
    """Ask on the terminal. Anything but a yes is a no."""
    with _LOCK, _paused():
        _show(_HELD.get() or [])
        _console(stderr=True).print(_text(f"{question} [y/N] ", "bold"), end="", soft_wrap=True)
        try:
            return input().strip().lower() in ("y", "yes")
        except EOFError:
            return False


def ask(message: str) -> str | None:
    """What is typed on the terminal in reply, or None at the end of its input."""
    with _LOCK, _paused():
        _show(_HELD.get() or [])
        _console(stderr=True).print(_text(message, "bold"), soft_wrap=True)
        reply = ""
        while not reply:
            _console(stderr=True).print("> ", end="")
            try:
                reply = input().strip()
            except EOFError:
                return None
        return reply


@contextmanager
def working(description: str) -> Iterator[None]:
    """A spinner on a terminal, and one line elsewhere."""
    if not _console(stderr=True).is_terminal:
        note(f"{description}...")
    with _console(stderr=True).status(_text(description)):
        yield


@contextmanager
def progress(description: str, total: int) -> Iterator[Callable[[], None]]:
    """A function to call after each item: it moves a bar, or with no terminal, at times a line."""
    task = _progress().add_task(description, total=total)
    on_terminal = _console(stderr=True).is_terminal
    done, last_line = 0, time.monotonic()

    def advance() -> None:
        nonlocal done, last_line
        with _LOCK:
            done += 1
            _progress().advance(task)
            if not on_terminal and time.monotonic() - last_line > _SECONDS_BETWEEN_LINES:
                last_line = time.monotonic()
                note(f"{description}: {done} of {total}")

    if on_terminal:
        _progress().start()
    try:
        yield advance
    finally:
        _progress().live.stop()
        _progress().remove_task(task)


@contextmanager
def tracked(items: Sequence[T], description: str) -> Iterator[Iterable[T]]:
    """The items, with their progress shown."""

    def advancing() -> Iterator[T]:
        for item in items:
            yield item
            advance()

    with progress(description, len(items)) as advance:
        yield advancing()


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
