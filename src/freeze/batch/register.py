"""Remembers the rows of each batch, so that no row is run again, or left out, on a guess.

The runs' keys are what makes each happen once. The register only knows which keys to use.
"""

import hashlib
import json
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from freeze.errors import FreezeError, InputError
from freeze.inputs import Job, Jobs
from freeze.inputs.jobs import FROM_PYTHON, NUMBERS
from freeze.journal.databases.location import DEFAULT_PATH, file_of
from freeze.system.private_files import make_private
from freeze.text.wording import either, option
from freeze.values import decode, digest, encode

FORMAT = 1
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS files (
    task TEXT, batch TEXT, key_name TEXT, path TEXT, cells TEXT, contents TEXT, given_at TEXT
);
CREATE TABLE IF NOT EXISTS rows (
    task TEXT, batch TEXT, key_name TEXT, key TEXT, content TEXT, numbers TEXT,
    PRIMARY KEY (task, key, content)
);
CREATE INDEX IF NOT EXISTS by_content ON rows (task, content);
PRAGMA user_version = {FORMAT};
COMMIT;
"""
_MOST_NAMED = 3


@dataclass(frozen=True)
class Batch:
    """Where a row's key comes from. With `key_name` alone, it is that column's value as it is."""

    name: str
    key_name: str

    def key_of(self, job: Job) -> str:
        key = job.key or f"{job.content}/{job.nth}"
        return f"{self.name}/{key}" if self.name else key

    @property
    def flags(self) -> str:
        given = {"key": self.key_name, "batch": self.name}
        return either(" ", ", ").join(option(name, it) for name, it in given.items() if it)


class Register:
    """The batches of one task."""

    def __init__(self, db: sqlite3.Connection, task: str) -> None:
        self._db, self._task = db, digest(task)[:16]

    def batch_for(self, jobs: Jobs, name: str | None) -> Batch:
        """The batch that these jobs belong to. Raises InputError where only the user can know."""
        self._db.execute("BEGIN IMMEDIATE")  # until `enter`, so that two commands see each other
        key_name = jobs.key or ""
        if name is not None:
            return self._named(Batch(name, key_name))
        contents = _contents(jobs)
        if not key_name and (
            earlier := self._last("path = ? AND contents = ?", _path(jobs), contents)
        ):
            return earlier[0]
        batch = Batch("" if key_name else contents[:8], key_name)
        self._refuse_known_rows(jobs, batch)
        return batch

    def enter(self, jobs: Jobs, batch: Batch) -> None:
        """Record the batch and its rows for good."""
        common = (self._task, batch.name, batch.key_name)
        now = datetime.now().astimezone().strftime("%Y-%m-%d %H:%M %Z")
        with self._db:
            self._db.execute(
                "INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?)",
                (*common, _path(jobs), jobs.cells, _contents(jobs), now),
            )
            self._db.executemany(
                "INSERT INTO rows VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
                ((*common, batch.key_of(job), job.content, _numbers(job)) for job in jobs),
            )

    def keyed(self, jobs: Jobs, batch: Batch) -> Iterator[Job]:
        """Each job with its run's key, and its numbers spelt as that run first had them."""
        for job in jobs:
            key = batch.key_of(job)
            known = self._db.execute(
                "SELECT numbers FROM rows WHERE task = ? AND key = ? AND content = ?",
                (self._task, key, job.content),
            ).fetchall()
            numbers = decode(json.loads(known[0][0])) if known else {}
            yield replace(job, key=key, inputs=job.inputs | numbers)

    def last_given(self, batch: Batch) -> str | None:
        found = self._last("batch = ?", batch.name, key_name=batch.key_name)
        return found[1] if found else None

    def _last(self, test: str, *values: str, key_name: str = "") -> tuple[Batch, str] | None:
        """The latest batch to pass an SQL test, and where from and when it was given."""
        for name, path, given_at in self._db.execute(
            f"SELECT batch, path, given_at FROM files WHERE task = ? AND key_name = ? AND {test}"
            " ORDER BY rowid DESC LIMIT 1",
            (self._task, key_name, *values),
        ).fetchall():
            source = json.loads(path)
            whence = "Python" if source == FROM_PYTHON else Path(source).name
            return Batch(name, key_name), f"from {whence} on {given_at}"
        return None

    def _named(self, batch: Batch) -> Batch:
        if not batch.name.strip() or not batch.name.isprintable() or "/" in batch.name:
            raise InputError(f"A batch takes a plain name with no slash, not {batch.name!r}.")
        if other := self._db.execute(
            "SELECT key_name FROM files WHERE task = ? AND batch = ? AND key_name != ?",
            (self._task, batch.name, batch.key_name),
        ).fetchall():
            raise InputError(
                f"The batch {batch.name!r} began with other keys, so its rows would run again. To "
                f"carry it on, give just {Batch(batch.name, other[0][0]).flags}."
            )
        return batch

    def _refuse_known_rows(self, jobs: Jobs, batch: Batch) -> None:
        shared: Counter[Batch] = Counter()
        first = None
        for job in jobs:
            found = self._db.execute(
                "SELECT DISTINCT batch, key_name FROM rows WHERE task = ? AND content = ?"
                " ORDER BY rowid DESC",
                (self._task, job.content),
            )
            earlier = [Batch(*each) for each in found]
            if earlier and not (batch.key_name and batch in earlier):
                first = first or job.where
                shared.update(earlier)
        if not (shared or batch.key_name) and (same := self._last("cells = ?", jobs.cells)):
            # The same cells, now read as other types or with another spelling.
            raise InputError(
                f"{jobs.source} was given before, {same[1]}, and its values were then read "
                f"otherwise, so every row would run again. If that is meant, give "
                f"{option('batch')} with a new name."
            )
        if shared:
            choices = [
                f"  To run no row twice that was in that batch: {earlier.flags}  "
                f"(given {self.last_given(earlier)}, with {number:,} of these rows)\n"
                for earlier, number in shared.most_common(_MOST_NAMED)
            ]
            raise InputError(
                f"{first} is the same as a row of an earlier batch, and may or may not be meant "
                f"again. Nothing was run.\n{''.join(choices)}"
                f"  To run every row afresh: {option('batch')} with a new name"
            )


@contextmanager
def register_for(task: str, store: str) -> Iterator[Register]:
    """The register that lies beside this store, or in the working folder if that is a server."""
    path = Path(f"{(file_of(store) or DEFAULT_PATH).resolve()}-batches")
    if store != ":memory:":
        make_private(path.parent)
        path.touch(mode=0o600)
    try:
        with closing(sqlite3.connect(store if store == ":memory:" else path, timeout=60)) as db:
            [(version,)] = db.execute("PRAGMA user_version")
            if version > FORMAT:
                raise FreezeError(f"{path} has a newer format. Upgrade freeze.")
            if not version:
                db.executescript(_SCHEMA)
            yield Register(db, task)
    except sqlite3.Error as error:
        raise FreezeError(
            f"Cannot use the list of batches in {path}: {error}. Check its disk, or restore it."
        ) from None


def _path(jobs: Jobs) -> str:
    return json.dumps(str(jobs.file.absolute()) if jobs.file else jobs.source or "--input")


def _contents(jobs: Jobs) -> str:
    every = hashlib.sha256()
    for job in jobs:
        every.update(job.content.encode())
    return every.hexdigest()


def _numbers(job: Job) -> str:
    return json.dumps(encode({name: it for name, it in job.inputs.items() if type(it) in NUMBERS}))
