"""Sets the recorded runs beside the code: what they bear out, and what none of them did."""

import ast
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from freeze.web import showing
from freeze_compiler.findings import Finding
from freeze_compiler.folder.edits.generated import text_of
from freeze_compiler.folder.edits.parts import fingerprints, split
from freeze_review import wording
from freeze_review.runs import RecordedRun
from freeze_review.workflow import Decision, Edge, Node, ToolCall, Workflow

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
    workflow: Workflow
    runs: tuple[RecordedRun, ...]

    def through(self, node: Node) -> list[RecordedRun]:
        return [run for run in self.runs if node.name in run.visits]

    def along(self, edge: Edge) -> list[RecordedRun]:
        return [run for run in self.runs if (edge.source, edge.target) in run.route]

    def making(self, node: Node, call: ToolCall) -> list[RecordedRun]:
        return [run for run in self.through(node) if _made(run, node, call)]

    def values(self, node: Node, call: ToolCall, argument: str) -> list[str]:
        """The distinct values that the runs passed."""
        given = (one for run in self.through(node) for one in _made(run, node, call))
        return _distinct([one[argument] for one in given if argument in one])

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

    def label(self, run: RecordedRun) -> str:
        """What tells a run from the others."""
        told = {name: one for name, one in run.inputs.items() if name not in self.unvaried_inputs}
        return ", ".join(f"{name}={showing.on_one_line(one)}" for name, one in told.items())

    def files(self, node: Node, tool: str) -> list[str]:
        """The paths that the node's own code used in the runs, as with "files.write"."""
        calls = (one for run in self.through(node) for one in run.visits[node.name].calls)
        return list(dict.fromkeys(str(x.arguments.get("path")) for x in calls if x.tool == tool))

    def writes_of(self, run: RecordedRun) -> Counter[str]:
        writing = {spec.name for spec in self.workflow.manifest.tools if spec.effect == "write"}
        writing |= FILE_WRITES.keys()
        calls = (call for visit in run.visits.values() for call in visit.calls)
        return Counter(call.tool for call in calls if call.tool in writing)

    @cached_property
    def edited(self) -> list[str]:
        """The definitions that are not as they were generated, as in "nodes.refund"."""
        workflow, generated = self.workflow, self.workflow.manifest.parts
        modules = {one.module for one in workflow.definitions.values()}
        found: list[str] = []
        for module in sorted(modules if generated else ()):
            file = f"{module}.py"
            now = fingerprints(split(file, text_of(workflow.folder / file)))
            changed = (name for name in now if now[name] != generated.get(file, {}).get(name))
            found += [
                key for name in changed if (key := f"{module}.{name}") in workflow.definitions
            ]
        return found

    def is_edited(self, node: Node) -> bool:
        return any(one.key in self.edited for one in node.code)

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
                tests = (one.code for one in edge.conditions)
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
            for field, options in decision.options.items():
                given = [answer.get(field) for answer in answers]
                chosen = [one for each in given for one in (each if type(each) is list else [each])]
                if others := [showing.on_one_line(one) for one in options if one not in chosen]:
                    either = wording.brief(wording.listed(others, "or"), 120)
                    reason = f"No run chose {either} as the {field} in {decision.name}."
                    yield Untaken(node.name, reason, (*here, f"the {field} should be {either}"))


def needs(node: Node, call: ToolCall | None = None) -> tuple[str, ...]:
    """What must hold for a run to reach a node, or a call in it."""
    tests = (*(() if node.always else node.when), *(call.conditions if call else ()))
    return tuple(f"there is some {one.code}" if one.is_loop else one.code for one in tests)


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
    """The arguments of each such call. Calls of one tool are told apart by their literals."""
    literals = {}
    for one in call.arguments if _has_twin(node, call) else ():
        with suppress(SyntaxError, TypeError, ValueError):
            literals[one.name] = ast.literal_eval(one.code)
    return [
        one.arguments
        for one in run.visits[node.name].calls
        if one.tool == call.tool
        if all(one.arguments.get(name, it) == it for name, it in literals.items())
    ]


def _has_twin(node: Node, call: ToolCall) -> bool:
    return sum(one.tool == call.tool for one in node.calls) > 1


def _distinct(values: list[Any]) -> list[str]:
    return list(dict.fromkeys(map(showing.on_one_line, values)))
