"""The file that --out names: a row for each job, as CSV or JSON Lines."""

import csv
import fcntl
import json
import os
import re
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import IO, Any

from freeze.cli import console
from freeze.cli.inputs import Jobs
from freeze.errors import InputError
from freeze.journal.reports import jsonable

Write = Callable[[Mapping[str, Any]], object]

_COLUMNS = ("status", "output", "reason", "model_calls", "id", "key", "writes")
_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_SIGNS = "-=+@\uff0d\uff1d\uff0b\uff20"
# A spreadsheet that splits on semicolons or tabs also starts a cell after one, or on a new line.
_FORMULA = re.compile(rf"(^|[;\t\r\n])((?:[^\S\t\r\n]|[\"\x00\ufeff])*+[{_SIGNS}])")


@contextmanager
def writing(path: Path, jobs: Jobs) -> Iterator[Write]:
    """Takes the runs' summaries. They grow in a draft, which takes its place however this ends."""
    _check_place(path, jobs.file)
    as_csv = path.suffix.lower() == ".csv"
    with _open_draft(path) as file:
        write = _csv_writer(file, jobs.names) if as_csv else _line_writer(file)
        try:
            yield write
        finally:
            _put_in_place(file, path)


def _check_place(path: Path, inputs: Path | None) -> None:
    if path.suffix.lower() not in (".csv", ".jsonl"):
        raise InputError(f"--out takes a file that ends in .csv or .jsonl, not {path}.")
    if path.resolve().exists() and not path.resolve().is_file():
        raise InputError(f"{path} is not a file. Give --out another name.")
    for written in (path.resolve(), _draft_of(path)) if inputs else ():
        with suppress(FileNotFoundError):
            if written.samefile("/dev/stdin" if str(inputs) == "-" else str(inputs)):
                raise InputError(f"{written} is the file of inputs. Give --out another name.")


def _draft_of(path: Path) -> Path:
    return Path(f"{path.resolve()}.part")


@contextmanager
def _open_draft(path: Path) -> Iterator[IO[str]]:
    draft = _draft_of(path)
    try:
        draft.parent.mkdir(parents=True, exist_ok=True)
        file = draft.open("a", buffering=1, encoding="utf-8", errors="backslashreplace", newline="")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Give another --out.") from None
    with file:
        if not _take(file, draft):
            raise InputError(f"Another batch is writing {path}. Wait for it to end.")
        with suppress(FileNotFoundError):
            shutil.copymode(path, draft)
        file.truncate(0)  # what a killed batch left is in the store
        yield file


def _take(file: IO[str], draft: Path) -> bool:
    """Lock the file, if no other batch holds it or has just made it its results."""
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return os.path.samestat(os.fstat(file.fileno()), draft.stat())
    except (BlockingIOError, FileNotFoundError):
        return False


def _put_in_place(file: IO[str], given: Path) -> None:
    path, draft = given.resolve(), _draft_of(given)
    os.fsync(file.fileno())
    if not draft.stat().st_size or (path.exists() and _begins_with(path, draft)):
        draft.unlink()
        return
    if path.exists() and not _begins_with(draft, path):
        names = (path.with_stem(f"{path.stem}.{number}") for number in count(1))
        kept = path.rename(next(name for name in names if not os.path.lexists(name)))
        console.note(f"{given} held other results, which are now in {kept.name}.")
    draft.replace(path)


def _begins_with(path: Path, start: Path) -> bool:
    with path.open("rb") as whole, start.open("rb") as part:
        return all(whole.read(len(chunk)) == chunk for chunk in iter(lambda: part.read(2**16), b""))


def _line_writer(file: IO[str]) -> Write:
    return lambda run: file.write(f"{json.dumps(jsonable(run))}\n")


def _csv_writer(file: IO[str], names: list[str]) -> Write:
    table = csv.writer(file)
    columns: list[str] = []

    def write(run: Mapping[str, Any]) -> None:
        if not columns:
            columns.extend(name for name in _COLUMNS if name in run)
            inputs = [f"inputs.{name}" if name in columns else name for name in names]
            file.write("\ufeff")  # without it, Excel does not read UTF-8
            table.writerow(map(_cell, inputs + columns))
        values = [*map(run["inputs"].get, names), *map(run.get, columns)]
        table.writerow(map(_cell, values))

    return write


def _cell(value: Any) -> str:
    plain = "" if value is None else jsonable(value)
    text = plain if isinstance(plain, str) else json.dumps(plain, ensure_ascii=False)
    return text if _NUMBER.fullmatch(text) else _FORMULA.sub(r"\1'\2", text)
