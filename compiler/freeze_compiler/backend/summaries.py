"""Says what each node does, for its docstring, the README and the report."""

import re
from itertools import combinations

import libcst as cst

from freeze.tools import ASK_USER, ToolSpec
from freeze_compiler.backend.blueprint import Blueprint
from freeze_compiler.backend.cut import Step
from freeze_compiler.backend.judgements import Decision
from freeze_compiler.backend.naming import asked_for, looked_up, loop_of, row_of
from freeze_compiler.backend.script import Script
from freeze_compiler.drafts.identifiers import listing, snake, spoken
from freeze_compiler.drafts.syntax import called, code, lone, value_of
from freeze_compiler.report import NodeSummary
from freeze_review import workflow

_OPTIONS = re.compile(r" (as|at|in|into|on|to|under|with) [\w ]+(, [\w ]+)+,? or \w")
_STATE = re.compile(r"missing|remaining|outstanding|available|(over)?due|left|[a-z]+[^e]ed")
_ORDER = re.compile(r"(Choose|Classify|Draft|Extract|Find|Give|List|Name|Pick|Read|Write) ")
_LONGEST_QUESTION = 56
_ONE_LINE = 76  # characters of a docstring


def summarise(plan: Blueprint, step: Step) -> NodeSummary:
    script = plan.script
    reached = dict.fromkeys(script.walk(script.reach(step.body)))
    writes = script.calls(step.body, "write")
    return NodeSummary(
        name=plan.names.steps[step],
        kind="decision" if plan.names.decided_in(step) else "frozen",
        summary=_sentence(plan, step),
        reads=tuple(script.calls(step.body, "read")),
        writes=tuple(one for one in writes if one != ASK_USER),
        asks_user=ASK_USER in writes,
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
    writes = dict.fromkeys(call.tool for call in node.writes)
    return NodeSummary(
        name=node.name,
        kind="decision" if node.decisions else "frozen",
        summary=node.summary,
        reads=tuple(dict.fromkeys(call.tool for call in node.reads)),
        writes=tuple(one for one in writes if one != ASK_USER),
        asks_user=ASK_USER in writes,
        guards=len(node.guards),
    )


def _sentence(plan: Blueprint, step: Step) -> str:
    """As many of its clauses as fit a line, not counting a question."""
    first, *others = _clauses(plan, step) or ["stop if the run is unlike the recorded ones"]
    last = "then" if plan.script.acts(*step.body) else "and"
    fuller = (
        f"{', '.join([first, *others[: n - 1]])}, {last} {others[n - 1]}"
        for n in range(len(others), 0, -1)
    )
    room = _ONE_LINE + _LONGEST_QUESTION * bool(plan.names.decided_in(step))
    text = next((one for one in fuller if len(one) <= room), first)
    if plan.script.acts(*step.body) and (nouns := looked_up(plan.script, step)):
        reading = f"look up {_the(nouns)}, then {text}"
        text = reading if len(reading) <= _ONE_LINE else text
    return text[0].upper() + text[1:] + "." * (not text.endswith("?'"))


def _clauses(plan: Blueprint, step: Step) -> list[str]:
    script, decisions = plan.script, plan.names.decided_in(step)
    writes, clauses = script.calls(step.body, "write"), list[str]()
    if decisions:
        asking = f"ask the model {listing(_asked(plan, one) for one in decisions)}"
        clauses.append(_repeated(plan, decisions[0].call, asking))
    if subject := asked_for(script, step):
        clauses.append(f"ask the user for their {spoken(subject)}, and wait for the reply")
    elif writes:
        own = [script.tools[name] for name in writes if name in script.tools]
        filing = "write a file" if "files.write" in writes else "change files"
        calls = [call for tool in own for call in script.calls_of(tool.name, step.body)]
        action = _action(script, own, calls) if own else filing
        clauses.append(_repeated(plan, next(iter(calls), step.body[0]), action))
    if clauses:  # no summary may leave one of these out
        clauses = [", then ".join(clauses)]
    else:
        nouns = looked_up(script, step)
        clauses += [f"look up {_the(nouns)}"] if nouns else []
        handed = (name for name in step.hands_on if name not in plan.graph.flags)
        worked = [snake(name) for name in handed if not _is_read(plan, name)]
        if worked and len(text := f"work out {listing(map(_value, worked))}") <= _ONE_LINE:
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


def _asked(plan: Blueprint, decision: Decision) -> str:
    """In its author's words, if those are few."""
    question, (first, *_) = decision.question, decision.fields
    if isinstance(question, str) and len(question) < _LONGEST_QUESTION:
        if question.endswith("?"):
            return f"'{question}'"
        if _ORDER.match(question):
            return f"to {question[0].lower()}{question[1:].removesuffix('.')}"
    verb = plan.names.decisions[decision].partition("_")[0]
    names = [snake(one.name) for one in decision.fields if not one.only_if]
    if verb == "judge":
        return "to judge the case" if names == ["answer"] else f"to judge {first.name!r}"
    return f"to {verb} {_the(names)}"


def _value(name: str) -> str:
    """A variable's name need be no noun: "whether it is late", "what is missing"."""
    if name.startswith(("is_", "has_", "can_")):
        return f"whether it {spoken(name)}"
    return f"what is {name}" if _STATE.fullmatch(name) else _the([name])


def _the(names: list[str]) -> str:
    return listing(f"the {spoken(one)}" for one in names)


def _action(script: Script, tools: list[ToolSpec], calls: list[cst.Call]) -> str:
    """A lone tool's own first words, if they are a short order; and else the tools' names."""
    if len(tools) > 1:
        either = calls[1:] and all(_exclude(script, *pair) for pair in combinations(calls, 2))
        return f"call {listing((tool.name for tool in tools), 'or' if either else 'and')}"
    [tool] = tools
    if tool.asks_user:
        return "ask the user, and wait for the reply"
    unlisted = _OPTIONS.sub(".", tool.description)
    opening = re.split(r"[.:;(\n]|, | and return", unlisted)[0].strip()
    opening = re.sub(r' "[^"]*"', "", opening)
    if re.fullmatch(r"[A-Z][a-z]+(?<![^s]s)(?<!The) [\w '/-]{,70}", opening):
        return opening[0].lower() + opening[1:] + _told_apart(script, calls)
    return f"call {tool.name}{_told_apart(script, calls)}"


def _exclude(script: Script, one: cst.Call, other: cst.Call) -> bool:
    """Whether two calls stand in different ways of an `if`."""
    fork = next((it for it in script.around(one) if it in script.around(other)), None)
    return isinstance(fork, cst.If) and {one, other}.isdisjoint(script.walk([fork.test]))


def _told_apart(script: Script, calls: list[cst.Call]) -> str:
    """The label that a node's one call gives its tool, if other nodes give it another."""
    others = [it for one in calls for it in script.calls_of(called(one)) if it not in calls]
    shared = {code(it.value) for one in others for it in one.args}
    for value in (it.value for it in calls[0].args) if others and not calls[1:] else ():
        label, fed = value_of(value), script.parameter_given(value)
        if fed and isinstance(label, str) and len(label) < 20 and code(value) not in shared:
            return f" with the {spoken(fed[1])} {label!r}"
    return ""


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
