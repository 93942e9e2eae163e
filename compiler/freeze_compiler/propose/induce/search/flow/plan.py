"""Explains the writes that are due, a segment at a time, leaving as little open as it can."""

import math
from collections.abc import Iterator

from freeze.errors import CompileError
from freeze_compiler.propose.induce.ir.statements import Break, holds
from freeze_compiler.propose.induce.search.flow.agent_loops import kept_searches
from freeze_compiler.propose.induce.search.flow.branches import branches
from freeze_compiler.propose.induce.search.flow.decided_lists import listed_loops
from freeze_compiler.propose.induce.search.flow.late_reads import late_reads
from freeze_compiler.propose.induce.search.flow.loops import loops
from freeze_compiler.propose.induce.search.flow.segment import Segment
from freeze_compiler.propose.induce.search.flow.steps import answer, steps
from freeze_compiler.propose.induce.search.scope import Scope

MAX_LOOPS = 2
MAX_VARIABLES = 120  # each step adds one, and the plan recurses at each
STEPS = 1000  # what it costs to take stock at a new place


def plan(scope: Scope, answers: bool, limit: float = math.inf) -> Segment | None:
    """The first plan to leave the least open, if that is less than the limit."""
    if not any(point.due for point in scope.points):
        end = answer(scope) if answers else Segment((), scope)
        return end if end.open < limit else None
    if len(scope.points[0].variables) > MAX_VARIABLES:
        raise CompileError("The runs are too long to search. Split the task into smaller ones.")
    scope.bank.steps_left -= STEPS
    best = None
    for segment in _segments(scope, answers, limit):
        if segment.open >= limit or not segment.open_kinds <= scope.bank.may_ask:
            continue
        rest = plan(segment.scope, answers and not segment.answers, limit - segment.open)
        if rest:
            best = Segment((*segment.body, *rest.body), rest.scope)
            limit = best.open
        # Nothing else can stand for an agent's search loop, which knows when to stop.
        if best and (
            not limit or (segment.open and holds(segment.body, Break)) or scope.bank.exhausted
        ):
            break
    return best


def _segments(scope: Scope, answers: bool, limit: float) -> Iterator[Segment]:
    """The ways to go on, the most telling first."""
    yield from kept_searches(scope)
    late = late_reads(scope)
    for segment in _after_reading(late.scope, answers, limit):
        yield Segment((*late.body, *segment.body), segment.scope)
    yield from listed_loops(scope, plan, limit)


def _after_reading(scope: Scope, answers: bool, limit: float) -> Iterator[Segment]:
    found = loops(scope)[:MAX_LOOPS]
    sure = [loop for loop in found if loop.filtered or loop.is_evident or loop.is_asked_for]
    planned = False
    for segment in filter(None, (loop.planned(plan, limit) for loop in sure)):
        planned = True
        yield segment
    # To take such a loop apart, row by row, would only find chance fits.
    if (planned or limit < math.inf) and any(loop.is_evident for loop in sure):
        return
    if planned and any(loop.is_asked_for for loop in sure):
        return
    stepped = list(steps(scope))
    yield from stepped
    yield from filter(None, (loop.planned(plan, limit) for loop in found if loop not in sure))
    if not stepped:
        yield from branches(scope, plan, answers, limit)
