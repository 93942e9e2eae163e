"""What the store keeps."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, NamedTuple

from freeze.text import notebook
from freeze.trace import Call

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
FINAL: tuple[Status, ...] = ("done", "rejected", "cancelled", "undone")
Kind = Literal["read", "write", "decision", "reply", "step"]
QuestionKind = Literal["approval", "decision", "doubt", "message"]

# What stands for a node in the identity of a call that no node makes.
AGENT, UNDO, ANSWER = "<agent>", "<undo>", "<answer>"
# What ends the name of an agent's run, which stands where a graph's name would.
BY_AGENT = " (agent)"


class CallId(NamedTuple):
    """Which call this is: the nth call of one visit to a node."""

    run: str
    node: str
    visit: int
    ordinal: int

    @property
    def is_an_agents(self) -> bool:
        """A managed agent's node is its caller's, followed by where it was called."""
        return self.node.startswith(AGENT)


@dataclass(frozen=True)
class Entry:
    """A call in the journal: to a tool or a model; or else, what came of an agent's step.

    `planned` has not been made, and `started` is an intent with no result. A started write has an
    `error` unless its sender is known to have died during it.

    `arguments` are those that the tool gets, after defaults and validators. `asked` are those that
    the code gave, where they differ; the `digest` is of these.
    """

    id: CallId
    position: int
    kind: Kind
    tool: str
    digest: str
    arguments: dict[str, Any]
    state: Literal["planned", "started", "finished"]
    result: Any = None
    error: str | None = None
    asked: dict[str, Any] | None = None

    @property
    def call(self) -> Call:
        """As a trace has it."""
        asked = self.arguments if self.asked is None else self.asked
        return Call(self.tool, asked, self.result, self.error)

    @property
    def changes_things(self) -> bool:
        """A message is ordered as a write is, but counts as none: there is nothing to undo."""
        return self.kind == "write" and not self.call.is_message


@dataclass(frozen=True)
class Question:
    """What a run waits, or once waited, to be told about one call.

    A decision has its `text`, and the JSON Schema of its answer. An approval has the `edits` that
    its approver made to these `arguments`, if any. A message has its `text`, and the user's
    reply as its `answer`.
    """

    number: int
    call: CallId
    kind: QuestionKind
    tool: str
    arguments: dict[str, Any]
    text: str | None
    schema: dict[str, Any] | None
    asked_at: datetime
    answer: Any = None
    answered_by: str | None = None
    answered_at: datetime | None = None
    edits: dict[str, Any] | None = None

    @property
    def outcome(self) -> str:
        """What became of it, in a word."""
        if self.answered_at is None:
            return "open"
        if self.answer is None:
            return "withdrawn"
        if self.kind == "approval":
            return "approved" if self.answer else "rejected"
        return "answered"


@dataclass(frozen=True)
class Offer:
    """A person's answer to the decision that a run waits on."""

    call: CallId
    answer: Mapping[str, Any]
    by: str


@dataclass(frozen=True)
class Run:
    """One run of a graph or an agent, as it stood when it last stopped.

    `surprise` is the new thing that the graph met, if any. `trace` is the file that an agent
    left.
    """

    id: str
    key: str | None
    graph: str
    version: str
    inputs: dict[str, Any]
    status: Status
    output: Any
    reason: str | None
    surprise: str | None
    trace: str | None
    model_calls: int
    tokens: int
    cost: float
    created_at: datetime
    updated_at: datetime
    question: Question | None

    @property
    def is_an_agents(self) -> bool:
        """Whether an agent began it, rather than a graph."""
        return self.graph.endswith(BY_AGENT)

    def _repr_html_(self) -> str:
        asked = self.question
        facts = {
            "graph": self.graph,
            "key": self.key,
            "inputs": notebook.brief(self.inputs),
            "answer": notebook.brief(self.output) if self.status == "done" else None,
            "reason": self.reason,
            "question": asked and (asked.text or f"{asked.kind}: {asked.tool}({asked.arguments})"),
            "model calls": self.model_calls,
        }
        return notebook.card(f"Run {self.id}: {self.status}", facts)


@dataclass(frozen=True)
class Terms:
    """What a run began with, and keeps to whichever process carries it on."""

    settings: dict[str, Any] = field(default_factory=dict)
    tools: list[dict[str, Any]] = field(default_factory=list)
    libraries: dict[str, str] = field(default_factory=dict)
    secrets: list[str] = field(default_factory=list)  # their names


@dataclass(frozen=True)
class Cancellation:
    """`cause` is the failure, if that is what called for the undoing."""

    undo: bool
    by: str
    at: datetime
    cause: str | None


class Stopped(BaseException):
    """Ends a run's turn. Not an `Exception`, so that no handler in a node hides it."""

    def __init__(self, status: Status, reason: str) -> None:
        super().__init__(reason)
        self.status = status
        self.reason = reason


class Surprise(Stopped):
    """The graph met something that its runs did not show. The agent may take over."""

    def __init__(self, reason: str) -> None:
        super().__init__("needs_model", reason)


class CheckpointKey(NamedTuple):
    thread: str
    namespace: str
    id: str
