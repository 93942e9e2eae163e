"""Moves reads, guards and decisions ahead of writes, as far as the data flow allows."""

from dataclasses import replace

from freeze_compiler.propose.induce.ir import flow, library
from freeze_compiler.propose.induce.ir import statements as s
from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.ir.node import Node


def writes_last(body: s.Body) -> s.Body:
    """A model is not asked in a run that a guard will stop, either."""
    ordered: list[s.Statement] = []
    for statement in (s.map_bodies(one, writes_last) for one in body):
        place = len(ordered)
        for index, earlier in reversed(list(enumerate(ordered))):
            if _calls(statement) or _must_follow(statement, earlier):
                break
            if _calls(earlier) or (s.holds([earlier], s.Decide) > s.holds([statement], s.Decide)):
                place = index
        ordered.insert(place, statement)
    return tuple(ordered)


def _calls(node: Node) -> bool:
    return any(node.find(t.Call))


def _must_follow(late: s.Statement, early: s.Statement) -> bool:
    ends = flow.leaves(early) or flow.leaves(late) or isinstance(late, s.Stop)
    return ends or bool(flow.changed([early]) & late.free or early.free & flow.changed([late]))


def decide_first(body: s.Body) -> s.Body:
    """Split each loop that decides and then writes in two, so no write waits on a later answer."""
    split: list[s.Statement] = []
    for index, statement in enumerate(body):
        if isinstance(statement, s.For):
            split += _split_loop(statement, t.Var(f"_plan{index}")) or (statement,)
        else:
            split.append(s.map_bodies(statement, decide_first))
    return tuple(split)


def _split_loop(loop: s.For, plan: t.Var) -> s.Body:
    cut = next((index for index, one in enumerate(loop.body) if _calls(one)), 0)
    planning, acting = replace(loop, body=loop.body[:cut]), loop.body[cut:]
    if not s.holds([planning], s.Decide) or s.holds(acting, s.Decide) or _calls(loop.source):
        return ()
    needed = s.assigned([planning]) & flow.used(acting)
    carried = tuple(one for one in loop.find(t.Var) if one.name in needed)
    crossed = flow.changed(acting) & planning.free or flow.mutated([planning]) & flow.used(acting)
    if crossed or not carried or s.holds([loop], s.Break, s.Return):
        return ()
    entry = t.Display("tuple", carried) if carried[1:] else carried[0]
    planning = replace(loop, body=(*planning.body, s.Do(library.method(plan, "append", entry))))
    return s.Assign(plan, t.Display("list", ())), planning, s.For(entry, plan, acting)
