"""LangGraph's checkpoints, kept in freeze's store. They ride in the journal's commits."""

import secrets
from collections.abc import AsyncIterator, Iterator, Sequence
from itertools import islice
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    WRITES_IDX_MAP,
    BaseCheckpointSaver,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
    get_checkpoint_id,
    get_checkpoint_metadata,
)

from freeze.journal.records import CheckpointKey
from freeze.journal.store import Store


class Saver(BaseCheckpointSaver[str]):
    def __init__(self, store: Store) -> None:
        super().__init__()
        self._rows = store.checkpoints

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        exact: RunnableConfig = {"configurable": {"checkpoint_ns": "", **config["configurable"]}}
        return next(self.list(exact), None)

    def list(
        self,
        config: RunnableConfig | None,
        *,
        filter: dict[str, Any] | None = None,
        before: RunnableConfig | None = None,
        limit: int | None = None,
    ) -> Iterator[CheckpointTuple]:
        where = config["configurable"] if config else {}
        ceiling = get_checkpoint_id(before) if before else None
        rows = self._rows.find(
            where.get("thread_id"), where.get("checkpoint_ns"), where.get("checkpoint_id")
        )
        matches = (
            self._restore(key, parent, body)
            for key, parent, body in rows
            if (ceiling is None or key.id < ceiling)
            and all(body["metadata"].get(name) == value for name, value in (filter or {}).items())
        )
        return islice(matches, limit)

    def put(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        key, values = _key(config, checkpoint["id"]), checkpoint["channel_values"]
        for channel in new_versions.keys() & values.keys():
            self._rows.put_channel(key, channel, str(new_versions[channel]), values[channel])
        body = {
            "checkpoint": {**checkpoint, "channel_values": {}},
            "metadata": get_checkpoint_metadata(config, metadata),
        }
        self._rows.put(key, get_checkpoint_id(config), body)
        return _config(key)

    def put_writes(
        self,
        config: RunnableConfig,
        writes: Sequence[tuple[str, Any]],
        task_id: str,
        task_path: str = "",
    ) -> None:
        key = _key(config, config["configurable"]["checkpoint_id"])
        for index, (channel, value) in enumerate(writes):
            position = WRITES_IDX_MAP.get(channel, index)
            content = repr(value) if isinstance(value, BaseException) else value
            self._rows.put_task_write(key, task_id, task_path, position, channel, content)

    def delete_thread(self, thread_id: str) -> None:
        self._rows.delete(thread_id)

    def get_next_version(self, current: str | None, channel: None) -> str:
        # The random part keeps two forks of one checkpoint from sharing a version.
        count = int(str(current).partition(".")[0]) if current else 0
        return f"{count + 1:010}.{secrets.token_hex(4)}"

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return self.get_tuple(config)

    async def alist(
        self,
        config: RunnableConfig | None,
        *,
        filter: dict[str, Any] | None = None,
        before: RunnableConfig | None = None,
        limit: int | None = None,
    ) -> AsyncIterator[CheckpointTuple]:
        for found in self.list(config, filter=filter, before=before, limit=limit):
            yield found

    async def aput(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        return self.put(config, checkpoint, metadata, new_versions)

    async def aput_writes(
        self,
        config: RunnableConfig,
        writes: Sequence[tuple[str, Any]],
        task_id: str,
        task_path: str = "",
    ) -> None:
        self.put_writes(config, writes, task_id, task_path)

    async def adelete_thread(self, thread_id: str) -> None:
        self.delete_thread(thread_id)

    def _restore(self, key: CheckpointKey, parent: str | None, body: Any) -> CheckpointTuple:
        checkpoint: Checkpoint = body["checkpoint"]
        checkpoint["channel_values"] = self._rows.channels(key, checkpoint["channel_versions"])
        parent_config = _config(key._replace(id=parent)) if parent else None
        writes = self._rows.task_writes(key)
        return CheckpointTuple(_config(key), checkpoint, body["metadata"], parent_config, writes)


class WholeStepSaver(Saver):
    """Keeps nothing of a step until all of it is done, so an unfinished one runs again whole.

    When a branch raises, LangGraph saves its node's update, and on resuming would skip the branch
    and report success. A run needs no such update: its journal has the node's results.
    """

    def put_writes(
        self,
        config: RunnableConfig,
        writes: Sequence[tuple[str, Any]],
        task_id: str,
        task_path: str = "",
    ) -> None:
        pass


def _key(config: RunnableConfig, checkpoint_id: str) -> CheckpointKey:
    where = config["configurable"]
    return CheckpointKey(where["thread_id"], where.get("checkpoint_ns", ""), checkpoint_id)


def _config(key: CheckpointKey) -> RunnableConfig:
    where = {"thread_id": key.thread, "checkpoint_ns": key.namespace, "checkpoint_id": key.id}
    return {"configurable": where}
