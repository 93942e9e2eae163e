"""The search as a whole: a plan, and another try where the first leaves something unexplained."""

from dataclasses import replace

from freeze_compiler import decisions
from freeze_compiler.evidence.events import Event
from freeze_compiler.evidence.refusals import is_retry
from freeze_compiler.evidence.runs import Run
from freeze_compiler.ir import statements as s
from freeze_compiler.ir import terms as t
from freeze_compiler.search.bank import Bank
from freeze_compiler.search.flow.plan import plan
from freeze_compiler.search.flow.segment import Segment
from freeze_compiler.search.groundwork import groundwork
from freeze_compiler.search.scope import Scope
from freeze_compiler.search.tests.numbers import directions
from freeze_compiler.search.values import leaves
from freeze_compiler.tidy import tidy
from freeze_compiler.unify import unify


def search(bank: Bank) -> tuple[s.Body, Scope]:
    """The program, and the scope at its start."""
    scope = groundwork(bank)
    best = _planned(scope)
    met = [replace(point, due=_with_refusals(point.run)) for point in scope.points]
    if best.open and any(len(point.due) > len(point.run.writes) for point in met):
        # Perhaps the runs tried something, and did something else because it was refused.
        bank.attempted = frozenset(c.tool for p in met for c in p.due if c in p.run.refused)
        if (again := _planned(scope.only(met))).open < best.open:
            best, scope = again, scope.only(met)
        else:
            bank.attempted = frozenset()
    if best.open and (straight := _without_detours(scope, best)):
        best, scope = straight, straight.scope
    if unused := unused_inputs(best.body, scope):
        bank.wanted = frozenset(unused)
        again = _planned(scope := scope.only(scope.points))
        if len(unused_inputs(again.body, scope)) < len(unused) and again.open <= best.open:
            best = again
    return best.body, scope


def unused_inputs(body: s.Body, scope: Scope) -> list[t.Input]:
    """The inputs that varied and reach nothing."""
    used = {node for statement in body for node in statement.nodes}
    compared = {x for node in used if isinstance(node, t.Apply | t.Binary) for x in node.children}
    conditional = directions(scope) if scope.bank.wording.conditions else []
    return [
        given
        for given in scope.bank.inputs
        if given != scope.bank.today and leaves.varies(scope, given)
        if given not in (compared if given in conditional else used)
    ]


def _planned(scope: Scope) -> Segment:
    found = plan(scope, answers=True)
    assert found, "with no limit on what stays open, there is always a plan"
    return Segment(decisions.merge(unify(tidy(found.body, scope.bank), scope)), scope)


def _without_detours(scope: Scope, best: Segment) -> Segment | None:
    """A plan from the other runs, where a few were refused and made extra calls to recover.

    Should that refusal come again, the check on the reply stops the run.
    """
    straight = [
        point for point in scope.points if len(_with_refusals(point.run)) == len(point.run.writes)
    ]
    odd = [point.run for point in scope.points if point not in straight]
    if not odd or len(odd) >= len(straight):
        return None
    again = _planned(scope.only(straight))
    tools = {call.tool for point in straight for call in point.due}
    familiar = all(call.tool in tools for run in odd for call in run.writes)
    if again.open >= best.open or not familiar:
        return None
    scope.bank.detours = frozenset(run.name for run in odd)
    return again


def _with_refusals(run: Run) -> tuple[Event, ...]:
    """The accepted writes, and in their places the refused ones that were not just made again."""
    final = [
        call
        for call in run.refused
        if not call.error
        and not any(is_retry(call, later) for later in run.writes[call.epoch :][:1])
    ]
    return tuple(sorted((*final, *run.writes), key=lambda call: call.epoch))
