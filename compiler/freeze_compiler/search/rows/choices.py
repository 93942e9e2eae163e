"""A value that is one of a few that the task gives, by a condition."""

from collections.abc import Iterator

from freeze_compiler.evidence.matching import same
from freeze_compiler.ir import terms as t
from freeze_compiler.ir.building import truth
from freeze_compiler.search.rows.conditions import condition
from freeze_compiler.search.values.copies import copies
from freeze_compiler.search.values.target import Target, fits
from freeze_compiler.search.values.templates import templates

MAX_WAYS = 4


def choices(target: Target) -> Iterator[t.Term]:
    bank = target.scope.bank
    if any(len(values) != 1 for values in target.wanted) or len(target.values) < 2:
        return
    if target.is_of(bool):
        found = condition(target.scope, [values[0] for values in target.wanted])
        yield from [truth(found[0])] if found else []
        return
    ways: list[t.Term] = [
        t.Const(v) for v in target.values if v in (None, 0) or bank.wording.states(v)
    ]
    partial = [
        fit for fit in fits(target, (copies, templates)) if fit.exact > 1 and fit.distinct > 1
    ]
    ways += [fit.term for fit in sorted(partial, key=lambda fit: (-fit.exact, bank.cost(fit.term)))]
    if bank.wording.conditions or len(ways) <= MAX_WAYS:
        term = _chain(target, ways[: 2 * MAX_WAYS], MAX_WAYS)
        if term:
            bank.prices[term] = 4.0
            yield term


def _chain(target: Target, ways: list[t.Term], depth: int) -> t.Term | None:
    scope = target.scope
    gives = {
        way: [
            same(value, wanted[0])
            for value, wanted in zip(scope.values(way), target.wanted, strict=True)
        ]
        for way in ways
    }
    if whole := next((way for way, flags in gives.items() if all(flags)), None):
        return whole
    if depth == 1 or not all(map(any, zip(*gives.values(), strict=True))) or not gives:
        return None
    tested = [
        (found, way)
        for way, flags in gives.items()
        if any(flags) and (found := condition(scope, flags))
    ]
    for (test, _), way in sorted(tested, key=lambda entry: entry[0][1]):
        rest = [n for n, given in enumerate(gives[way]) if not given]
        narrower = Target(
            scope.only(scope.points[n] for n in rest), [target.wanted[n] for n in rest]
        )
        if otherwise := _chain(narrower, [one for one in ways if one != way], depth - 1):
            return t.Choice(test, way, otherwise)
    return None
