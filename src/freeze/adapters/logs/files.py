"""Finds the runs in files of JSON: one value, a list of them, or values one after another."""

import io
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from freeze.adapters.logs.messages import from_messages, is_message
from freeze.adapters.logs.runs import LogError, LoggedRun
from freeze.adapters.logs.spans import Span, from_spans, is_spans, read_spans
from freeze.errors import InputError
from freeze.limits import MB, TRACE_BYTES
from freeze.text.decoding import as_text, encoding_of
from freeze.text.json_stream import json_values

_SUFFIXES = (".json", ".jsonl", ".ndjson")
_FORMS = 'Give lists of messages, objects with "messages", or OpenTelemetry spans.'


def read_runs(paths: Iterable[Path], encoding: str | None = None) -> list[LoggedRun]:
    """The runs in these files and folders. Raises LogError if a file is not a log."""
    runs: list[LoggedRun] = []
    spans: list[Span] = []  # one trace's may be in several files
    for path in (file for each in paths for file in _files(each)):
        values = list(_values(path, encoding))
        if not values:
            raise LogError(f"{path} is empty. {_FORMS}")
        if all(is_message(value) for _, value in values):
            values = [(str(path), [value for _, value in values])]
        for found in (it for where, value in values for it in _contents(where, value)):
            if isinstance(found, LoggedRun):
                runs.append(found)
            else:
                spans.append(found)
    runs += from_spans(spans)
    if not runs:
        raise LogError(f"These logs hold no run of a model. {_FORMS}")
    alike: dict[str, list[LoggedRun]] = {}
    for run in runs:
        alike.setdefault(run.request, []).append(run)
    return [run for run in runs if not any(map(run.is_start_of, alike[run.request]))]


def _contents(where: str, value: Any, *, in_list: bool = False) -> Iterator[LoggedRun | Span]:
    if isinstance(value, dict) and isinstance(value.get("messages"), list):
        yield from_messages(where, value["messages"], value.get("system"))
    elif is_spans(value):
        yield from read_spans(where, value)
    elif isinstance(value, list) and any(map(is_message, value)):
        yield from_messages(where, value)
    elif isinstance(value, list) and not in_list:
        for number, item in enumerate(value, 1):
            yield from _contents(f"{where}, item {number}", item, in_list=True)
    else:
        raise LogError(f"{where} is not a run that freeze can read. {_FORMS}")


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = [it for it in path.iterdir() if it.suffix.lower() in _SUFFIXES and it.name[0] != "."]
    if not files:
        raise LogError(f"{path} holds no .json or .jsonl file. Check the path.")
    return sorted(files)


def _values(path: Path, encoding: str | None) -> Iterator[tuple[str, Any]]:
    try:
        with path.open("rb") as file:
            data = io.BytesIO(file.read(TRACE_BYTES + 1))  # it may be a pipe
        if data.seek(0, io.SEEK_END) > TRACE_BYTES:
            raise LogError(f"{path} is over the limit of {TRACE_BYTES // MB} MB. Split it.")
        with as_text(data, encoding_of(path, data, encoding)) as text:
            yield from json_values(path, text, longest=TRACE_BYTES)
    except OSError as error:
        raise LogError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except InputError as error:
        raise LogError(str(error)) from None
