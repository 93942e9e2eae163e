"""Finds the runs in files of JSON: one value, a list of them, or values one after another."""

import gzip
import io
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from freeze.adapters.logs.fields import Layout, cost_in, nested, tokens_in, unquoted
from freeze.adapters.logs.messages import from_messages, is_message, role_of
from freeze.adapters.logs.platforms import exported_spans
from freeze.adapters.logs.runs import LogError, LoggedRun, without_starts
from freeze.adapters.logs.spans import Span, from_spans, is_spans, read_spans
from freeze.errors import InputError
from freeze.limits import MB, TRACE_BYTES
from freeze.text.decoding import as_text, encoding_of
from freeze.text.json_stream import json_values

_SUFFIXES = (".json", ".jsonl", ".ndjson")
_GZIP = b"\x1f\x8b"
_NO_MESSAGES = "holds no messages."
_LISTS = 2  # a list of pages, each a list of runs
_FORMS = (
    "Give lists of messages, objects that hold one, OpenTelemetry spans, or an export of Langfuse, "
    "LangSmith or the OpenAI Agents SDK."
)


def read_runs(
    paths: Iterable[Path], encoding: str | None = None, layout: Layout | None = None
) -> list[LoggedRun]:
    """The runs in these files and folders. Raises LogError if a file is not a log."""
    layout = layout or Layout()
    runs: list[LoggedRun] = []
    spans: list[Span] = []  # one trace's may be in several files
    for path in (file for each in paths for file in _files(each)):
        for where, value in _records(path, encoding):
            for found in _contents(where, value, layout):
                if isinstance(found, LoggedRun):
                    runs.append(found)
                else:
                    spans.append(found)
    runs += from_spans(spans, layout)
    if not runs:
        raise LogError(f"These logs hold no run of a model. {_FORMS}")
    if all(map(_is_blank, runs)):
        raise _not_a_run(runs[0].where, layout)
    is_told = layout.success not in (None, "none")
    if is_told and not layout.judged_by:
        raise LogError(f"No run has the field of --success {layout.success!r}. Check its name.")
    for position, run in enumerate(runs):
        run.position = position
    runs = without_starts(runs)
    for run in runs if is_told else ():
        run.succeeded = bool(run.succeeded)
    return runs


def _contents(
    where: str, value: Any, layout: Layout, lists: int = _LISTS
) -> Iterator[LoggedRun | Span]:
    if not layout.messages and (spans := exported_spans(value)) is not None:
        yield from spans
    elif is_spans(value) and "messages" not in value:
        yield from read_spans(where, value)
    elif isinstance(value, dict) and (messages := _messages(where, value, layout)) is not None:
        run = from_messages(where, messages, value.get("system"))
        run.succeeded = layout.succeeded(where, value)
        run.tokens, run.cost = tokens_in(value) or run.tokens, cost_in(value)
        yield run
    elif isinstance(value, list) and any(map(_is_only_message, value)):
        yield from_messages(where, value)
    elif isinstance(value, dict) or (lists and isinstance(value, list)):
        inside = [
            found
            for number, item in enumerate(_items(value) if lists else (), 1)
            for found in _contents(f"{where}, item {number}", item, layout, lists - 1)
        ]
        if isinstance(value, dict) and all(map(_is_blank, inside)):  # it died before it spoke
            inside = [
                LoggedRun(where, fault=_NO_MESSAGES, succeeded=layout.succeeded(where, value))
            ]
        yield from inside
    else:
        raise _not_a_run(where, layout)


def _is_blank(found: LoggedRun | Span) -> bool:
    return isinstance(found, LoggedRun) and found.fault == _NO_MESSAGES


def _not_a_run(where: str, layout: Layout) -> LogError:
    hint = f"It has no list under {layout.messages!r}." if layout.messages else _FORMS
    return LogError(f"{where} is not a run that freeze can read. {hint}")


def _messages(where: str, record: dict[str, Any], layout: Layout) -> list[Any] | None:
    fields = dict(nested(record))
    if isinstance(named := unquoted(fields.get(layout.messages or "messages")), list):
        return named
    if layout.messages:
        return None
    chats = {name: chat for name, it in fields.items() if _is_chat(chat := unquoted(it))}
    longest: list[Any] | None = max(chats.values(), key=len, default=None)
    if longest and any(chat != longest[: len(chat)] for chat in chats.values()):
        raise LogError(
            f"{where} has messages under {' and '.join(chats)}. Say which with --messages."
        )
    return longest


def _is_chat(value: Any) -> bool:
    """A list of the tools on offer, each of the type "function", is none."""
    return isinstance(value, list) and any(role_of(it) in ("user", "assistant") for it in value)


def _is_only_message(value: Any) -> bool:
    """Some records have a "type" that is also a role."""
    return is_message(value) and exported_spans(value) is None


def _items(value: list[Any] | dict[str, Any]) -> list[Any]:
    """Those of a list, or of the one list of objects in a page such as {"data": [...]}."""
    if isinstance(value, list):
        return value
    lists = [it for it in value.values() if isinstance(it, list) and it]
    lists = [it for it in lists if isinstance(it[0], dict | list)]
    return lists[0] if len(lists) == 1 else []


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = [
        it
        for it in path.rglob("*")
        if it.name.lower().removesuffix(".gz").endswith(_SUFFIXES)
        and not any(part.startswith(".") for part in it.relative_to(path).parts)
        and not it.is_dir()
    ]
    if not files:
        raise LogError(f"{path} holds no .json or .jsonl file. Check the path.")
    # An export has an empty file for each hour in which nothing ran.
    return sorted(it for it in files if not it.exists() or it.stat().st_size)


def _records(path: Path, encoding: str | None) -> Iterator[tuple[str, Any]]:
    values = _values(path, encoding)
    if (first := next(values, None)) is None:
        raise LogError(f"{path} is empty. {_FORMS}")
    if not _is_only_message(first[1]):
        return chain([first], values)
    return iter([(str(path), [value for _, value in (first, *values)])])  # one message a line


def _values(path: Path, encoding: str | None) -> Iterator[tuple[str, Any]]:
    try:
        with path.open("rb") as file:
            source = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP) else file
            data = io.BytesIO(source.read(TRACE_BYTES + 1))  # it may be a pipe
        if data.seek(0, io.SEEK_END) > TRACE_BYTES:
            raise LogError(f"{path} is over the limit of {TRACE_BYTES // MB} MB. Split it.")
        with as_text(data, encoding_of(path, data, encoding)) as text:
            yield from json_values(path, text, longest=TRACE_BYTES)
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise LogError(f"{path} is cut off or damaged: {error}. Copy it again.") from None
    except OSError as error:
        raise LogError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except InputError as error:
        raise LogError(str(error)) from None
