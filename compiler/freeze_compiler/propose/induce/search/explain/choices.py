"""A value that is one of a few that the task gives, by a condition."""

from collections.abc import Iterator

from freeze_compiler.evidence.matching import same
from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.ir.building import truth
from freeze_compiler.propose.induce.search.costs import NOVEL
from freeze_compiler.propose.induce.search.rows.conditions import condition
from freeze_compiler.propose.induce.search.values.copies import copies
from freeze_compiler.propose.induce.search.values.target import Target, fits
from freeze_compiler.propose.induce.search.values.templates import templates

MAX_WAYS = 4


def choices(target: Target) -> Iterator[t.Term]:
    bank = target.scope.bank
    if any(len(values) != 1 for values in target.wanted) or len(target.values) < 2:
        return
    if target.is_of(bool):
        if found := condition(target.scope, [values[0] for values in target.wanted]):
            yield truth(found[0])
        return
    ways: list[t.Term] = [
        t.Const(x) for x in target.values if x in (None, 0) or bank.wording.states(x)
    ]
    partial = (fit for fit in fits(target, (copies, templates)) if fit.distinct > 1)
    for fit in sorted(partial, key=lambda fit: (-fit.exact, bank.cost(fit.term))):
        numbers = (one for one in fit.term.find(t.Const) if not isinstance(one.value, str))
        if bank.wording.conditions and all(bank.cost(one) < NOVEL for one in numbers):
            ways.append(fit.term)
    if term := _chain(target, ways[: 2 * MAX_WAYS], MAX_WAYS):
        yield bank.priced(term, "one of a few ways")


def _chain(target: Target, ways: list[t.Term], depth: int) -> t.Term | None:
    scope, wanted = target.scope, [values[0] for values in target.wanted]
    gives = {way: list(map(same, scope.values(way), wanted)) for way in ways}
    if whole := next((way for way, flags in gives.items() if all(flags)), None):
        return whole
    if depth == 1 or not gives or not all(map(any, zip(*gives.values(), strict=True))):
        return None
    tests = {
        way: found for way in ways if any(gives[way]) and (found := condition(scope, gives[way]))
    }
    for way in sorted(tests, key=lambda one: tests[one][1]):
        rest = [n for n, given in enumerate(gives[way]) if not given]
        others = Target(scope.only(scope.points[n] for n in rest), [[wanted[n]] for n in rest])
        if otherwise := _chain(others, [one for one in ways if one != way], depth - 1):
            return t.Choice(tests[way][0], way, otherwise)
    return None
