"""What a reviewer should look at first, the gravest ahead."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from freeze.runtime.folder import manifest
from freeze.tools.approval import in_words
from freeze_compiler.findings import EXPLORE, Finding
from freeze_review import wording
from freeze_review.diff import Change
from freeze_review.evidence.support import Support, needs
from freeze_review.explanation.personal_data import suspects
from freeze_review.promotion.settings import Settings
from freeze_review.reading.waiting import shift, waiting
from freeze_review.workflow import Line, Node, ToolCall, Workflow

Level = Literal["high", "medium", "low"]
ENOUGH_RUNS = 3  # with fewer, a rule and a coincidence look much alike
_LEVELS: dict[str, Level] = {
    **dict.fromkeys(("changed-approval", "changed-approved-call", "changed-write"), "high"),
    **dict.fromkeys(("changed-guard", "changed-route", "changed-answer", "changed-tool"), "high"),
    **dict.fromkeys(("unrepeated", "edited-recording", "uncompared"), "high"),
    **dict.fromkeys(("unprotected-write", "outside-code", "unread-code", "unstable-rule"), "high"),
    **dict.fromkeys(("changed-decision", "edited-code", "edited-test"), "medium"),
    **dict.fromkeys(("allowed-write", "text-in-query", "personal-data"), "medium"),
    **dict.fromkeys(("chance-constant", "thin-evidence", "one-run"), "medium"),
    **dict.fromkeys(("model-written", "untaken-branch", "over-budget"), "medium"),
}
_OF_GUARDS = ("unseen-branch", "held-input")


@dataclass(frozen=True)
class Risk:
    """`needs` is what a run must meet to bear on it, or None if no run would."""

    code: str
    reason: str
    nodes: tuple[str, ...] = ()
    needs: tuple[str, ...] | None = None
    case: str = ""
    places: tuple[str, ...] = ()  # as in "nodes.py:36"

    @property
    def level(self) -> Level:
        return _LEVELS.get(self.code, "low")

    @property
    def hint(self) -> str:
        return Finding(self.code, self.reason, self.case).hint


def risks_in(support: Support, settings: Settings, outcomes: Mapping[str, str]) -> list[Risk]:
    """`outcomes` are those of leave-one-out, by run."""
    found = [
        *_unprotected(support, settings),
        *_reach(support),
        *_queries(support),
        *_personal(support),
        *(risk for one in support.workflow.manifest.findings for risk in _compiled(support, one)),
        *_thin(support),
        *_unvaried(support),
        *(Risk("untaken-branch", one.reason, (one.node,), one.needs) for one in support.untaken),
        *of_edits(support),
        *_unrepeated(support),
    ]
    if differing := [run for run, outcome in outcomes.items() if outcome == "differs"]:
        reason = "Compiled without it, the graph gets this run wrong: {}."
        found.append(Risk("unstable-rule", reason.format(wording.some(differing))))
    if left_out := [one.id for one in support.workflow.manifest.left_out]:
        reason = f"The graph does not repeat {wording.counted(len(left_out), 'run')}"
        found.append(Risk("left-out", f"{reason}: {wording.some(left_out)}."))
    order = list(_LEVELS)
    return sorted(found, key=lambda one: order.index(one.code) if one.code in order else len(order))


def warnings(support: Support, settings: Settings) -> list[str]:
    """The graver risks, but for those that a check of the gate judges."""
    return [
        f"{one.reason} {one.hint} [{one.code}]"
        for one in risks_in(support, settings, {})
        if one.level != "low"
        and one.code not in ("unprotected-write", "allowed-write", "unrepeated")
    ]


def _unprotected(support: Support, settings: Settings) -> Iterator[Risk]:
    workflow = support.workflow
    for code, is_allowed in (("unprotected-write", False), ("allowed-write", True)):
        names = workflow.unprotected_writes
        if bare := [name for name in names if (name in settings.allow_unprotected) == is_allowed]:
            nodes = dict.fromkeys(node.name for node, call in workflow.writes if call.tool in bare)
            verb = "writes" if len(bare) == 1 else "write"
            reason = f"{wording.some(bare)} {verb} with neither approval nor an idempotency key"
            yield Risk(code, f"{reason}{', as the settings allow' * is_allowed}.", tuple(nodes))


def _personal(support: Support) -> Iterator[Risk]:
    workflow = support.workflow
    code = [step for run in support.runs for step in run.code.values()]
    fields: dict[str, list[str]] = {}
    for field, kind in suspects(workflow.folder, workflow.manifest.sensitive, code).items():
        fields.setdefault(kind, []).append(field)
    if found := "; ".join(f"{kind} in {wording.some(own)}" for kind, own in fields.items()):
        yield Risk("personal-data", f"Unmarked values in the folder look personal: {found}.")


def _reach(support: Support) -> Iterator[Risk]:
    workflow = support.workflow
    for line in workflow.outside:
        yield _at(support, line, "outside-code", "can reach past the tools")
    for line in workflow.unread:
        yield _at(support, line, "unread-code", "is code that freeze cannot follow")


def _queries(support: Support) -> Iterator[Risk]:
    """A guard tells of a query in any language; the reader itself knows only SQL."""
    nodes = support.workflow.nodes
    guards = [(n, one) for n in nodes for one in n.guards if "expect_inert(" in one.line.code]
    unclaimed = list(guards)
    for node in nodes:
        for line, origin in node.queries.items():
            before = [pair for pair in guards if pair[0].name in (node.name, *node.earlier)]
            own = [pair for pair in before if pair[1].origin.sources & origin.sources]
            unclaimed = [pair for pair in unclaimed if pair not in own]
            left = origin.sources.difference(*(guard.origin.sources for _, guard in own))
            reason = f"{line.place} puts {wording.sources(origin)} into the text of a query"
            yield Risk("text-in-query", f"{reason}{', with no guard' * bool(left)}.", (node.name,))
    for node, guard in unclaimed:
        reason = (
            f"{guard.line.place} lets {wording.sources(guard.origin)} into the text of a query."
        )
        yield Risk("text-in-query", reason, (node.name,))


def _at(support: Support, line: Line, code: str, fault: str) -> Risk:
    nodes = (n.name for n in support.workflow.nodes if any(one.holds(line) for one in n.code))
    return Risk(code, f"{line.place} {fault}: {line.code}", tuple(nodes), places=(line.place,))


def _compiled(support: Support, finding: manifest.Finding) -> Iterator[Risk]:
    """What the compiler found, unless the code shows that it no longer holds."""
    code, reason = finding.code, finding.reason
    if code == "chance-constant" and (found := re.match(r"(\w+) always got (\w+)=", reason)):
        nodes = [
            node
            for node in support.workflow.nodes
            for call in node.calls
            for one in call.arguments
            if (call.tool, one.name) == found.groups() and not one.origin.sources
        ]
        if any(map(support.is_edited, nodes)):
            reason += " That was before the node was edited."
        if nodes:
            yield Risk(code, reason, tuple(dict.fromkeys(n.name for n in nodes)), needs(nodes[0]))
        return
    if code == "second-opinion":
        if support.workflow.second_opinion is None:
            reason = "The second opinion was deleted, so nothing checks where the drafts differ."
            yield Risk("no-second-opinion", reason)
            return
        reason += " The graph has been edited since, so see that they agree." * support.edited
    if finding.hint.startswith(EXPLORE):
        case = finding.hint.removeprefix(EXPLORE).removesuffix(".")
        yield Risk(code, reason, needs=(case,), case=case)
        return
    if code in _OF_GUARDS and support.edited:
        reason += " The code has been edited since, so see that the guard still stands."
    wanted = {"unseen-branch": ("the case goes the way that no run went",), "one-run": ()}
    yield Risk(code, reason, needs=() if code == "held-input" else wanted.get(code))


def _thin(support: Support) -> Iterator[Risk]:
    total, workflow = len(support.runs), support.workflow
    if not total:
        yield Risk("thin-evidence", "The folder does not say which runs support which node.")
    elif total < ENOUGH_RUNS and all(one.code != "one-run" for one in workflow.manifest.findings):
        yield Risk(
            "thin-evidence", f"The whole graph rests on {wording.counted(total, 'run')}.", (), ()
        )
    alike: dict[tuple[str, ...], list[tuple[Node, ToolCall]]] = {}
    for node, call in workflow.writes:
        runs = tuple(run.id for run in support.making(node, call))
        if len(runs) < min(ENOUGH_RUNS, total) and (runs or not support.through(node)):
            alike.setdefault(runs, []).append((node, call))
    for runs, writes in sorted(alike.items(), key=lambda pair: len(pair[0])):
        tools = list(dict.fromkeys(call.tool for _, call in writes))
        share = f"Only {len(runs)}" if runs else "None"
        nodes = tuple(dict.fromkeys(node.name for node, _ in writes))
        where = "" if list(nodes) == tools else f" in {wording.some(nodes)}"
        reason = f"{share} of the {total} runs called {wording.some(tools)}{where}."
        yield Risk("thin-evidence", reason, nodes, needs(*writes[0]))


def _unvaried(support: Support) -> Iterator[Risk]:
    """A source that always gave one value has not been told apart from a constant."""
    for node, call in support.workflow.writes:
        if len(support.making(node, call)) < ENOUGH_RUNS:
            continue
        for one in call.arguments:
            values = support.values(node, call, one.name)
            if len(values) == 1 and {source.kind for source in one.origin.sources} - {"decision"}:
                reason = (
                    f"The {one.name} for {call.tool} comes from {wording.sources(one.origin)}, "
                    f"but was {wording.brief(values[0], 60)} in every run."
                )
                yield Risk("unvaried-argument", reason, (node.name,), needs(node, call))


def level_of(change: Change, workflow: Workflow) -> Level:
    return _LEVELS.get(_code_of(change, workflow), "low")


def _code_of(change: Change, workflow: Workflow) -> str:
    is_call = change.topic in ("writes", "reads") and change.tool in workflow.tools
    is_approved = is_call and "approve" in workflow.tools[change.tool].protections
    return "changed-approved-call" if is_approved else change.risk


def of_edits(support: Support) -> Iterator[Risk]:
    """All that the same lines change is one risk, with the gravest ahead."""
    workflow, order = support.workflow, list(_LEVELS)
    alike: dict[tuple[str, ...], list[Change]] = {}
    changes = [one for one in support.changes if one.risk]
    for one in sorted(changes, key=lambda it: order.index(_code_of(it, workflow))):
        alike.setdefault(tuple(dict.fromkeys(edit.place for edit in one.edits)), []).append(one)
    for places, own in alike.items():
        said = list(dict.fromkeys(one.text for one in own))
        ruled = (it for it in own if _code_of(it, workflow) == "changed-approved-call")
        said += (_who_waits(support, tool) for tool in dict.fromkeys(it.tool for it in ruled))
        names = {name for one in own for name in one.nodes}
        nodes = tuple(node.name for node in workflow.nodes if node.name in names)
        yield Risk(_code_of(own[0], workflow), " ".join(said).strip(), nodes, places=places)


def _who_waits(support: Support, tool: str) -> str:
    workflow, rule = support.workflow, support.workflow.rule_of(tool).approval
    recorded = {run.id: run.recording.calls for run in support.runs}
    then, now = waiting(workflow, tool, rule, recorded), support.waiting(tool)
    said = f"A call of {tool} waits for approval {in_words(rule) if rule else 'by a rule'}."
    return said + shift(then, now and [run.id for run in now])


def _unrepeated(support: Support) -> Iterator[Risk]:
    if lost := [one for one in support.now.values() if one.outcome != "repeats"]:
        is_known = any(one.outcome != "unknown" for one in lost)
        verb = "does not repeat" if is_known else "is not known to repeat"
        share = f"{len(lost)} of the {wording.counted(len(support.runs), 'recorded run')}"
        yield Risk("unrepeated", f"As it stands, the code {verb} {share}. {lost[0].reason}")
