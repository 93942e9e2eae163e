"""An agent's own search: a loop that writes until a first success is kept whole."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from freeze.guards import GuardTripped
from freeze_compiler.propose.induce.ir import statements as s
from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.ir.building import is_literal, rewrite
from freeze_compiler.propose.induce.ir.flow import changed, own_terms, prune
from freeze_compiler.propose.induce.ir.interpreter import Interpreter, Unknown
from freeze_compiler.propose.induce.ir.library import GLOBALS, apply
from freeze_compiler.propose.induce.ir.node import Node
from freeze_compiler.propose.induce.ir.replay import Replay
from freeze_compiler.propose.induce.search.flow.arguments import solve
from freeze_compiler.propose.induce.search.flow.decided_lists import list_decision
from freeze_compiler.propose.induce.search.flow.segment import Segment
from freeze_compiler.propose.induce.search.scope import Point, Scope

NOT_FOUND = s.Stop("expected the search to find something")


def kept_searches(scope: Scope) -> Iterator[Segment]:
    """The one that explains most writes."""
    found: list[Segment] = []
    firsts = {point.due[0].tool for point in scope.points if point.due}
    searches = () if scope.depth or scope.bank.exhausted else scope.bank.code.searches
    for block in dict.fromkeys(searches):
        if not firsts.isdisjoint(call.tool for call in block.find(t.Call)):
            for filled in scope.fill(s.Block("", _runnable(block.body))):
                body = _renamed(scope, next(filled.find(s.Block)).body)
                variants = dict.fromkeys((rewrite(body, _whole_word), body))
                found += islice(filter(None, (_with_own_values(scope, one) for one in variants)), 1)
    yield from sorted(found, key=lambda one: sum(len(p.due) for p in one.scope.points))[:1]


@lru_cache(maxsize=256)
def _runnable(body: s.Body) -> s.Body:
    """Less what the IR cannot say and no write needs. An answer inside it only ends the loop."""
    body = rewrite(body, lambda node: s.Break() if isinstance(node, s.Return) else node)
    simple = (one for one in s.walk(body) if isinstance(one, s.Assign | s.Do))
    known = changed(body) - changed(filter(_is_opaque, simple))
    body = prune(body, lambda one: any(any(x.find(t.Call)) for x in own_terms(one)), known)
    return rewrite(body, lambda x: t.Call(*x.parts) if isinstance(x, t.Read) and x.free else x)


def _renamed(scope: Scope, body: s.Body) -> s.Body:
    """With new names for the variables that an earlier search has taken."""
    taken = s.assigned(body) & scope.points[0].variables.keys()
    return tuple(one.replace({t.Var(name): scope.fresh(name) for name in taken}) for one in body)


def _whole_word(node: Node) -> Node:
    """A search that takes whole words only: "pen" is not in "pencil"."""
    match node:
        case s.If(t.Binary("in", t.Input() as word, text), (*_, s.Break()) as then, otherwise):
            pattern = t.Text((r"\b", t.Slot(apply("re.escape", word)), r"\b"))
            return s.If(apply("re.search", pattern, text), then, otherwise)
    return node


def _is_opaque(node: Node) -> bool:
    return any(one.name not in GLOBALS for one in node.find(t.Global))


def _with_own_values(scope: Scope, body: s.Body) -> Segment | None:
    """Explains, or leaves open, an argument that the code fixes and that differs between runs."""
    before: s.Body = ()
    for call in body[-1].find(t.Call):
        for one in (one for one in call.arguments if isinstance(one.value, t.Const)):
            given = [
                [c.arguments.get(one.name) for c in p.due if c.tool == call.tool]
                for p in scope.points
            ]
            steady = all(values and values.count(values[0]) == len(values) for values in given)
            if steady and any(values[0] != given[0][0] for values in given):
                found = solve(scope, {one.name: [values[0] for values in given]}, call.tool)
                before, scope = (*before, *found.before), found.scope
                swap = {one: t.Keyword(one.name, found.terms[one.name])}
                body = tuple(statement.replace(swap) for statement in body)
    fitted = _fitted(scope, body)
    return fitted and Segment((*before, *fitted.body), fitted.scope)


def _fitted(scope: Scope, body: s.Body) -> Segment | None:
    """A search must end on a find, if it always did."""
    *setup, loop = body
    if any(map(_is_opaque, body)) or not isinstance(loop, s.For):
        return None
    finding = replace(loop, otherwise=loop.otherwise or (NOT_FOUND,))
    listed = scope.first_known(loop.source) if is_literal(loop.source) else None
    if not all(map(scope.bank.wording.states, listed or ())):
        return _over_a_decided_list(scope, tuple(setup), finding)
    runs = ((one, _run(scope, one)) for one in ((*setup, finding), body))
    return next((Segment(one, after) for one, after in runs if after), None)


def _over_a_decided_list(scope: Scope, setup: s.Body, loop: s.For) -> Segment | None:
    """The agent drew up the list itself, so each run's list is what it went on to try."""
    given = ((call.tool, one) for call in loop.find(t.Call) for one in call.arguments)
    tool, name = next(((tool, x.name) for tool, x in given if x.value == loop.target), ("", ""))

    def over(calls: list[list[object]]) -> Segment | None:
        decision, start = list_decision(scope, tool, name, calls)
        body = (*setup, replace(loop, source=t.Attr(decision.target, name)))
        after = _run(replace(start, atoms=scope.atoms), body)
        return Segment((decision, *body), after) if after else None

    def tried(point: Point, left: Point | None) -> list[object]:
        made = (call for call in point.due if not left or call not in left.due)
        return [call.arguments.get(name) for call in made if call.tool == tool]

    # First with all that each run had yet to try, to see how far the loop gets.
    trial = over([tried(point, None) for point in scope.points]) if tool else None
    lists = list(map(tried, scope.points, trial.scope.points)) if trial else []
    return over(lists) if any(calls[1:] for calls in lists) else None


def _run(scope: Scope, body: s.Body) -> Scope | None:
    """The scope after the body, if at every point it makes the writes that come next."""
    points = [after for point in scope.points if (after := _run_at(scope, point, body))]
    if len(points) < len(scope.points) or [p.due for p in points] == [p.due for p in scope.points]:
        return None
    names = sorted(name for name in changed(body) if all(name in p.variables for p in points))
    return scope.only(points).knowing(*map(t.Var, names))


def _run_at(scope: Scope, point: Point, body: s.Body) -> Point | None:
    scope.bank.steps_left -= 20 * len(point.due)
    tape = scope.bank.world.tape(point.run)
    for call in (call for call in point.run.writes if call not in point.due):
        tape.answer(call.tool, call.arguments)
    start, replayer = len(tape.given), Replay(point.run, tape)
    variables = deepcopy(point.variables)
    try:
        Interpreter(deepcopy(point.run.inputs), replayer).run(body, variables)
    except (Exception, GuardTripped, Unknown):
        return None
    made = [x for place in tape.given[start:] if (x := point.run.events[place]) in point.due]
    if set(made) != set(point.due[: len(made)]):
        return None
    return point.after(made).bind(
        {name: variables[name] for name in changed(body) & variables.keys()}
    )
