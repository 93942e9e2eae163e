"""Sets the recorded runs beside the code: what they bear out, and what none of them did."""

import ast
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from freeze.trace import Call
from freeze.web import showing
from freeze_compiler.findings import Finding
from freeze_review import wording
from freeze_review.diff import Change, Edit
from freeze_review.evidence.rehearsal import Rehearsal
from freeze_review.reading.runs import RecordedRun
from freeze_review.reading.waiting import waiting
from freeze_review.workflow import Decision, Edge, Node, ToolCall, Workflow

_BESIDE_THE_CODE = ("task", "approvals", "tests", "recordings")
FILE_WRITES = {
    "files.write": "wrote",
    "files.append": "added to",
    "files.remove": "removed",
    "files.make_folder": "made",
}


@dataclass(frozen=True)
class Untaken:
    """A way that the code can go and no run went. `needs` is what would take a run there."""

    node: str
    reason: str
    needs: tuple[str, ...]


@dataclass(frozen=True)
class Support:
    """`changes` are those since the graph was generated, and `now` what each run then comes to."""

    workflow: Workflow
    runs: tuple[RecordedRun, ...]
    changes: tuple[Change, ...] = ()
    now: Mapping[str, Rehearsal] = field(default_factory=dict)

    def through(self, node: Node) -> list[RecordedRun]:
        return [run for run in self.runs if node.name in run.visits]

    def along(self, edge: Edge) -> list[RecordedRun]:
        return [run for run in self.runs if (edge.source, edge.target) in run.route]

    def making(self, node: Node, call: ToolCall) -> list[RecordedRun]:
        return [run for run in self.through(node) if _made(run, node, call)]

    def values(self, node: Node, call: ToolCall, argument: str) -> list[str]:
        """The distinct values that the runs passed."""
        return list(map(showing.on_one_line, self.given(node, call, argument)))

    def given(self, node: Node, call: ToolCall, argument: str) -> list[Any]:
        made = (one for run in self.through(node) for one in _made(run, node, call))
        return _distinct([one[argument] for one in made if argument in one])

    def given_now(self, node: Node, call: ToolCall, argument: str) -> list[Any]:
        """Those that the edited code passes, if they are others."""
        calls = (it for one in self.now.values() for it in one.calls.get(node.name, ()))
        made = _like(calls, node, call)
        found = _distinct([one[argument] for one in made if argument in one])
        is_new = set(map(showing.on_one_line, found)) - set(self.values(node, call, argument))
        return found if is_new else []

    def is_changed(self, node: Node, call: ToolCall) -> bool:
        return any(one.tool == call.tool and node.name in one.nodes for one in self.changes)

    def answers(self, node: Node, decision: Decision) -> list[dict[str, Any]]:
        given = (one for run in self.through(node) for one in run.visits[node.name].answers)
        return [one.answer for one in given if one.decision == decision.answer]

    @cached_property
    def unvaried_inputs(self) -> list[str]:
        return [
            name
            for name in (self.runs[0].inputs if len(self.runs) > 1 else ())
            if len(_distinct([run.inputs.get(name) for run in self.runs])) == 1
        ]

    def telling_inputs(self, run: RecordedRun) -> dict[str, Any]:
        return {name: one for name, one in run.inputs.items() if name not in self.unvaried_inputs}

    def label(self, run: RecordedRun) -> str:
        """What tells a run from the others."""
        told = self.telling_inputs(run)
        return ", ".join(f"{name}={showing.on_one_line(one)}" for name, one in told.items())

    def files(self, node: Node, tool: str) -> list[str]:
        """The paths that the node's own code used in the runs, as with "files.write"."""
        calls = (one for run in self.through(node) for one in run.visits[node.name].calls)
        return list(dict.fromkeys(str(x.arguments.get("path")) for x in calls if x.tool == tool))

    def writes_of(self, run: RecordedRun) -> Counter[str]:
        writing = {spec.name for spec in self.workflow.manifest.tools if spec.effect == "write"}
        writing |= FILE_WRITES.keys()
        calls = (call for visit in run.visits.values() for call in visit.calls)
        return Counter(call.tool for call in calls if call.tool in writing and not call.is_message)

    @cached_property
    def edits(self) -> list[Edit]:
        """Each once, less those that only rename."""
        return list(dict.fromkeys(it for one in self.changes if one.risk for it in one.edits))

    @property
    def edited(self) -> bool:
        return any(one.risk and one.topic not in _BESIDE_THE_CODE for one in self.changes)

    def is_edited(self, node: Node) -> bool:
        keys = {f"{one.file.removesuffix('.py')}.{one.within}" for one in self.edits}
        return any(one.key in keys for one in node.code)

    def outcome(self, run: RecordedRun) -> str:
        """How the code as it stands fares. The compiler saw its own code repeat each run."""
        return self.now[run.id].outcome if run.id in self.now else "repeats"

    def calls_now(self, run: RecordedRun) -> list[Call]:
        return self.now[run.id].made if run.id in self.now else run.recording.calls

    def waiting(self, tool: str) -> list[RecordedRun] | None:
        """The runs in which a call of this tool would wait now. None if that cannot be told."""
        if "unknown" in map(self.outcome, self.runs):
            return None
        calls = {run.id: self.calls_now(run) for run in self.runs}
        found = waiting(self.workflow, tool, self.workflow.rule_of(tool).approval, calls)
        return None if found is None else [run for run in self.runs if run.id in found]

    @cached_property
    def untaken_edges(self) -> list[Edge]:
        return [edge for edge in self.workflow.edges if self.runs and not self.along(edge)]

    @cached_property
    def untaken(self) -> list[Untaken]:
        reached = filter(self.through, self.workflow.nodes)
        return [one for node in reached for one in self._untaken_at(node)]

    def _untaken_at(self, node: Node) -> Iterator[Untaken]:
        here = needs(node)
        for edge in self.untaken_edges:
            if edge.source == node.name and edge.conditions:
                way = f"from {node.name} to {wording.step(edge.target)}"
                tests = map(wording.test, edge.conditions)
                yield Untaken(
                    node.name, f"No run went {way}, as when {edge.label}.", (*here, *tests)
                )
        for call in node.calls:
            if not self.making(node, call):
                which = f" as at {call.line.place}" * _has_twin(node, call)
                reason = f"No run called {call.tool} in {node.name}{which}."
                yield Untaken(node.name, reason, needs(node, call))
        for decision in node.decisions:
            answers = self.answers(node, decision)
            for name, options in decision.options.items():
                given = [answer.get(name) for answer in answers]
                chosen = [one for each in given for one in (each if type(each) is list else [each])]
                if others := [showing.on_one_line(one) for one in options if one not in chosen]:
                    either = wording.brief(wording.listed(others, "or"), 120)
                    reason = f"No run chose {either} as the {name} in {decision.name}."
                    yield Untaken(node.name, reason, (*here, f"the {name} should be {either}"))


def needs(node: Node, call: ToolCall | None = None) -> tuple[str, ...]:
    """What must hold for a run to reach a node, or a call in it."""
    tests = (*(() if node.always else node.when), *(call.conditions if call else ()))
    words = (f"there is some {one.code}" if one.is_loop else wording.test(one) for one in tests)
    return tuple(dict.fromkeys(words))


def why_open(workflow: Workflow, node: Node, decision: Decision) -> Finding:
    """A generated decision's docstring is its reason, which survives a move to another node."""

    def bare(text: str) -> str:
        return "".join(filter(str.isalnum, text)).lower()

    known = workflow.manifest.decisions
    alike = [one for one in known if bare(one.reason) == bare(decision.doc)]
    here = [one for one in known if one.node == node.name]
    by_place = here[node.decisions.index(decision) :] * (len(here) == len(node.decisions))
    if found := [one for one in alike if one in here] or alike or by_place:
        return Finding(found[0].code, found[0].reason)
    return Finding("own-decision", "An engineer added this decision.")


def _made(run: RecordedRun, node: Node, call: ToolCall) -> list[dict[str, Any]]:
    return _like(run.visits[node.name].calls, node, call)


def _like(calls: Iterable[Call], node: Node, call: ToolCall) -> list[dict[str, Any]]:
    """The arguments of each such call. Calls of one tool are told apart by their literals."""
    literals = {}
    for one in call.arguments if _has_twin(node, call) else ():
        with suppress(SyntaxError, TypeError, ValueError):
            literals[one.name] = ast.literal_eval(one.code)
    return [
        one.arguments
        for one in calls
        if one.tool == call.tool
        if all(one.arguments.get(name, it) == it for name, it in literals.items())
    ]


def _has_twin(node: Node, call: ToolCall) -> bool:
    return sum(one.tool == call.tool for one in node.calls) > 1


def _distinct(values: list[Any]) -> list[Any]:
    return list({showing.on_one_line(one): one for one in values}.values())
