"""What the store keeps."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

Status = Literal[
    "running",
    "done",
    "needs_model",
    "waiting",
    "in_doubt",
    "rejected",
    "cancelled",
    "undone",
    "failed",
]


class CallId(NamedTuple):
    """Which call this is: the nth call of one visit to a node."""

    run: str
    node: str
    visit: int
    ordinal: int


@dataclass(frozen=True)
class Entry:
    """A call in the journal. `asked` waits on a question; `started` is an intent with no result."""

    id: CallId
    position: int
    kind: Literal["read", "write", "decision"]
    tool: str
    digest: str
    arguments: dict[str, Any]
    state: Literal["asked", "started", "finished"]
    result: Any = None
    error: str | None = None


@dataclass(frozen=True)
class Question:
    """What a stopped run waits to be told about one call."""

    call: CallId
    kind: Literal["approval", "decision", "doubt"]
    tool: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class Run:
    """One run of a graph, as it stood when it last stopped."""

    id: str
    key: str | None
    inputs: dict[str, Any]
    version: str
    status: Status
    output: Any = None
    reason: str | None = None
    model_calls: int = 0
    question: Question | None = None


class Stopped(BaseException):
    """Ends a run's turn. Not an `Exception`, so that no handler in a node hides it."""

    def __init__(self, status: Status, reason: str) -> None:
        super().__init__(reason)
        self.status = status
        self.reason = reason


class CheckpointKey(NamedTuple):
    thread: str
    namespace: str
    id: str
