"""Points that go on in different ways: by a rule where one is found, else by a decision."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import takewhile

from freeze.tools import ASK_USER
from freeze_compiler.drafts.identifiers import listing
from freeze_compiler.evidence.events import Event
from freeze_compiler.evidence.matching import same
from freeze_compiler.propose.induce.ir import statements as s
from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.ir.building import negate
from freeze_compiler.propose.induce.search.flow import holes
from freeze_compiler.propose.induce.search.flow.order import leading
from freeze_compiler.propose.induce.search.flow.segment import Planner, Segment
from freeze_compiler.propose.induce.search.flow.subjects import with_subject
from freeze_compiler.propose.induce.search.rows.conditions import condition
from freeze_compiler.propose.induce.search.scope import Scope

NOTHING = "nothing"


def branches(scope: Scope, plan: Planner, answers: bool, limit: float) -> Iterator[Segment]:
    """First with arms that hold only what the others lack, then with arms that run to the end."""
    scope = with_subject(scope, [point.due for point in scope.points])
    firsts = [point.due[0].tool if point.due else NOTHING for point in scope.points]
    own = _exclusive(scope, firsts)
    own = own if any(own) else _optional(scope)
    rest = [point.after(calls) for point, calls in zip(scope.points, own, strict=True)]
    ways = [calls[0].tool if calls else NOTHING for calls in own]
    onward = {first for first, calls in zip(firsts, own, strict=True) if not calls}
    if len(onward) == 1:  # a way with no write of its own is named after what it does next
        ways = [onward.copy().pop() if way == NOTHING else way for way in ways]
    arms = [
        replace(point, due=tuple(calls)) for point, calls in zip(scope.points, own, strict=True)
    ]
    options = [(arms, ways, False, rest)] if any(own) else []

    outputs = [point.run.output for point in scope.points]
    by_way = dict(zip(firsts, outputs, strict=True))
    differ = answers and not all(same(output, outputs[0]) for output in outputs)
    named = (
        differ
        and all(isinstance(output, str) for output in outputs)
        and all(same(x, by_way[way]) for way, x in zip(firsts, outputs, strict=True))
    )
    if differ or not options or any(point.due for point in rest):
        whole = (list(scope.points), firsts, answers, [p.after(p.due) for p in scope.points])
        options.insert(0 if named else len(options), whole)
    for points, ways, finishing, after in options:
        if body := _fork(scope.only(points), ways, plan, finishing, limit):
            yield Segment(body, scope.only(after))


def _exclusive(scope: Scope, firsts: Sequence[str]) -> list[list[Event]]:
    """Each point's next writes, as far as no point that starts otherwise makes them too."""
    own = []
    for point, first in zip(scope.points, firsts, strict=True):
        others = (p for p, way in zip(scope.points, firsts, strict=True) if way != first)
        shared = {call.tool for other in others for call in other.due}
        own.append(list(takewhile(lambda call: call.tool not in shared, point.due)))  # noqa: B023
    return own


def _optional(scope: Scope) -> list[list[Event]]:
    """The calls of a tool that some points make next, in some order, and the others never."""
    for tool in dict.fromkeys(point.due[0].tool for point in scope.points if point.due):
        own = [leading(scope, point, [tool]) for point in scope.points]
        making = [any(call.tool == tool for call in point.due) for point in scope.points]
        if list(map(bool, own)) == making and not all(making):
            return own
    return [[] for _ in scope.points]


def _fork(
    scope: Scope, ways: Sequence[str], plan: Planner, answers: bool, limit: float
) -> s.Body | None:
    names = sorted(set(ways), key=lambda way: (way == NOTHING, way))
    if len(names) == 1:
        arm = plan(scope, answers, limit)
        return arm.body if arm else None
    ruled = [
        (found, name)
        for name in names
        if (found := condition(scope, [way == name for way in ways]))
    ]
    if not ruled:
        return _ask(scope, ways, names, plan, answers, limit)
    (test, _), name = min(ruled, key=lambda entry: entry[0][1])
    taken, others = _split(scope, ways, name)
    then = plan(taken, answers, limit)
    if then is None:
        return None
    rest = [way for way in ways if way != name]
    otherwise = _fork(others, rest, plan, answers, limit - then.open)
    if otherwise is None:
        return None
    return (_if(test, then.body, _held(others, test, otherwise)),)


def _held(scope: Scope, test: t.Term, otherwise: s.Body) -> s.Body:
    """A category that no run met is not "otherwise", unless the task says that anything else is."""
    match test:
        case t.Binary("==", subject, t.Const(str())) if (
            otherwise and not scope.bank.wording.phrases("otherwise|else|unless|other|not")
        ):
            seen = tuple(sorted(set(map(str, scope.known(subject)))))
            unseen = t.Binary("not in", subject, t.Const(seen))
            if not isinstance(otherwise[0], s.If):
                return (s.If(unseen, (s.Stop("a kind that no recorded run met"),)), *otherwise)
    return otherwise


def _ask(
    scope: Scope, ways: Sequence[str], names: list[str], plan: Planner, answers: bool, limit: float
) -> s.Body | None:
    target = holes.fresh_target(scope)
    chosen: Mapping[s.Field, Sequence[str]] = {s.Field("action", None, t.Const(tuple(names))): ways}
    listed = listing(names, "or")
    reason = f"No rule in the task or in the runs' code chooses the way: {listed}."
    question = f"Choose what to do: {listed}."
    if ASK_USER in scope.results:
        question += " None fits if the user sets a condition, or asks for something else."
    decision = holes.decide(scope, target, chosen, "open-branch", question, reason)
    scope = scope.binding(target, [None] * len(ways))
    limit -= 1
    body: s.Body | None = None
    for name in reversed(names):
        arm = plan(_split(scope, ways, name)[0], answers, limit)
        if arm is None:
            return None
        test = t.Binary("==", t.Attr(target, "action"), t.Const(name))
        body = arm.body if body is None else (_if(test, arm.body, body),)
    return (decision, *(body or ()))


def _split(scope: Scope, ways: Sequence[str], name: str) -> tuple[Scope, Scope]:
    pairs = list(zip(scope.points, ways, strict=True))
    taken = scope.only(p for p, way in pairs if way == name)
    return taken, scope.only(p for p, way in pairs if way != name)


def _if(test: t.Term, then: s.Body, otherwise: s.Body) -> s.If:
    return s.If(test, then, otherwise) if then else s.If(negate(test), otherwise)
