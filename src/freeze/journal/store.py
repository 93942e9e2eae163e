"""The one store, and all of its SQL. Changes are durable at the next `commit`."""

import hashlib
import json
import os
import uuid
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from freeze.journal.records import CallId, CheckpointKey, Entry, Question, Run, Status
from freeze.journal.sqlite import SQLite, StoreError
from freeze.values import decode, encode

FORMAT = 1
DEFAULT_PATH = Path(".freeze/runs.db")

# A column marked "value" holds the hash of a row in `blobs`.
_SCHEMA = """
CREATE TABLE freeze_format (version INTEGER NOT NULL);
CREATE TABLE blobs (hash TEXT PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    run_key TEXT,
    template TEXT NOT NULL, -- value
    task TEXT,
    version TEXT NOT NULL,
    inputs TEXT NOT NULL, -- value
    status TEXT NOT NULL,
    output TEXT NOT NULL, -- value
    reason TEXT NOT NULL, -- value
    model_calls INTEGER NOT NULL,
    created_at TEXT NOT NULL,
    updated_at TEXT NOT NULL,
    UNIQUE (run_key, template),
    UNIQUE (run_key, task)
);
CREATE TABLE calls (
    run TEXT, node TEXT, visit INTEGER, ordinal INTEGER,
    position INTEGER NOT NULL,
    kind TEXT NOT NULL,
    tool TEXT NOT NULL,
    digest TEXT NOT NULL,
    arguments TEXT NOT NULL, -- value
    state TEXT NOT NULL,
    result TEXT NOT NULL, -- value
    error TEXT NOT NULL, -- value
    PRIMARY KEY (run, node, visit, ordinal)
);
CREATE TABLE questions (
    run TEXT, node TEXT, visit INTEGER, ordinal INTEGER, kind TEXT,
    digest TEXT NOT NULL,
    asked_at TEXT NOT NULL,
    answer TEXT, -- value
    answered_at TEXT,
    PRIMARY KEY (run, node, visit, ordinal, kind)
);
CREATE TABLE checkpoints (
    thread TEXT, namespace TEXT, id TEXT,
    parent TEXT,
    body TEXT NOT NULL,
    PRIMARY KEY (thread, namespace, id)
);
CREATE TABLE channels (
    thread TEXT, namespace TEXT, channel TEXT, version TEXT,
    content TEXT NOT NULL, -- value
    PRIMARY KEY (thread, namespace, channel, version)
);
CREATE TABLE task_writes (
    thread TEXT, namespace TEXT, id TEXT, task TEXT, position INTEGER,
    task_path TEXT NOT NULL,
    channel TEXT NOT NULL,
    content TEXT NOT NULL, -- value
    PRIMARY KEY (thread, namespace, id, task, position)
)
"""
_THE_CALL = "run = ? AND node = ? AND visit = ? AND ordinal = ?"


class Store:
    """Runs, their journals, their questions and their checkpoints."""

    def __init__(self, location: str | os.PathLike[str] = DEFAULT_PATH) -> None:
        name = os.fspath(location)
        if "://" in name:
            scheme = name.partition("://")[0]  # the rest may hold a password
            raise StoreError(f"A {scheme}:// store is not supported. Give a SQLite file's path.")
        self._db = SQLite(None if name == ":memory:" else Path(name).expanduser())
        if not self._is_set_up():
            with self._db.lock("schema"):
                self._set_up()

    def _is_set_up(self) -> bool:
        tables = self._db.tables()
        if tables and "freeze_format" not in tables:
            raise StoreError(f"{self._db.name} is some other database. Name a new file as store.")
        if tables and self._db.query("SELECT version FROM freeze_format") != [(FORMAT,)]:
            raise StoreError(f"The store {self._db.name} has a newer format. Upgrade freeze.")
        return bool(tables)

    def _set_up(self) -> None:
        if not self._is_set_up():  # another process may have held the lock first
            self._db.prepare()
            for statement in _SCHEMA.split(";"):
                self._db.defer(statement)
            self._db.defer("INSERT INTO freeze_format VALUES (?)", FORMAT)
            self.commit()

    def commit(self) -> None:
        self._db.commit()

    def own(self, run: Run) -> AbstractContextManager[None]:
        """Wait to be the run's one owner."""
        return self._db.lock(run.id)

    # Values

    def _put(self, value: object) -> str:
        body = _dumps(value)
        name = hashlib.sha256(body.encode()).hexdigest()
        self._db.defer("INSERT INTO blobs VALUES (?, ?) ON CONFLICT DO NOTHING", name, body)
        return name

    def _get(self, name: str) -> Any:
        [(body,)] = self._db.query("SELECT body FROM blobs WHERE hash = ?", name)
        return _loads(body)

    # Runs

    def start_run(
        self, inputs: object, *, key: str | None, template: str, task: str | None, version: str
    ) -> Run:
        """A new run, or the one that has this key for the same task, by text or by name."""
        run_id, text, nothing, now = (
            uuid.uuid4().hex[:16],
            self._put(template),
            self._put(None),
            _now(),
        )
        self._db.defer(
            "INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, 'running', ?, ?, 0, ?, ?)"
            " ON CONFLICT DO NOTHING",
            *(run_id, key, text, task, version, self._put(inputs), nothing, nothing, now, now),
        )
        rows = self._db.query(
            "SELECT id FROM runs WHERE id = ? OR (run_key = ? AND (template = ? OR task = ?))"
            " ORDER BY created_at",
            *(run_id, key, text, task),
        )
        return self.run(rows[0][0])

    def run(self, run_id: str) -> Run:
        rows = self._db.query(
            "SELECT run_key, inputs, version, status, output, reason, model_calls"
            " FROM runs WHERE id = ?",
            run_id,
        )
        if not rows:
            raise StoreError(f"No run {run_id!r} in {self._db.name}. Check the id and the store.")
        key, inputs, version, status, output, reason, model_calls = rows[0]
        return Run(
            id=run_id,
            key=key,
            inputs=self._get(inputs),
            version=version,
            status=status,
            output=self._get(output),
            reason=self._get(reason),
            model_calls=model_calls,
            question=self._open_question(run_id),
        )

    def set_status(
        self, run_id: str, status: Status, *, output: object = None, reason: str | None = None
    ) -> None:
        self._db.defer(
            "UPDATE runs SET status = ?, output = ?, reason = ?, updated_at = ? WHERE id = ?",
            *(status, self._put(output), self._put(reason), _now(), run_id),
        )

    def count_model_call(self, run_id: str) -> None:
        self._db.defer("UPDATE runs SET model_calls = model_calls + 1 WHERE id = ?", run_id)

    # The journal

    def entries(self, run_id: str) -> list[Entry]:
        rows = self._db.query(
            "SELECT node, visit, ordinal, position, kind, tool, digest, arguments, state, result,"
            " error FROM calls WHERE run = ? ORDER BY position",
            run_id,
        )
        return [
            Entry(
                CallId(run_id, *place),
                *(position, kind, tool, digest, self._get(arguments)),
                *(state, self._get(result), self._get(error)),
            )
            for *place, position, kind, tool, digest, arguments, state, result, error in rows
        ]

    def put_entry(self, entry: Entry) -> None:
        self._db.defer(
            "INSERT INTO calls VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
            " ON CONFLICT (run, node, visit, ordinal) DO UPDATE"
            " SET state = excluded.state, result = excluded.result, error = excluded.error",
            *(*entry.id, entry.position, entry.kind, entry.tool, entry.digest),
            *(self._put(entry.arguments), entry.state),
            *(self._put(entry.result), self._put(entry.error)),
        )

    # Questions

    def ask(self, entry: Entry, kind: str) -> None:
        self._db.defer(
            "INSERT INTO questions VALUES (?, ?, ?, ?, ?, ?, ?, NULL, NULL) ON CONFLICT DO NOTHING",
            *(*entry.id, kind, entry.digest, _now()),
        )

    def put_answer(self, call: CallId, kind: str, answer: object) -> None:
        self._db.defer(
            "UPDATE questions SET answer = ?, answered_at = ?"
            f" WHERE {_THE_CALL} AND kind = ? AND answer IS NULL",
            *(self._put(answer), _now(), *call, kind),
        )

    def answer(self, entry: Entry, kind: str) -> Any:
        """The answer given about this call with these very arguments, or None."""
        rows = self._db.query(
            f"SELECT answer FROM questions WHERE {_THE_CALL} AND kind = ? AND digest = ?"
            " AND answer IS NOT NULL",
            *(*entry.id, kind, entry.digest),
        )
        return self._get(rows[0][0]) if rows else None

    def was_approved(self, run_id: str) -> bool:
        answers = self._db.query(
            "SELECT answer FROM questions WHERE run = ? AND kind = 'approval'", run_id
        )
        return any(answer and self._get(answer) for (answer,) in answers)

    def _open_question(self, run_id: str) -> Question | None:
        rows = self._db.query(
            "SELECT node, visit, ordinal, questions.kind, tool, arguments"
            " FROM questions JOIN calls USING (run, node, visit, ordinal)"
            " WHERE run = ? AND answer IS NULL ORDER BY position",
            run_id,
        )
        if not rows:
            return None
        *place, kind, tool, arguments = rows[0]
        return Question(CallId(run_id, *place), kind, tool, self._get(arguments))

    # Checkpoints

    def put_channel(self, key: CheckpointKey, channel: str, version: str, content: object) -> None:
        self._db.defer(
            "INSERT INTO channels VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
            *(key.thread, key.namespace, channel, version, self._put(content)),
        )

    def channels(self, key: CheckpointKey, versions: Mapping[str, object]) -> dict[str, Any]:
        return {
            channel: self._get(content)
            for channel, version in versions.items()
            for (content,) in self._db.query(
                "SELECT content FROM channels"
                " WHERE thread = ? AND namespace = ? AND channel = ? AND version = ?",
                *(key.thread, key.namespace, channel, str(version)),
            )
        }

    def put_checkpoint(self, key: CheckpointKey, parent: str | None, body: object) -> None:
        self._db.defer(
            "INSERT INTO checkpoints VALUES (?, ?, ?, ?, ?)"
            " ON CONFLICT (thread, namespace, id) DO UPDATE SET body = excluded.body",
            *(*key, parent, _dumps(body)),
        )

    def has_checkpoint(self, thread: str) -> bool:
        return bool(self._db.query("SELECT 1 FROM checkpoints WHERE thread = ? LIMIT 1", thread))

    def checkpoints(
        self, thread: str | None, namespace: str | None, checkpoint_id: str | None
    ) -> Iterator[tuple[CheckpointKey, str | None, Any]]:
        """Each matching checkpoint with its parent's id and its body, newest first."""
        wanted = {"thread": thread, "namespace": namespace, "id": checkpoint_id}
        given = {column: value for column, value in wanted.items() if value is not None}
        where = " AND ".join(f"{column} = ?" for column in given) or "TRUE"
        for *key, parent, body in self._db.query(
            f"SELECT thread, namespace, id, parent, body FROM checkpoints WHERE {where}"
            " ORDER BY id DESC",
            *given.values(),
        ):
            yield CheckpointKey(*key), parent, _loads(body)

    def put_task_write(
        self, key: CheckpointKey, task: str, path: str, position: int, channel: str, content: object
    ) -> None:
        # LangGraph gives errors and interrupts negative positions, and only those are replaced.
        self._db.defer(
            "INSERT INTO task_writes VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
            " ON CONFLICT (thread, namespace, id, task, position)"
            " DO UPDATE SET content = excluded.content WHERE excluded.position < 0",
            *(*key, task, position, path, channel, self._put(content)),
        )

    def task_writes(self, key: CheckpointKey) -> list[tuple[str, str, Any]]:
        rows = self._db.query(
            "SELECT task, channel, content FROM task_writes"
            " WHERE thread = ? AND namespace = ? AND id = ? ORDER BY task_path, task, position",
            *key,
        )
        return [(task, channel, self._get(content)) for task, channel, content in rows]

    def delete_task_writes(self, thread: str) -> None:
        self._db.defer("DELETE FROM task_writes WHERE thread = ?", thread)

    def delete_checkpoints(self, thread: str) -> None:
        for table in ("checkpoints", "channels", "task_writes"):
            self._db.defer(f"DELETE FROM {table} WHERE thread = ?", thread)


def _dumps(value: object) -> str:
    return json.dumps(encode(value), separators=(",", ":"))


def _loads(body: str) -> Any:
    return decode(json.loads(body))


def _now() -> str:
    return datetime.now(UTC).isoformat()
