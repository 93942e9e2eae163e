"""All that `freeze explain` says of a graph, as plain data. The page shows the same."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any

from freeze.tools.approval import in_words
from freeze_compiler.evidence.sensitive import Marks
from freeze_review import drawing, wording
from freeze_review.diff.since_compiled import changes_since
from freeze_review.evidence.rehearsal import rehearse
from freeze_review.evidence.support import FILE_WRITES, Support, why_open
from freeze_review.explanation.classifiers import classifier_of
from freeze_review.explanation.risks import risks_in
from freeze_review.explanation.suggestions import to_explore
from freeze_review.promotion.settings import Settings
from freeze_review.promotion.shadow import shadow_in_words, shadow_of
from freeze_review.promotion.standing import Standing, enough_runs, standing
from freeze_review.promotion.verdicts import Verdict
from freeze_review.reading.runs import read_runs
from freeze_review.workflow import Argument, Decision, Line, Node, Workflow

Data = dict[str, Any]


def supported(workflow: Workflow) -> Support:
    """An edited graph is replayed, so that the evidence is of the code as it stands."""
    runs, changes = list(read_runs(workflow)), tuple(changes_since(workflow))
    is_stale = any(one.risk and one.topic not in ("approvals", "tests") for one in changes)
    now = rehearse(workflow, runs) if is_stale else {}
    renamed = dict(one.renames for one in changes if one.renames)
    runs = [replace(it, visits={renamed.get(n, n): v for n, v in it.visits.items()}) for it in runs]
    return Support(workflow, tuple(runs), changes, now)


def about(workflow: Workflow) -> Data:
    """Who wrote a graph, where its evidence ends, and what its code may use."""
    found = workflow.manifest.findings
    guards = (one for node in workflow.nodes for one in node.guards)
    return {
        "author": wording.author(workflow.manifest),
        "fence": workflow.fenced_off,
        "doubts": [one.reason for one in found if one.code in ("doubt", "second-opinion")]
        + [f"It stops where {one.case}." for one in guards if one.line.code.startswith("agreed(")],
        "confined": workflow.manifest.grants is not None,
        "grants": wording.grants(workflow.manifest.grants),
    }


def explain(support: Support, verdicts: Sequence[Verdict] | None = None) -> Data:
    """`verdicts` are those of leave-one-out. A promoted graph has its outcomes on record."""
    workflow, settings = support.workflow, Settings.of(support.workflow.folder)
    gate = standing(workflow, settings)
    if gate.status == "promoted" and workflow.rewritten:
        reason = f"The rule of approval for {wording.listed(workflow.rewritten)} has changed since."
        gate = Standing("changed", f"{reason} Compile and promote again.", ())
    recorded = gate.leave_one_out.items()
    tried = {run: {"trace": run, "outcome": outcome, "reason": ""} for run, outcome in recorded}
    tried |= {one.trace: asdict(one) for one in verdicts or ()}
    found = risks_in(support, settings, {run: one["outcome"] for run, one in tried.items()})
    if support.now:  # those outcomes are of the code before the edit
        tried = {}
    if lost := [run for run, one in support.now.items() if one.outcome in ("differs", "stops")]:
        failed = enough_runs(workflow, settings, lost)
        gate = replace(
            gate, checks=tuple(failed if it.name == "runs" else it for it in gate.checks)
        )
    gaps = (*workflow.manifest.findings, *workflow.manifest.decisions)
    return {
        "graph": workflow.name,
        "task": workflow.manifest.task,
        "inputs": dict(workflow.inputs),
        "sensitive": Marks(workflow.manifest.sensitive).fields,
        "tools": list(map(asdict, workflow.tools.values())),
        **about(workflow),
        "files": [
            {"node": node.name, "did": did, "paths": paths}
            for node in workflow.nodes
            for tool, did in {"files.read": "read", **FILE_WRITES}.items()
            if (paths := support.files(node, tool))
        ],
        "runs": [
            {"id": run.id, "inputs": dict(run.inputs), "route": list(run.visits)}
            | {"outcome": support.outcome(run)}
            for run in support.runs
        ],
        "risks": [
            {
                key: getattr(one, key)
                for key in ("code", "level", "reason", "hint", "nodes", "places")
            }
            for one in found
        ],
        "nodes": [_node(support, node) for node in workflow.nodes],
        "edges": [
            {"from": edge.source, "to": edge.target, "condition": edge.label or None}
            | {"runs": [run.id for run in support.along(edge)]}
            for edge in workflow.edges
        ],
        "writes": list(_writes(support, "write")),
        "messages": list(_writes(support, "message")),
        "approvals": list(_approvals(support)),
        "guards": list(_guards(support)),
        "second_opinion": workflow.second_opinion,
        "decisions": [_decision(support, n, one) for n in workflow.nodes for one in n.decisions],
        "untaken": [one.reason for one in support.untaken]
        + [one.reason for one in gaps if one.code == "unseen-branch"],
        "left_out": [one.model_dump() for one in workflow.manifest.left_out],
        "leave_one_out": [tried[run] for run in sorted(tried)] or None,
        "shadow": shadow_in_words(shadow) if (shadow := shadow_of(workflow.folder)) else None,
        "untried": None if tried else _why_untried(support),
        "explore_next": list(map(asdict, to_explore(support, found))),
        "promotion": {
            "status": gate.status,
            "reason": gate.reason,
            "checks": list(map(asdict, gate.checks)),
        },
    }


def _why_untried(support: Support) -> str:
    if support.workflow.manifest.author:
        return "It does not apply, since a draft is the same whichever run is left out."
    if support.now:
        return "It tells of the generated code alone, and the graph has been edited."
    return "It needs the traces. Add `--traces PATH`."


def _node(support: Support, node: Node) -> Data:
    return {
        "name": node.name,
        "does": drawing.tags(support.workflow, node),
        "summary": node.summary,
        "when": wording.when(node),
        "calls": list(dict.fromkeys(call.tool for call in node.calls)),
        "edited": support.is_edited(node),
        "runs": [run.id for run in support.through(node)],
    }


def _writes(support: Support, kind: str) -> Iterator[Data]:
    for node, call in support.workflow.writes_of_kind(kind):
        yield {
            "tool": call.tool,
            "node": node.name,
            "place": call.line.place,
            "when": wording.when(node, call.conditions),
            "protections": support.workflow.tools[call.tool].protections,
            "does": support.workflow.tools[call.tool].description,
            "runs": [run.id for run in support.making(node, call)],
            "arguments": [
                _argument(one) | {"recorded": support.values(node, call, one.name)}
                for one in call.arguments
            ],
        }


def _approvals(support: Support) -> Iterator[Data]:
    workflow = support.workflow
    for name, tool in workflow.tools.items():
        rule, waiting = workflow.rule_of(name), support.waiting(name)
        if rule.approval or "approve" in tool.protections:
            is_known = rule.approval or rule.edited
            yield {
                "tool": name,
                "waits": in_words(rule.approval) if is_known else "by a rule that is not on record",
                "rule": rule.approval,
                "runs": None if waiting is None else [run.id for run in waiting],
            }


def _argument(argument: Argument) -> Data:
    origin = argument.origin
    return {
        "name": argument.name,
        "code": argument.code,
        "from": wording.sources(origin),
        "sources": [one._asdict() for one in sorted(origin.sources)],
        "lines": [{"place": one.place, "code": one.code} for one in _outermost(origin.lines)],
    }


def _outermost(lines: frozenset[Line]) -> list[Line]:
    """An entry of a dict needs no line of its own beside the statement that holds it."""

    def holds(outer: Line, inner: Line) -> bool:
        spans = outer.file == inner.file and outer.number <= inner.number <= outer.last
        return spans and outer.code != inner.code and inner.code in outer.code

    return sorted(one for one in lines if not any(holds(other, one) for other in lines))


def _guards(support: Support) -> Iterator[Data]:
    workflow = support.workflow
    for node in workflow.nodes:
        earlier = [one for one in workflow.nodes if one.name in node.earlier]
        files = [tool for tool in FILE_WRITES if any(support.files(x, tool) for x in earlier)]
        for guard in node.guards:
            yield {
                "node": node.name,
                "expects": guard.expects,
                "explore": guard.case,
                "code": guard.line.code,
                "place": guard.line.place,
                "when": wording.when(node, guard.conditions),
                "after_writes": [*workflow.writes_before(node, guard), *files],
            }


def _decision(support: Support, node: Node, decision: Decision) -> Data:
    why = why_open(support.workflow, node, decision)
    return {
        "name": decision.name,
        "node": node.name,
        "code": why.code,
        "reason": why.reason,
        "hint": why.hint,
        "question": decision.question,
        "when": wording.when(node, decision.conditions),
        "fields": dict(decision.fields),
        "sees": list(map(_argument, decision.evidence)),
        "classifier": classifier_of(support.workflow, decision),
    }
