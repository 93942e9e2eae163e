"""One write that every point makes next, or the answer."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from freeze_compiler.evidence.events import Event
from freeze_compiler.evidence.matching import same
from freeze_compiler.propose.induce.ir import statements as s
from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.ir.building import named
from freeze_compiler.propose.induce.search.costs import COSTS
from freeze_compiler.propose.induce.search.explain import explain
from freeze_compiler.propose.induce.search.flow.arguments import columns, solve
from freeze_compiler.propose.induce.search.flow.late_reads import late_reads
from freeze_compiler.propose.induce.search.flow.order import leading
from freeze_compiler.propose.induce.search.flow.reactions import reactions
from freeze_compiler.propose.induce.search.flow.segment import Segment
from freeze_compiler.propose.induce.search.flow.subjects import with_subject
from freeze_compiler.propose.induce.search.scope import Scope
from freeze_compiler.propose.induce.search.values.target import Target


def steps(scope: Scope) -> Iterator[Segment]:
    for tool in dict.fromkeys(point.due[0].tool for point in scope.points if point.due):
        calls = [call for point in scope.points for call in leading(scope, point, [tool])[:1]]
        if len(calls) == len(scope.points):
            yield (segment := _step(scope, calls))
            if segment.open and (others := _realigned(scope, calls)):
                yield _step(scope, others)
            return


def answer(scope: Scope) -> Segment:
    late = late_reads(scope)
    outputs = [point.run.output for point in scope.points]
    keys = list(outputs[0]) if isinstance(outputs[0], dict) else []
    alike = all(isinstance(one, dict) and one.keys() == set(keys) for one in outputs)
    if keys and alike and all(isinstance(key, str) and key.isidentifier() for key in keys):
        found = solve(late.scope, {key: [output[key] for output in outputs] for key in keys}, None)
        pairs = tuple(t.Pair(t.Const(key), term) for key, term in found.terms.items())
        value: t.Term = t.Display("dict", pairs)
    else:
        found = solve(late.scope, {"answer": outputs}, None)
        value = found.terms["answer"]
    return Segment((*late.body, *found.before, s.Return(value)), found.scope)


def _step(scope: Scope, calls: Sequence[Event]) -> Segment:
    tool = calls[0].tool
    found = solve(scope, columns(scope, calls), tool)
    if found.before and (wider := with_subject(scope, [[call] for call in calls])) is not scope:
        found = solve(wider, columns(scope, calls), tool)
    call, result = t.Call(tool, named(found.terms)), scope.fresh(tool)
    worked_out = [x for x in found.terms.values() if isinstance(x, t.Apply | t.Text)]
    for term in (x for x in worked_out if scope.bank.cost(x) > COSTS["earlier argument"]):
        scope.bank.priced(term, "earlier argument")
    after = found.scope.knowing(*worked_out).binding(result, [one.result for one in calls])
    after = after.only(point.after([one]) for point, one in zip(after.points, calls, strict=True))
    after = replace(after.knowing(result), results={**after.results, tool: result})
    reaction = reactions(after, call, result)
    return Segment((*found.before, s.Assign(result, call), *reaction.body), reaction.scope)


def _realigned(scope: Scope, calls: Sequence[Event]) -> list[Event] | None:
    """Runs may make several calls of one tool in different orders."""
    tool = calls[0].tool
    groups = [[call for call in point.due if call.tool == tool] for point in scope.points]
    for name in calls[0].arguments:
        wanted = [[call.arguments.get(name) for call in group] for group in groups]
        if len(wanted[0]) < 2 or len(set(map(repr, wanted[0]))) < len(wanted[0]):
            continue
        if term := explain(Target(scope, wanted, name, tool)):
            others = [
                next(
                    (c for c in group if same(c.arguments.get(name), value, loosely=True)), group[0]
                )
                for group, value in zip(groups, scope.values(term), strict=True)
            ]
            return others if others != list(calls) else None
    return None
