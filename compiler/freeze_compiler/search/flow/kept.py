"""An agent's own writing loop, kept whole where it remembers, searches or recovers as it goes."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from typing import Any

from freeze.guards import GuardTripped
from freeze_compiler.ir import statements as s
from freeze_compiler.ir import terms as t
from freeze_compiler.ir.building import rewrite
from freeze_compiler.ir.interpreter import Interpreter, Unknown
from freeze_compiler.ir.library import GLOBALS, apply
from freeze_compiler.ir.node import Node
from freeze_compiler.prune import changed, prune
from freeze_compiler.replay import Mismatch, Replayer
from freeze_compiler.search.code.harvest import writes
from freeze_compiler.search.flow.listed import list_decision
from freeze_compiler.search.flow.segment import Segment
from freeze_compiler.search.scope import Point, Scope


def kept_loops(scope: Scope, *, paging: bool) -> Iterator[Segment]:
    """The loop that explains most writes. `while` loops, which mostly just page, are a last resort."""
    found: list[Segment] = []
    for block in dict.fromkeys(scope.bank.code.loops) if not scope.depth else ():
        used = not changed(block.body).isdisjoint(scope.points[0].variables)
        if paging == isinstance(block.body[-1], s.While) and not used:
            for filled in scope.fill(block):
                assert isinstance(filled, s.Block)
                body = _runnable(filled.body)
                found += filter(None, [_fitted(scope, _whole_words(body)) or _fitted(scope, body)])
    if found:
        yield min(
            found,
            key=lambda one: (sum(len(point.due) for point in one.scope.points), -_remarks(one)),
        )


def _remarks(segment: Segment) -> int:
    return sum(isinstance(one, s.Comment) and bool(one.text) for one in s.walk(segment.body))


def _runnable(body: s.Body) -> s.Body:
    """Without what the IR cannot say and only fed a `print`, and with reads made where they stand."""
    opaque = [
        one
        for one in s.walk(body)
        if not isinstance(one, s.If | s.For | s.While | s.Try) and _is_opaque(one)
    ]
    *setup, loop = prune(body, writes, results=changed(body) - changed(opaque))
    if isinstance(loop, s.For):
        return (
            *setup,
            replace(loop, body=rewrite(loop.body, lambda x: _in_place(x) if x.free else x)),
        )
    return (*setup, loop.rewrite(_in_place))


def _whole_words(body: s.Body) -> s.Body:
    """A search that takes whole words only: "pen" is not in "pencil"."""

    def whole_word(node: Node) -> Node:
        match node:
            case s.If(t.Binary("in", t.Input() as word, text), (*_, s.Break()) as then, otherwise):
                pattern = t.Text((r"\b", t.Slot(apply("re.escape", word)), r"\b"))
                return s.If(apply("re.search", pattern, text), then, otherwise)
        return node

    return rewrite(body, whole_word)


def _in_place(node: Node) -> Node:
    return t.Call(node.tool, node.arguments) if isinstance(node, t.Read) else node


def _is_opaque(node: Node) -> bool:
    return any(one.name not in GLOBALS for one in node.find(t.Global))


def _fitted(scope: Scope, body: s.Body) -> Segment | None:
    *setup, loop = body
    if any(map(_is_opaque, body)) or any(isinstance(one, s.Return) for one in s.walk(body)):
        return None
    if (
        not isinstance(loop, s.For)
        or loop.source.free
        or any(loop.source.find(t.Read))
        or any(loop.source.find(t.Input))
    ):
        after = _run(scope, body)
        return Segment(body, after) if after else None
    # The agent drew up the list itself: each run's list is what it went on to try.
    if _searches(body) and not loop.otherwise:
        loop = replace(loop, otherwise=(s.Stop("the search ended without finding anything"),))
    places = (
        (c.tool, k.name) for c in loop.find(t.Call) for k in c.arguments if k.value == loop.target
    )
    tool, name = next(places, ("", ""))
    lists = [
        [call.arguments.get(name) for call in p.due if call.tool == tool] for p in scope.points
    ]
    for _ in range(2):  # the second time, with just as much of each list as the loop got through
        decision, start = list_decision(scope, tool, name, lists)
        body = (*setup, replace(loop, source=t.Attr(decision.target, name)))
        after = _run(replace(start, atoms=scope.atoms), body) if any(lists) else None
        if after is None:
            return None
        lists = [
            [
                call.arguments[name]
                for call in before.due
                if call.tool == tool and call not in now.due
            ]
            for before, now in zip(scope.points, after.points, strict=True)
        ]
    return Segment((decision, *body), after)


def _run(scope: Scope, body: s.Body) -> Scope | None:
    """The scope after the body, if at every point it makes the writes that come next."""
    points = [_run_at(scope, point, body) for point in scope.points]
    if not all(points) or all(
        now and now.due == then.due for now, then in zip(points, scope.points, strict=True)
    ):
        return None
    names = sorted(name for name in changed(body) if all(p and name in p.variables for p in points))
    return scope.only(filter(None, points)).knowing(*map(t.Var, names))


def _run_at(scope: Scope, point: Point, body: s.Body) -> Point | None:
    bank = scope.bank
    replayer = Replayer(point.run, bank.evidence, bank.world, point.due)
    variables: dict[str, Any] = deepcopy(point.variables)
    try:
        Interpreter(deepcopy(point.run.inputs), replayer).run(body, variables)
    except (Exception, GuardTripped, Mismatch, Unknown):
        return None
    made = replayer.ticked
    tools = {call.tool for statement in body for call in statement.find(t.Call)}
    left_over = [call for call in point.due[len(made) :][:1] if call.tool in tools]
    if set(made) != set(point.due[: len(made)]) or (left_over and not _searches(body)):
        return None
    return point.after(made).bind(variables)


def _searches(body: s.Body) -> bool:
    return any(isinstance(one, s.Break) for one in s.walk(body))
