"""The rows behind LangGraph's checkpoints."""

from collections.abc import Iterator, Mapping
from typing import Any

from freeze.journal.records import CheckpointKey
from freeze.journal.store.tables import Tables, Value, dumps
from freeze.values import encode


class Checkpoints:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables

    def put_channel(self, key: CheckpointKey, channel: str, version: str, content: object) -> None:
        self._tables.change(
            "INSERT INTO channels VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
            *(key.thread, key.namespace, channel, version, Value(content)),
        )

    def channels(self, key: CheckpointKey, versions: Mapping[str, object]) -> dict[str, Any]:
        return {
            channel: self._tables.value(content)
            for channel, version in versions.items()
            for (content,) in self._tables.query(
                "SELECT content FROM channels"
                " WHERE thread = ? AND namespace = ? AND channel = ? AND version = ?",
                *(key.thread, key.namespace, channel, str(version)),
            )
        }

    def put(self, key: CheckpointKey, parent: str | None, body: dict[str, Any]) -> None:
        """Only the body's metadata needs the codec: the rest is LangGraph's ids and versions."""
        self._tables.change(
            "INSERT INTO checkpoints VALUES (?, ?, ?, ?, ?)"
            " ON CONFLICT (thread, namespace, id) DO UPDATE SET body = excluded.body",
            *(*key, parent, dumps(body | {"metadata": encode(body["metadata"])})),
        )

    def exist(self, thread: str) -> bool:
        return bool(
            self._tables.query("SELECT 1 FROM checkpoints WHERE thread = ? LIMIT 1", thread)
        )

    def find(
        self, thread: str | None, namespace: str | None, checkpoint_id: str | None
    ) -> Iterator[tuple[CheckpointKey, str | None, Any]]:
        """Each matching checkpoint with its parent's id and its body, newest first."""
        wanted = {"thread": thread, "namespace": namespace, "id": checkpoint_id}
        given = {column: value for column, value in wanted.items() if value is not None}
        where = " AND ".join(f"{column} = ?" for column in given) or "TRUE"
        for *key, parent, body in self._tables.query(
            f"SELECT thread, namespace, id, parent, body FROM checkpoints WHERE {where}"
            " ORDER BY id DESC",
            *given.values(),
        ):
            yield CheckpointKey(*key), parent, self._tables.value(body)

    def put_task_write(
        self, key: CheckpointKey, task: str, path: str, position: int, channel: str, content: object
    ) -> None:
        # LangGraph gives errors and interrupts negative positions, and only those are replaced.
        self._tables.change(
            "INSERT INTO task_writes VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
            " ON CONFLICT (thread, namespace, id, task, position)"
            " DO UPDATE SET content = excluded.content WHERE excluded.position < 0",
            *(*key, task, position, path, channel, Value(content)),
        )

    def task_writes(self, key: CheckpointKey) -> list[tuple[str, str, Any]]:
        rows = self._tables.query(
            "SELECT task, channel, content FROM task_writes"
            " WHERE thread = ? AND namespace = ? AND id = ? ORDER BY task_path, task, position",
            *key,
        )
        return [(task, channel, self._tables.value(content)) for task, channel, content in rows]

    def delete(self, thread: str) -> None:
        for table in ("checkpoints", "channels", "task_writes"):
            self._tables.change(f"DELETE FROM {table} WHERE thread = ?", thread)
