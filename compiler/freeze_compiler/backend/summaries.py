"""Says what each node does, for its docstring, the README and the report."""

import re

import libcst as cst

from freeze.tools import ToolSpec
from freeze_compiler.backend.blueprint import Blueprint
from freeze_compiler.backend.cut import Step
from freeze_compiler.backend.judgements import Decision
from freeze_compiler.backend.naming import asked_for, looked_up, loop_of, row_of
from freeze_compiler.drafts.identifiers import listing, snake, spoken
from freeze_compiler.drafts.syntax import called, lone
from freeze_compiler.report import NodeSummary
from freeze_review import workflow

_OPTIONS = re.compile(r" (as|at|in|into|on|to|under|with) [\w ]+(, [\w ]+)+,? or \w")
_ONE_LINE = 76  # characters of a docstring


def summarise(plan: Blueprint, step: Step) -> NodeSummary:
    script = plan.script
    reached = dict.fromkeys(script.walk(script.reach(step.body)))
    return NodeSummary(
        name=plan.names.steps[step],
        kind="decision" if plan.names.decided_in(step) else "frozen",
        summary=_sentence(plan, step),
        reads=tuple(script.calls(step.body, "read")),
        writes=tuple(script.calls(step.body, "write")),
        guards=sum(
            isinstance(one, cst.Raise | cst.Assert)
            or (
                script.applied(one).startswith("freeze.guards.")
                and not isinstance(script.parent(one), cst.Raise)
            )
            for one in reached
        ),
    )


def as_edited(node: workflow.Node) -> NodeSummary:
    """The same, of a node that was read from its code."""
    return NodeSummary(
        name=node.name,
        kind="decision" if node.decisions else "frozen",
        summary=node.summary,
        reads=tuple(dict.fromkeys(call.tool for call in node.reads)),
        writes=tuple(dict.fromkeys(call.tool for call in node.writes)),
        guards=len(node.guards),
    )


def _sentence(plan: Blueprint, step: Step) -> str:
    """As many of its clauses as fit a line."""
    first, *others = _clauses(plan, step) or ["stop if the run is unlike the recorded ones"]
    fuller = (
        f"{', '.join([first, *others[: n - 1]])}, and {others[n - 1]}"
        for n in range(len(others), 0, -1)
    )
    text = next((one for one in fuller if len(one) <= _ONE_LINE), first)
    if plan.script.acts(*step.body) and (nouns := looked_up(plan.script, step)):
        reading = f"look up {_the(nouns)}, then {text}"
        text = reading if len(reading) <= _ONE_LINE else text
    return f"{text[0].upper()}{text[1:]}."


def _clauses(plan: Blueprint, step: Step) -> list[str]:
    script, decisions = plan.script, plan.names.decided_in(step)
    writes, clauses = script.calls(step.body, "write"), list[str]()
    if decisions:
        asking = f"ask the model {listing(map(_asked, decisions))}"
        clauses.append(_repeated(plan, decisions[0].call, asking))
    if subject := asked_for(script, step):
        clauses.append(f"ask the user for {_the([subject])}, and wait for the reply")
    elif writes:
        calls = iter(script.calls_of(writes[0], step.body))
        own = [script.tools[name] for name in writes if name in script.tools]
        filing = "write a file" if "files.write" in writes else "change files"
        clauses.append(_repeated(plan, next(calls, step.body[0]), _action(own) if own else filing))
    if clauses:  # no summary may leave one of these out
        clauses = [", then ".join(clauses)]
    else:
        nouns = looked_up(script, step)
        clauses += [f"look up {_the(nouns)}"] if nouns else []
        handed = (name for name in step.hands_on if name not in plan.graph.flags)
        worked = [snake(name) for name in handed if not _is_read(plan, name)]
        if worked and len(text := f"work out {_the(worked)}") <= _ONE_LINE:
            clauses.append(text)
    if script.may_call(step.body, "final_answer"):
        is_bare = len(step.body) == 1 or writes or decisions
        answering = "give the answer" if is_bare else "work out the answer"
        clauses.append("answer if that settles it" if step.then else answering)
    if flags := [plan.names.fields[name] for name in step.hands_on if name in plan.graph.flags]:
        clauses.append(f"see whether to {spoken(flags[0].removeprefix('should_'))}")
    if not clauses and isinstance(lone(step.body[-1]), cst.Raise):
        return ["hand the run off"]
    return clauses or ["prepare what the next steps need"] * bool(step.hands_on)


def _is_read(plan: Blueprint, name: str) -> bool:
    values = map(plan.script.assigned, plan.script.scopes.bindings((None, name)))
    return any(one and called(one) in plan.script.tools for one in values)


def _asked(decision: Decision) -> str:
    names = [spoken(snake(one.name)) for one in decision.fields if not one.only_if]
    if names == ["answer"] and isinstance(decision.question, str) and len(decision.question) < 56:
        return repr(decision.question)
    is_flag = decision.form == "lone" and decision.fields[0].kind.name == "bool"
    return f"to judge {decision.fields[0].name!r}" if is_flag else f"for {_the(names)}"


def _the(names: list[str]) -> str:
    return listing(f"the {spoken(one)}" for one in names)


def _action(tools: list[ToolSpec]) -> str:
    """A lone tool's own first words, if they are a short order; and else the tools' names."""
    if len(tools) > 1:
        return f"call {listing(tool.name for tool in tools)}"
    [tool] = tools
    if tool.asks_user:
        return "ask the user, and wait for the reply"
    unlisted = _OPTIONS.sub(".", tool.description)
    opening = re.split(r"[.:;(\n]|, | and return", unlisted)[0].strip()
    opening = re.sub(r' "[^"]*"', "", opening)
    if re.fullmatch(r"[A-Z][a-z]+(?<![^s]s)(?<!The) [\w '/-]{,70}", opening):
        return opening[0].lower() + opening[1:]
    return f"call {tool.name}"


def _repeated(plan: Blueprint, act: cst.CSTNode, doing: str) -> str:
    """What is done, with the rows that it is done for if it stands in a loop."""
    if not (loop := loop_of(plan.script, act)):
        return doing
    if isinstance(loop, cst.While):
        return f"{doing}, as often as needed"
    row = row if len(row := spoken(row_of(loop))) > 2 else "row"
    if any(plan.script.find(cst.Break, [loop])):
        return f"try each {row} in turn: {doing}"
    tested = any(
        isinstance(one, cst.If) and loop in plan.script.around(one)
        for one in plan.script.around(act)
    )
    each = f"each {row}{' that qualifies' * tested}"
    merged, found = re.subn(rf"\b(an?|the|one) {re.escape(row)}\b(?!')", each, doing, count=1)
    return merged if found and "model" not in doing else f"for {each}, {doing}"
