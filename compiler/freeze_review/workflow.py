"""A graph as its code now stands: what it calls, with what, when, and what stops it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from freeze.runtime import Manifest
from freeze.runtime.folder.manifest import SECOND_OPINION
from freeze.runtime.folder.promotion import POLICY
from freeze.tools import ASK_USER, Effect
from freeze.tools.spec import Approval
from freeze.trace import Trace

START, END = "__start__", "__end__"


class Source(NamedTuple):
    """Where a value comes from. `unknown` is code that was not followed."""

    kind: Literal["input", "tool", "decision", "file", "library", "unknown"]
    name: str


class Line(NamedTuple):
    """A statement, or the head of one, printed on one line. In the file it ends at `last`."""

    file: str
    number: int
    code: str
    last: int

    @property
    def place(self) -> str:
        return f"{self.file}:{self.number}"


@dataclass(frozen=True)
class Origin:
    """How a value comes about. With no sources, it is a constant.

    Within one process, equal marks mean equal computations, whatever their variables are called.
    `holds` has what the reader must know again in it: the tools, a query, or an object's class.
    """

    mark: int
    sources: frozenset[Source] = frozenset()
    lines: frozenset[Line] = frozenset()
    holds: frozenset[object] = frozenset()


@dataclass(frozen=True)
class Condition:
    """A test on the way to something, or a loop around it."""

    code: str
    origin: Origin
    is_loop: bool = False


@dataclass(frozen=True)
class Argument:
    name: str
    code: str
    origin: Origin


@dataclass(frozen=True)
class ToolCall:
    """`conditions` are those within its node, as are a guard's and a decision's."""

    tool: str
    effect: Effect
    arguments: tuple[Argument, ...]
    conditions: tuple[Condition, ...]
    line: Line

    @property
    def kind(self) -> str:
        """A message is ordered like a write, but changes nothing."""
        return "message" if (self.tool, self.effect) == (ASK_USER, "write") else self.effect


@dataclass(frozen=True)
class Guard:
    """`case` is what holds of an input that trips it. It is "" if no exploring would lift it."""

    expects: str
    case: str
    origin: Origin
    conditions: tuple[Condition, ...]
    line: Line


@dataclass(frozen=True)
class Decision:
    """`fields` maps what is asked for to its type, and `options` to its fixed choices."""

    name: str
    doc: str
    answer: str
    question: str
    fields: Mapping[str, str]
    options: Mapping[str, tuple[object, ...]]
    evidence: tuple[Argument, ...]
    choices: Origin
    examples: tuple[str, ...]
    conditions: tuple[Condition, ...]
    line: Line


@dataclass(frozen=True)
class Definition:
    """A function, class or constant. `essence` is its code less layout, comments and docstring."""

    module: str
    name: str
    first_line: int
    text: str
    essence: str

    @property
    def key(self) -> str:
        return f"{self.module}.{self.name}"

    @property
    def line(self) -> Line:
        last = self.first_line + self.text.count("\n")
        return Line(f"{self.module}.py", self.first_line, self.name, last)

    def holds(self, line: Line) -> bool:
        inside = 0 <= line.number - self.first_line <= self.text.count("\n")
        return inside and line.file == f"{self.module}.py"


Act = ToolCall | Guard | Decision


@dataclass(frozen=True)
class Node:
    """`code` is its function, then all that this draws on.

    `when` holds on every route to it, and `earlier` names the nodes that can come before it.
    `queries` has each line that puts a value into the text of a query, with that value's sources.
    """

    name: str
    summary: str
    acts: tuple[Act, ...]  # in order
    sets: Mapping[str, Origin]
    code: tuple[Definition, ...]
    when: tuple[Condition, ...]
    earlier: frozenset[str]
    always: bool
    queries: Mapping[Line, Origin]

    @property
    def calls(self) -> tuple[ToolCall, ...]:
        return tuple(one for one in self.acts if isinstance(one, ToolCall))

    @property
    def guards(self) -> tuple[Guard, ...]:
        return tuple(one for one in self.acts if isinstance(one, Guard))

    @property
    def decisions(self) -> tuple[Decision, ...]:
        return tuple(one for one in self.acts if isinstance(one, Decision))

    @property
    def reads(self) -> tuple[ToolCall, ...]:
        return tuple(call for call in self.calls if call.effect == "read")

    @property
    def writes(self) -> tuple[ToolCall, ...]:
        return tuple(call for call in self.calls if call.effect == "write")


@dataclass(frozen=True)
class Edge:
    source: str
    target: str
    conditions: tuple[Condition, ...] = ()

    @property
    def label(self) -> str:
        return " and ".join(one.code for one in self.conditions)


@dataclass(frozen=True)
class Tool:
    """One that tools.py lets the graph call. If freeze.json lacks it, it counts as a bare write."""

    name: str
    effect: Effect
    protections: tuple[str, ...]
    signature: str
    description: str
    approval: Approval | None = None

    @property
    def is_unprotected(self) -> bool:
        is_message = self.name == ASK_USER  # which the journal itself sends once
        return (
            self.effect == "write"
            and not is_message
            and not {"approve", "key"} & set(self.protections)
        )


class Written(NamedTuple):
    """Some lines of one of the task's own files, and the code that they give."""

    file: str
    first: int
    lines: tuple[str, ...]
    code: str


class Rule(NamedTuple):
    """When a tool's calls wait, and what of that was `edited` since the graph was compiled."""

    approval: Approval | None
    edited: tuple[Written, ...] = ()


@dataclass(frozen=True)
class Workflow:
    """`types` has the fields of each class in state.py and tools.py.

    `outside` is where the code can reach past its tools, and `unread` where it was not followed.
    `texts` has each Python file, and `rewritten` the rules that the task's files now state anew.
    """

    folder: Path
    manifest: Manifest
    nodes: tuple[Node, ...]  # each after those that lead to it
    edges: tuple[Edge, ...]
    tools: Mapping[str, Tool]
    types: Mapping[str, Mapping[str, str]]
    definitions: Mapping[str, Definition]
    outside: tuple[Line, ...]
    unread: tuple[Line, ...]
    texts: Mapping[str, str]
    rewritten: Mapping[str, Rule]
    policy: tuple[Written, ...] = ()  # the task's, with what it rests on

    @property
    def name(self) -> str:
        return self.folder.resolve().name

    @property
    def second_opinion(self) -> str | None:
        """Its code, if the graph has one."""
        return self.texts.get(f"{SECOND_OPINION}.py")

    @property
    def inputs(self) -> Mapping[str, str]:
        return self.types.get("Inputs", {})

    @property
    def writes(self) -> Iterator[tuple[Node, ToolCall]]:
        return ((node, call) for node in self.nodes for call in node.writes)

    def writes_of_kind(self, kind: str) -> list[tuple[Node, ToolCall]]:
        return [(node, call) for node, call in self.writes if call.kind == kind]

    @property
    def unprotected_writes(self) -> list[str]:
        """The write tools with neither approval nor key, whether or not a call of them is seen."""
        return [name for name, tool in self.tools.items() if tool.is_unprotected]

    @property
    def fenced_off(self) -> list[str]:
        """The cases that its guards stop, each once. Those before any write come first."""
        guards = [(node, one) for node in self.nodes for one in node.guards if one.case]
        guards.sort(key=lambda pair: bool(self.writes_before(*pair)))
        return list(dict.fromkeys(one.case for _, one in guards))

    @property
    def edits_of_policy(self) -> tuple[Written, ...]:
        return self.rewritten[POLICY].edited if POLICY in self.rewritten else ()

    def rule_of(self, tool: str) -> Rule:
        return self.rewritten.get(tool) or Rule(self.tools[tool].approval)

    def own_traces(self, traces: Iterable[Trace]) -> list[Trace]:
        """Those of these that the graph reproduces, each once."""
        by_id = {trace.id: trace for trace in traces}
        return [by_id[one.id] for one in self.manifest.traces if one.id in by_id]

    def missing_traces(self, traces: Iterable[Trace]) -> list[str]:
        return sorted({one.id for one in self.manifest.traces} - {trace.id for trace in traces})

    def writes_before(self, node: Node, act: Act) -> list[str]:
        """The write tools that a run may have called by the time it comes to this."""
        before = [one for other in self.nodes if other.name in node.earlier for one in other.writes]
        loops = {one for one in act.conditions if one.is_loop}  # whose earlier turns count too
        before += [
            one
            for one in node.writes
            if node.acts.index(one) < node.acts.index(act) or loops.intersection(one.conditions)
        ]
        return list(dict.fromkeys(one.tool for one in before if one.kind == "write"))

    def may_need_approval(self, node: Node) -> bool:
        return any("approve" in self.tools[call.tool].protections for call in node.calls)
