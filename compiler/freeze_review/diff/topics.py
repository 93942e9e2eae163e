"""The differences in what two graphs' code does, a function for each topic."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import TypeVar

from freeze_review import wording
from freeze_review.diff.change import Change, Kind, Lines, Topic
from freeze_review.diff.pairing import by_name, paired, unshared
from freeze_review.workflow import (
    Act,
    Argument,
    Condition,
    Decision,
    Line,
    Node,
    Origin,
    ToolCall,
    Workflow,
)

T = TypeVar("T")
_Placed = tuple[Node, T]
_RISKS: dict[Topic, str] = {
    "tools": "changed-tool",
    "writes": "changed-write",
    "guards": "changed-guard",
    "decisions": "changed-decision",
    "answer": "changed-answer",
    "steps": "changed-route",
}


def by_topic(old: Workflow, new: Workflow) -> list[Change]:
    return [
        *_tools(old, new),
        *_calls("writes", old, new, lambda node: node.writes),
        *_order(old, new),
        *_calls("reads", old, new, lambda node: node.reads),
        *_guards(old, new),
        *_decisions(old, new),
        *_answer(old, new),
        *_steps(old, new),
        *_types(old, new),
        *_reach(old, new),
    ]


def _change(
    topic: Topic, kind: Kind, text: str, was: Iterable[Line] = (), now: Iterable[Line] = ()
) -> Change:
    about = frozenset(was), frozenset(now)
    return Change(topic, kind, text, about=about, risk=_RISKS.get(topic, "edited-code"))


def _of(
    changes: Iterable[Change], was: _Placed[Act] | None, now: _Placed[Act] | None
) -> list[Change]:
    """Each as a change of this call, guard or decision."""
    node, act = next(filter(None, (now, was)))
    found = []
    for one in changes:
        sides = zip(one.about or (), (was, now), strict=True)
        before, after = (lines | {it[1].line} if it else lines for lines, it in sides)
        tool = getattr(act, "tool", "")
        found.append(replace(one, about=(before, after), nodes=(node.name,), tool=tool))
    return found


def _tools(old: Workflow, new: Workflow) -> Iterator[Change]:
    lines = _defining(old, "tools.Tools"), _defining(new, "tools.Tools")
    for name, was, now in by_name(old.tools, new.tools):
        if was and now and was.signature != now.signature:
            yield _change("tools", "changed", f"{name} has another signature.", *lines)
        elif now and not was:
            guarded = f" that {wording.protections(now.protections)}" * (now.effect == "write")
            yield _change(
                "tools", "added", f"It may now call {name}, a {now.effect}{guarded}.", *lines
            )
        elif not now:
            yield _change("tools", "removed", f"It may no longer call {name}.", *lines)


def _calls(
    topic: Topic, old: Workflow, new: Workflow, of: Callable[[Node], Iterable[ToolCall]]
) -> Iterator[Change]:
    def marks(one: _Placed[ToolCall]) -> object:
        return one[1].tool, {a.name: a.origin.mark for a in one[1].arguments}

    likenesses = (
        lambda one: (marks(one), _timing(*one)),
        marks,
        lambda one: (one[0].name, one[1].tool),
        lambda one: one[1].tool,
    )
    sides = _placed(old, of), _placed(new, of)
    for was, now in paired(*sides, likenesses):
        found: list[Change] = []
        if was and now:
            found += _arguments(topic, now[1].tool, was[1].arguments, now[1].arguments)
            found += _timings(topic, f"{now[1].tool} is called", was, now)
        elif now:
            node, call = now
            again = " once more" * any(one.tool == call.tool for _, one in sides[0])
            text = f"It now calls {call.tool}{again}, {wording.when(node, call.conditions)}."
            found.append(_change(topic, "added", text, (), _lines(*_origins(call.arguments))))
        elif was:
            text = f"The call of {was[1].tool} in {was[0].name} is gone."
            found.append(_change(topic, "removed", text))
        yield from _of(found, was, now)


def _arguments(
    topic: Topic, subject: str, old: Iterable[Argument], new: Iterable[Argument]
) -> Iterator[Change]:
    for name, was, now in by_name(*({one.name: one for one in side} for side in (old, new))):
        if was and now and was.origin.mark != now.origin.mark:
            yield _recomputed(topic, f"The {name} for {subject}", was.origin, now.origin)
        elif now and not was:
            text = f"{subject} now gets {name}, from {wording.sources(now.origin)}."
            yield _change(topic, "added", text, (), now.origin.lines)
        elif was and not now:
            yield _change(topic, "removed", f"{subject} no longer gets {name}.", was.origin.lines)


def _recomputed(topic: Topic, subject: str, was: Origin, now: Origin) -> Change:
    if was.sources != now.sources:
        how = f"comes from {wording.sources(now)}; it came from {wording.sources(was)}"
    else:
        how = "is worked out in another way" if now.sources else "is another constant"
    return _change(topic, "changed", f"{subject} {how}.", was.lines, now.lines)


def _timings(topic: Topic, subject: str, was: _Placed[Act], now: _Placed[Act]) -> Iterator[Change]:
    if _timing(*was) != _timing(*now):
        before, after = (wording.when(node, one.conditions) for node, one in (was, now))
        how = (
            f"{after}; it was {before}"
            if before != after
            else f"{after}, as before, but that is worked out in another way"
        )
        lines = (_lines(*_origins(_conditions(*one))) for one in (was, now))
        yield _change(topic, "changed", f"{subject} {how}.", *lines)


def _order(old: Workflow, new: Workflow) -> Iterator[Change]:
    was, now = (list(dict.fromkeys(call.tool for _, call in side.writes)) for side in (old, new))
    before, after = [one for one in was if one in now], [one for one in now if one in was]
    if before != after:
        text = f"The writes stand in another order: {', '.join(after)}."
        lines = ([call.line for _, call in side.writes] for side in (old, new))
        yield _change("writes", "changed", text, *lines)


def _guards(old: Workflow, new: Workflow) -> Iterator[Change]:
    likenesses = (
        lambda one: (one[1].origin.mark, _timing(*one)),
        lambda one: (one[1].origin.mark, one[1].expects),
        lambda one: one[1].line.code,
        lambda one: one[1].expects,
        lambda one: one[1].origin.mark,
        lambda one: (one[0].name, one[1].line.code.partition("(")[0]),
    )
    sides = (_placed(side, lambda node: node.guards) for side in (old, new))
    for was, now in paired(next(sides), next(sides), likenesses):
        found: list[Change] = []
        if was and now:
            subject = f"The guard that expects {now[1].expects}"
            if was[1].origin.mark != now[1].origin.mark:
                then = f"; it expected {was[1].expects}" * (was[1].expects != now[1].expects)
                lines = was[1].origin.lines, now[1].origin.lines
                found.append(
                    _change("guards", "changed", f"{subject} tests otherwise{then}.", *lines)
                )
            elif _marks(was[1].conditions) != _marks(now[1].conditions):
                found += _timings("guards", f"{subject} applies", was, now)
            passed = set(new.writes_before(*now)) - set(old.writes_before(*was))
            if late := sorted(passed & {call.tool for _, call in old.writes}):
                text = f"{subject} now comes after {wording.listed(late)}."
                found.append(_change("guards", "changed", text))
        elif now:
            text = f"{now[0].name} now expects {now[1].expects}."
            found.append(_change("guards", "added", text, (), _lines(*_origins(now[1].conditions))))
        elif was:
            text = f"{was[0].name} no longer expects {was[1].expects}."
            found.append(_change("guards", "removed", text, _lines(*_origins(was[1].conditions))))
        yield from _of(found, was, now)


def _decisions(old: Workflow, new: Workflow) -> Iterator[Change]:
    likenesses = (lambda one: one[1].name, lambda one: one[1].question)
    sides = (_placed(side, lambda node: node.decisions) for side in (old, new))
    for was, now in paired(next(sides), next(sides), likenesses):
        found: list[Change] = []
        if was and now:
            found += _decision(old, was[1], new, now[1])
            found += _timings("decisions", f"{now[1].name} is asked", was, now)
        elif now:
            text = f"A model is now asked {now[1].name}, {wording.when(now[0], now[1].conditions)}."
            found.append(_change("decisions", "added", text))
        elif was:
            found.append(
                _change("decisions", "removed", f"A model is no longer asked {was[1].name}.")
            )
        yield from _of(found, was, now)


def _decision(old: Workflow, was: Decision, new: Workflow, now: Decision) -> Iterator[Change]:
    if (was.question, was.fields) != (now.question, now.fields):
        lines = _defining(old, f"decisions.{was.answer}"), _defining(new, f"decisions.{now.answer}")
        yield _change("decisions", "changed", f"{now.name} asks something else.", *lines)
    yield from _arguments("decisions", now.name, was.evidence, now.evidence)
    if was.choices.mark != now.choices.mark:
        yield _recomputed("decisions", f"The choice for {now.name}", was.choices, now.choices)
    if was.examples != now.examples:
        gone, added = map(len, unshared(was.examples, now.examples))
        text = f"{now.name} shows the model {wording.counted(len(now.examples), 'example')}"
        lists = (
            _defining(side, *(key for key in side.definitions if key.endswith("EXAMPLES")))
            for side in (old, new)
        )
        yield _change("decisions", "changed", f"{text}: {added} new, {gone} gone.", *lists)


def _answer(old: Workflow, new: Workflow) -> Iterator[Change]:
    was, now = ([n.sets["output"] for n in side.nodes if "output" in n.sets] for side in (old, new))
    if {one.mark for one in was} != {one.mark for one in now}:
        whole = (
            Origin(0, frozenset().union(*(it.sources for it in side)), _lines(*side))
            for side in (was, now)
        )
        nodes = tuple(node.name for node in new.nodes if "output" in node.sets)
        yield replace(_recomputed("answer", "The answer", *whole), nodes=nodes)


def _steps(old: Workflow, new: Workflow) -> Iterator[Change]:
    likenesses = (
        lambda node: node.name,
        lambda node: node.code[0].essence.partition("(")[2] if node.code else node.name,
        lambda node: ([it.tool for it in node.calls], [it.mark for it in node.sets.values()]),
    )
    renamed = {}
    wiring = [[Line("graph.py", 1, "", len(side.texts["graph.py"]))] for side in (old, new)]
    for was, now in paired(old.nodes, new.nodes, likenesses):
        if was and now and was.name != now.name:
            renamed[was.name] = now.name
            text = f"{was.name} is now called {now.name}."
            yield Change("steps", "changed", text, renames=(was.name, now.name))
        elif now and not was:
            own = _defining(new, *(one.key for one in now.code[:1]))
            yield _change("steps", "added", f"{now.name} is new. {now.summary}".strip(), (), own)
        elif was and not now:
            own = _defining(old, *(one.key for one in was.code[:1]))
            yield _change("steps", "removed", f"{was.name} is gone.", own)
    before, after = _routes(old, renamed), _routes(new, {})
    gone = [text for key, text in before.items() if key not in after]
    come = [text for key, text in after.items() if key not in before]
    if gone or come:
        said = [f"It now goes {'; '.join(come)}."] * bool(come)
        said += [f"It no longer goes {'; '.join(gone)}."] * bool(gone)
        if gone == come:
            said = [f"Whether it goes {'; '.join(come)} is worked out in another way."]
        tests = (
            _lines(*(it.origin for e in side.edges for it in e.conditions)) for side in (old, new)
        )
        lines = ([*own, *more] for own, more in zip(wiring, tests, strict=True))
        yield _change("steps", "changed", " ".join(said), *lines)


def _routes(workflow: Workflow, renamed: Mapping[str, str]) -> dict[object, str]:
    found: dict[object, str] = {}
    for edge in workflow.edges:
        source, target = (wording.step(renamed.get(end, end)) for end in (edge.source, edge.target))
        text = f"from {source} to {target}" + f" if {edge.label}" * bool(edge.conditions)
        found[source, target, frozenset(_marks(edge.conditions))] = text
    return found


def _types(old: Workflow, new: Workflow) -> Iterator[Change]:
    """The runtime holds inputs and results to their types, so those are guards."""
    for name, was, now in by_name(old.types, new.types):
        if was != now:
            kind: Kind = "changed" if was and now else "added" if now else "removed"
            lines = (_defining(side, f"state.{name}", f"tools.{name}") for side in (old, new))
            change = _change("types", kind, f"{name} is {kind}.", *lines)
            is_checked = kind == "changed" and name not in ("State", "Update")
            yield replace(change, risk="changed-guard") if is_checked else change


def _reach(old: Workflow, new: Workflow) -> Iterator[Change]:
    for line in new.outside:
        if line.code not in {one.code for one in old.outside}:
            yield _change("code", "added", f"{line.place} can reach past the tools.", (), [line])


def _placed(workflow: Workflow, of: Callable[[Node], Iterable[T]]) -> list[_Placed[T]]:
    return [(node, one) for node in workflow.nodes for one in of(node)]


def _conditions(node: Node, one: Act) -> tuple[Condition, ...]:
    return (*(() if node.always else node.when), *one.conditions)


def _timing(node: Node, one: Act) -> object:
    return _marks(_conditions(node, one)), bool(node.always or node.when)


def _marks(conditions: Iterable[Condition]) -> list[int]:
    return sorted(one.origin.mark for one in conditions)


def _origins(parts: Iterable[Argument | Condition]) -> list[Origin]:
    return [one.origin for one in parts]


def _lines(*origins: Origin) -> Lines:
    return frozenset().union(*(one.lines for one in origins))


def _defining(workflow: Workflow, *keys: str) -> list[Line]:
    return [workflow.definitions[key].line for key in keys if key in workflow.definitions]
