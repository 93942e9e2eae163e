"""The file of a batch's results. It is put in place whole, and earlier results are never lost."""

import fcntl
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import IO

from freeze.batch.formats import FORMATS, Format
from freeze.batch.formats.rows import Write
from freeze.errors import InputError
from freeze.inputs import Jobs
from freeze.text.wording import option


@contextmanager
def writing(path: Path, jobs: Jobs, note: Callable[[str], object]) -> Iterator[Write]:
    """Takes the runs' summaries. They grow in a draft, which takes its place however this ends."""
    if not (form := FORMATS.get(path.suffix.lower())):
        raise InputError(f"Results go in a file that ends in {', '.join(FORMATS)}; not in {path}.")
    _check_place(path, jobs.file)
    with _open_draft(path) as file:
        try:
            with form.writer(file, jobs) as write:
                yield write
        finally:
            file.flush()
            os.fsync(file.fileno())
            _put_in_place(path, form, note)


def _check_place(path: Path, inputs: Path | None) -> None:
    if path.resolve().exists() and not path.resolve().is_file():
        raise InputError(f"{path} is not a file. Give {option('out')} another name.")
    for written in (path.resolve(), _draft_of(path)) if inputs else ():
        with suppress(FileNotFoundError):
            if written.samefile("/dev/stdin" if str(inputs) == "-" else str(inputs)):
                raise InputError(
                    f"{written} is the file of inputs. Give {option('out')} another name."
                )


def _draft_of(path: Path) -> Path:
    return Path(f"{path.resolve()}.part")


@contextmanager
def _open_draft(path: Path) -> Iterator[IO[bytes]]:
    draft = _draft_of(path)
    try:
        draft.parent.mkdir(parents=True, exist_ok=True)
        file = os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT, 0o666), "wb")
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror}. Give another {option('out')}."
        ) from None
    with file:
        if not _take(file, draft):
            raise InputError(f"Another batch is writing {path}. Wait for it to end.")
        with suppress(FileNotFoundError):
            shutil.copymode(path, draft)
        file.truncate(0)  # what a killed batch left is in the store
        yield file


def _take(file: IO[bytes], draft: Path) -> bool:
    """Lock the file, if no other batch holds it or has just made it its results."""
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return os.path.samestat(os.fstat(file.fileno()), draft.stat())
    except (BlockingIOError, FileNotFoundError):
        return False


def _put_in_place(given: Path, form: Format, note: Callable[[str], object]) -> None:
    path, draft = given.resolve(), _draft_of(given)
    if _begins_with(path, draft, form):
        draft.unlink()
        return
    if path.exists() and not _begins_with(draft, path, form):
        names = (path.with_stem(f"{path.stem}.{number}") for number in count(1))
        kept = path.rename(next(name for name in names if not os.path.lexists(name)))
        note(f"{given} held other results, which are now in {kept.name}.")
    draft.replace(path)


def _begins_with(path: Path, start: Path, form: Format) -> bool:
    if not start.stat().st_size:
        return True
    try:
        with path.open("rb") as whole, start.open("rb") as part:
            records = iter(form.records(whole))
            return all(next(records, None) == record for record in form.records(part))
    except Exception:  # whatever the file is, it is not these results
        return False
