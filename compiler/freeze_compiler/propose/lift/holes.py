"""Values that an agent worked out in its head: a rule fills such a hole, or else a decision."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import libcst as cst

from freeze.trace.likeness import same
from freeze_compiler.drafts.changes import Insert, Swap
from freeze_compiler.drafts.script import Place
from freeze_compiler.drafts.syntax import NOT_A_LITERAL, called, code, find, statements, value_of
from freeze_compiler.evidence.labels import labels
from freeze_compiler.evidence.prose import has_prose
from freeze_compiler.evidence.runs import Evidence
from freeze_compiler.findings import Finding
from freeze_compiler.judge.sights import Sight
from freeze_compiler.propose.lift.trials import Changes, Trial, typed_tables

# From each run's wanted value and variables, a parameter and its tool, to code that gives it.
Explain = Callable[
    [Mapping[str, Any], Mapping[str, Mapping[str, Any]], str, str | None], str | None
]


@dataclass(frozen=True)
class Hole:
    call: cst.Call
    parameter: str
    node: cst.BaseExpression
    argument: cst.CSTNode  # which holds it
    place: Place


def filled(trial: Trial, explain: Explain) -> Trial:
    holes = list(_holes(trial))
    if not holes or len(holes) > 3:
        return trial
    before = trial
    for hole in holes:
        seen = trial.sights_at(hole.place)
        emptied: Changes = dict.fromkeys(find(hole.node, cst.CSTNode))
        evidence = trial.judge.evidence
        for changes, reasons in chain(
            _rules(hole, seen, explain), _decisions(hole, seen, evidence)
        ):
            if (other := trial.having({**emptied, **changes}, reasons)).beats(trial):
                trial = other
                break
    return trial if trial.repeated > before.repeated or trial.has_unknowns else before


def _rules(
    hole: Hole, seen: Sequence[Sight], explain: Explain
) -> Iterator[tuple[Changes, dict[str, Finding]]]:
    """Not from free text, where a pattern that fits a few runs is no rule."""
    tool, wanted = called(hole.call), dict[str, Any]()
    for run in (one.run for one in seen if not hole.place.in_loop):
        given = [call.arguments.get(hole.parameter) for call in run.writes if call.tool == tool]
        if given or tool == "final_answer":
            wanted[run.name] = given[0] if given else run.output
    variables = {
        one.run.name: {text: it for text, it in one.values.items() if not has_prose(it)}
        for one in seen
    }
    named = None if tool == "final_answer" else tool
    if len(wanted) > 1 and (found := explain(wanted, variables, hole.parameter, named)):
        *steps, value = map(code, statements(found))
        before = Insert(hole.place.statement, "".join(steps))
        yield {hole.node: Swap(hole.node, value.strip()), hole.argument: before}, {}


def _holes(trial: Trial) -> Iterator[Hole]:
    """The typed arguments in which the draft differs from other runs."""
    script, amiss = trial.script, set[tuple[str, str]]()
    for verdict in (one for one in trial.verdicts if one.outcome == "differs"):
        misses = verdict.attempt.near_misses()
        amiss |= {(stray.call.tool, name) for stray, _, names in misses for name in names}
        if not same(verdict.attempt.ending.output, verdict.run.output):
            amiss.add(("final_answer", "answer"))
    tables = typed_tables(script)
    for call in script.acts:
        if sum(called(one) == called(call) for one in script.acts) == 1:
            for name, node in script.arguments(call).items():
                typed = value_of(node) is not NOT_A_LITERAL and (called(call), name) in amiss
                if typed or script.flow.of(node).uses & tables:
                    yield Hole(call, name, node, script.parent_of[node], script.place_of[call])


def _decisions(
    hole: Hole, seen: Sequence[Sight], evidence: Evidence
) -> Iterator[tuple[Changes, dict[str, Finding]]]:
    """Only where there is free text to judge."""
    texts = {text for one in seen for text, value in one.values.items() if has_prose(value)}
    holders = {re.split(r"[.\[]", text)[0] for text in texts}
    outer = hole.place.within[0].bound if hole.place.in_loop else frozenset()
    if not (holders := holders - outer):
        return
    tool = called(hole.call)
    if tool == "final_answer":
        values, question, name = (
            [run.output for run in evidence.runs],
            "What is the answer?",
            "answer",
        )
    else:
        values = [call.arguments.get(hole.parameter) for call in evidence.calls_of(tool, "write")]
        question, name = f"What is the {hole.parameter} for {tool}?", hole.parameter
    if not (kind := _kind(values, hole, evidence)):
        return
    while name in hole.place.bound or name in evidence.tools:
        name = f"chosen_{name}"
    shown = ", ".join(f"{key}={text}" for key, text in _evidence(sorted(holders), seen).items())
    asking = Insert(hole.place.statement, f"{name} = decide({question!r}, {kind}, {shown})")
    reason = f"No code of the agent's gives the {hole.parameter} for {tool}: it read and judged."
    finding = Finding("open-text" if has_prose(values) else "open-value", reason)
    yield {hole.node: Swap(hole.node, name), hole.argument: asking}, {question: finding}


def _kind(values: list[Any], hole: Hole, evidence: Evidence) -> str:
    spec = evidence.tools.get(called(hole.call))
    schema = spec.parameters["properties"][hole.parameter] if spec else {}
    if "enum" in schema:
        return repr(schema["enum"])
    if options := labels(values, spec.name if spec else None, evidence):
        return repr(list(options))
    kinds = {type(value) for value in values}
    return kinds.pop().__name__ if kinds in ({str}, {bool}) else ""


def _evidence(holders: Sequence[str], seen: Sequence[Sight]) -> dict[str, str]:
    """A variable that is plain data is shown whole, and any other by its fields."""
    shown = {}
    for name in holders:
        texts = [text for text in seen[0].values if re.match(rf"{name}[.\[]", text)]
        if name in seen[0].values or all(text.startswith(f"{name}[") for text in texts):
            shown[name] = name
        else:
            shown |= {re.sub(r"\W+", "_", text).strip("_"): text for text in texts}
    return shown
