"""How one graph behaves otherwise than another."""

import difflib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

from freeze_compiler.review import wording
from freeze_compiler.review.workflow import (
    Act,
    Argument,
    Condition,
    Decision,
    Line,
    Node,
    Origin,
    Tool,
    ToolCall,
    Workflow,
)

Topic = Literal[
    "task", "tools", "writes", "reads", "guards", "decisions", "answer", "steps", "types", "code"
]
Kind = Literal["added", "removed", "changed"]
T = TypeVar("T")
_Placed = tuple[Node, T]


@dataclass(frozen=True)
class Change:
    """`before` and `after` are the lines that only the old side has, and only the new."""

    topic: Topic
    kind: Kind
    text: str
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()


def diff(old: Workflow, new: Workflow) -> list[Change]:
    """Empty only if the code is the same but for layout, comments and docstrings."""
    changes = [
        *_task(old, new),
        *_tools(old, new),
        *_calls("writes", old, new, lambda node: node.writes),
        *_order(old, new),
        *_calls("reads", old, new, lambda node: node.reads),
        *_guards(old, new),
        *_decisions(old, new),
        *_answer(old, new),
        *_steps(old, new),
        *_types(old, new),
    ]
    return [*_without_repeats(changes), *_other_code(old, new, changes)]


def _task(old: Workflow, new: Workflow) -> Iterator[Change]:
    if (before := old.manifest.task) != (after := new.manifest.task):
        yield Change("task", "changed", "The task is worded otherwise.", (before,), (after,))
    homes = ([side.manifest.task_reference or "nowhere"] for side in (old, new))
    if any(lines := _unshared(*homes)):
        yield Change("task", "changed", "The task and its tools come from another place.", *lines)
    if any(lines := _unshared(old.manifest.sensitive, new.manifest.sensitive)):
        yield Change("task", "changed", "Other fields are marked sensitive.", *lines)
    was, now = ({one.id for one in side.manifest.traces} for side in (old, new))
    if was != now:
        counts = ((len(now - was), "new"), (len(was - now), "gone"))
        how = ", ".join(f"{count} {word}" for count, word in counts if count)
        yield Change("task", "changed", f"It rests on {wording.counted(len(now), 'run')}: {how}.")


def _tools(old: Workflow, new: Workflow) -> Iterator[Change]:
    for name, was, now in _by_name(old.tools, new.tools):
        if was and now:
            yield from _tool(was, now)
        elif now:
            guarded = f" that {wording.protections(now.protections)}" * (now.effect == "write")
            yield Change("tools", "added", f"It may now call {name}, a {now.effect}{guarded}.")
        else:
            yield Change("tools", "removed", f"It may no longer call {name}.")


def _tool(was: Tool, now: Tool) -> Iterator[Change]:
    name = now.name
    if was.effect != now.effect:
        yield Change("tools", "changed", f"{name} was a {was.effect} and is a {now.effect}.")
    if set(was.protections) != set(now.protections):
        before, after = (wording.protections(one.protections) for one in (was, now))
        yield Change("tools", "changed", f"{name} is protected otherwise.", (before,), (after,))
    if was.signature != now.signature:
        signatures = (name + was.signature,), (name + now.signature,)
        yield Change("tools", "changed", f"{name} has another signature.", *signatures)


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
    for was, now in _paired(_placed(old, of), _placed(new, of), likenesses):
        if was and now:
            yield from _arguments(topic, now[1].tool, was[1].arguments, now[1].arguments)
            yield from _timings(topic, f"{now[1].tool} is called", was, now)
        elif now:
            node, call = now
            text = f"It now calls {call.tool}, {wording.when(node, call.conditions)}."
            given = (f"{a.name}={a.code}  # {wording.sources(a.origin)}" for a in call.arguments)
            yield Change(topic, "added", text, after=tuple(given))
        elif was:
            text = f"The call of {was[1].tool} in {was[0].name} is gone."
            yield Change(topic, "removed", text, before=(was[1].line.code,))


def _arguments(
    topic: Topic, subject: str, old: Iterable[Argument], new: Iterable[Argument]
) -> Iterator[Change]:
    for name, was, now in _by_name(*({one.name: one for one in side} for side in (old, new))):
        if was and now and was.origin.mark != now.origin.mark:
            lines = ([f"{name}={one.code}", *_code(one.origin)] for one in (was, now))
            yield _recomputed(topic, f"The {name} for {subject}", was.origin, now.origin, *lines)
        elif now and not was:
            text = f"{subject} now gets {name}, from {wording.sources(now.origin)}."
            yield Change(topic, "added", text)
        elif not now:
            yield Change(topic, "removed", f"{subject} no longer gets {name}.")


def _recomputed(
    topic: Topic, subject: str, was: Origin, now: Origin, before: list[str], after: list[str]
) -> Change:
    if was.sources != now.sources:
        how = f"comes from {wording.sources(now)}; it came from {wording.sources(was)}"
    else:
        how = "is worked out in another way" if now.sources else "is another constant"
    return Change(topic, "changed", f"{subject} {how}.", *_unshared(before, after))


def _timings(
    topic: Topic,
    subject: str,
    was: _Placed[Act],
    now: _Placed[Act],
) -> Iterator[Change]:
    if _timing(*was) != _timing(*now):
        before, after = (wording.when(node, one.conditions) for node, one in (was, now))
        how = (
            f"{after}; it was {before}"
            if before != after
            else f"{after}, as before, but that is worked out in another way"
        )
        lines = (_code(*(test.origin for test in _conditions(*one))) for one in (was, now))
        yield Change(topic, "changed", f"{subject} {how}.", *_unshared(*lines))


def _order(old: Workflow, new: Workflow) -> Iterator[Change]:
    was, now = (list(dict.fromkeys(call.tool for _, call in side.writes)) for side in (old, new))
    before, after = [one for one in was if one in now], [one for one in now if one in was]
    if before != after:
        orders = (", ".join(before),), (", ".join(after),)
        yield Change("writes", "changed", "The writes stand in another order.", *orders)


def _guards(old: Workflow, new: Workflow) -> Iterator[Change]:
    likenesses = (
        lambda one: (one[1].origin.mark, _timing(*one)),
        lambda one: one[1].origin.mark,
        lambda one: one[1].line.code,
        lambda one: one[1].expects,
    )
    sides = (_placed(side, lambda node: node.guards) for side in (old, new))
    for was, now in _paired(next(sides), next(sides), likenesses):
        if was and now:
            subject = f"The guard that expects {now[1].expects}"
            if was[1].origin.mark != now[1].origin.mark:
                lines = ([one.line.code, *_code(one.origin)] for _, one in (was, now))
                yield Change("guards", "changed", f"{subject} tests otherwise.", *_unshared(*lines))
            elif _marks(was[1].conditions) != _marks(now[1].conditions):
                yield from _timings("guards", f"{subject} applies", was, now)
            passed = set(new.writes_before(*now)) - set(old.writes_before(*was))
            if late := sorted(passed & {call.tool for _, call in old.writes}):
                yield Change(
                    "guards", "changed", f"{subject} now comes after {wording.listed(late)}."
                )
        elif now:
            text = f"{now[0].name} now expects {now[1].expects}."
            yield Change("guards", "added", text, after=(now[1].line.code,))
        elif was:
            text = f"{was[0].name} no longer expects {was[1].expects}."
            yield Change("guards", "removed", text, before=(was[1].line.code,))


def _decisions(old: Workflow, new: Workflow) -> Iterator[Change]:
    likenesses = (lambda one: one[1].name, lambda one: one[1].question)
    sides = (_placed(side, lambda node: node.decisions) for side in (old, new))
    for was, now in _paired(next(sides), next(sides), likenesses):
        if was and now:
            yield from _decision(was[1], now[1])
            yield from _timings("decisions", f"{now[1].name} is asked", was, now)
        elif now:
            text = f"A model is now asked {now[1].name}, {wording.when(now[0], now[1].conditions)}."
            yield Change("decisions", "added", text, after=tuple(_form(now[1])))
        elif was:
            yield Change("decisions", "removed", f"A model is no longer asked {was[1].name}.")


def _decision(was: Decision, now: Decision) -> Iterator[Change]:
    if _form(was) != _form(now):
        text = f"{now.name} asks something else."
        yield Change("decisions", "changed", text, *_unshared(_form(was), _form(now)))
    yield from _arguments("decisions", now.name, was.evidence, now.evidence)
    if was.choices.mark != now.choices.mark:
        lines = _code(was.choices), _code(now.choices)
        yield _recomputed(
            "decisions", f"The choice for {now.name}", was.choices, now.choices, *lines
        )
    if was.examples != now.examples:
        gone, added = map(len, _unshared(was.examples, now.examples))
        text = f"{now.name} shows {wording.counted(len(now.examples), 'example')}"
        yield Change("decisions", "changed", f"{text}: {added} new, {gone} gone.")


def _form(decision: Decision) -> list[str]:
    return [decision.question, *(f"{name}: {kind}" for name, kind in decision.fields.items())]


def _answer(old: Workflow, new: Workflow) -> Iterator[Change]:
    was, now = ([n.sets["output"] for n in side.nodes if "output" in n.sets] for side in (old, new))
    if {one.mark for one in was} != {one.mark for one in now}:
        whole = (Origin(0, frozenset().union(*(o.sources for o in side))) for side in (was, now))
        yield _recomputed(
            "answer", "The answer", next(whole), next(whole), _code(*was), _code(*now)
        )


def _steps(old: Workflow, new: Workflow) -> Iterator[Change]:
    likenesses = (
        lambda node: node.name,
        lambda node: node.code[0].essence.partition("(")[2] if node.code else node.name,
    )
    renamed = {}
    for was, now in _paired(old.nodes, new.nodes, likenesses):
        if was and now and was.name != now.name:
            renamed[was.name] = now.name
            yield Change("steps", "changed", f"{was.name} is now called {now.name}.")
        elif now and not was:
            yield Change("steps", "added", f"{now.name} is new. {now.summary}".strip())
        elif was and not now:
            yield Change("steps", "removed", f"{was.name} is gone.")
    before, after = _unshared(_routes(old, renamed), _routes(new, {}))
    if before or after:
        yield Change("steps", "changed", "The routes differ.", before, after)


def _routes(workflow: Workflow, renamed: Mapping[str, str]) -> list[str]:
    return [
        " -> ".join(wording.step(renamed.get(end, end)) for end in (edge.source, edge.target))
        + f"  if {edge.label}" * bool(edge.conditions)
        for edge in workflow.edges
    ]


def _types(old: Workflow, new: Workflow) -> Iterator[Change]:
    for name, was, now in _by_name(old.types, new.types):
        fields = ([f"{key}: {kind}" for key, kind in (one or {}).items()] for one in (was, now))
        before, after = _unshared(*fields)
        if (before or after) and name != "Update":  # which repeats State
            kind: Kind = "changed" if was and now else "added" if now else "removed"
            yield Change("types", kind, f"{name} is {kind}.", before, after)


def _other_code(old: Workflow, new: Workflow, told: list[Change]) -> Iterator[Change]:
    """Code that differs, unless a line of it was shown: a catch for what the reading misses."""
    for line in new.outside:
        if line.code not in {one.code for one in old.outside}:
            text = f"{line.place} can reach past the tools."
            yield Change("code", "added", text, after=(line.code,))
    told = [change for change in told if change.topic != "task"]
    covered = {*_covered(old, new), *_covered(new, old)} if told else set()
    for key, was, now in _by_name(old.definitions, new.definitions):
        if key in covered or (was and now and was.essence == now.essence):
            continue
        if not (was and now):
            kind: Kind = "added" if now else "removed"
            yield Change("code", kind, f"{key} is {kind}.")
            continue
        before, after = _edited(was.essence.split("\n"), now.essence.split("\n"))
        if told:
            before = _untold(before, [line for change in told for line in change.before])
            after = _untold(after, [line for change in told for line in change.after])
        if before or after:
            yield Change("code", "changed", f"{key} is changed.", before, after)


def _covered(side: Workflow, other: Workflow) -> Iterator[str]:
    """The definitions of which the other topics tell all."""
    used = {one.key for node in side.nodes for one in node.code}
    for key, one in side.definitions.items():
        is_part = key in used or one.name in side.types
        is_wiring = key == "graph.(top level)" and not (side.unread or other.unread)
        if is_wiring or key.endswith("_EXAMPLES") or (is_part and key not in other.definitions):
            yield key


def _untold(lines: Iterable[str], shown: list[str]) -> tuple[str, ...]:
    heads = ("def ", "return {", 'return "')  # signatures, updates and routes have their topics
    rest = (line for line in lines if line.strip() and not line.lstrip().startswith(heads))
    return tuple(line for line in rest if not any(one in line for one in shown))


def _without_repeats(changes: list[Change]) -> Iterator[Change]:
    """One edit may reach many things. Its lines are shown at the first."""
    seen = set()
    for change in changes:
        lines = change.before, change.after
        yield replace(change, before=(), after=()) if lines in seen else change
        seen.add(lines)


def _placed(workflow: Workflow, of: Callable[[Node], Iterable[T]]) -> list[_Placed[T]]:
    return [(node, one) for node in workflow.nodes for one in of(node)]


def _paired(
    old: Sequence[T], new: Sequence[T], likenesses: Iterable[Callable[[T], object]]
) -> Iterator[tuple[T | None, T | None]]:
    """Each old thing with its new self, found by the first likeness that holds between them."""
    left, partners = dict(enumerate(old)), {}
    for likeness in likenesses:
        looks = {index: likeness(one) for index, one in left.items()}
        for position, one in enumerate(new):
            if position not in partners:
                look = likeness(one)
                if (index := next((i for i in left if looks[i] == look), None)) is not None:
                    partners[position] = left.pop(index)
    yield from ((one, None) for one in left.values())
    yield from ((partners.get(position), one) for position, one in enumerate(new))


def _by_name(
    old: Mapping[str, T], new: Mapping[str, T]
) -> Iterator[tuple[str, T | None, T | None]]:
    return ((name, old.get(name), new.get(name)) for name in {**old, **new})


def _conditions(node: Node, one: Act) -> tuple[Condition, ...]:
    return (*(() if node.always else node.when), *one.conditions)


def _timing(node: Node, one: Act) -> object:
    return _marks(_conditions(node, one)), bool(node.always or node.when)


def _marks(conditions: Iterable[Condition]) -> set[int]:
    return {one.origin.mark for one in conditions}


def _code(*origins: Origin) -> list[str]:
    lines: set[Line] = set().union(*(one.lines for one in origins))
    return [line.code for line in sorted(lines)]


def _unshared(*sides: Sequence[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    before, after = map(dict.fromkeys, sides)
    return tuple(x for x in before if x not in after), tuple(x for x in after if x not in before)


def _edited(*sides: list[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Like `_unshared`, but a line that moved counts too."""
    before, after = sides
    steps = difflib.SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    edits = [step for step in steps if step[0] != "equal"]
    return (
        tuple(line for _, start, end, _, _ in edits for line in before[start:end]),
        tuple(line for _, _, _, start, end in edits for line in after[start:end]),
    )
