"""Finds the runs in files of JSON: one value, a list of them, or values one after another."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from freeze.adapters.logs.messages import from_messages, is_message
from freeze.adapters.logs.runs import LogError, LoggedRun
from freeze.adapters.logs.spans import Span, from_spans, is_spans, read_spans
from freeze.limits import MB, TRACE_BYTES

_SUFFIXES = (".json", ".jsonl", ".ndjson")
_START = re.compile(r"\S")
_FORMS = 'Give lists of messages, objects with "messages", or OpenTelemetry spans.'


def read_runs(paths: Iterable[Path]) -> list[LoggedRun]:
    """The runs in these files and folders. Raises LogError if a file is not a log."""
    runs: list[LoggedRun] = []
    spans: list[Span] = []  # one trace's may be in several files
    for path in (file for each in paths for file in _files(each)):
        values = list(_values(path))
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


def _values(path: Path) -> Iterator[tuple[str, Any]]:
    text, decoder, end, line = _text(path), json.JSONDecoder(), 0, 1
    counted = 0
    while start := _START.search(text, end):
        line, counted = line + text.count("\n", counted, start.start()), start.start()
        try:
            value, end = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise LogError(
                f"{path}, line {error.lineno}, is cut off or is not JSON ({error.msg}, at column "
                f"{error.colno}). Mend or remove the value that starts on line {line}."
            ) from None
        except (RecursionError, ValueError):
            raise LogError(f"{path}, line {line}, is too deep or has too long a number.") from None
        yield f"{path}, line {line}", value


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(TRACE_BYTES + 1)
        if len(data) > TRACE_BYTES:
            raise LogError(f"{path} is over the limit of {TRACE_BYTES // MB} MB. Split it.")
        return data.decode(json.detect_encoding(data))
    except OSError as error:
        raise LogError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        raise LogError(f"{path} is not UTF-8 text. Save it as JSON, in UTF-8.") from None
