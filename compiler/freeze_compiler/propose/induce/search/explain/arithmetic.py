"""A number worked out from a few others that the task speaks of."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from decimal import Decimal
from itertools import permutations

from freeze.trace.likeness import Number, is_number
from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.ir.interpreter import OPERATORS
from freeze_compiler.propose.induce.ir.library import apply
from freeze_compiler.propose.induce.search.rows.totals import totals
from freeze_compiler.propose.induce.search.scope import Point
from freeze_compiler.propose.induce.search.values import leaves, times
from freeze_compiler.propose.induce.search.values.target import Target

MAX_OPERANDS = 16
SYMBOLS = ("+", "-", "*", "/")


def arithmetic(target: Target) -> Iterator[t.Term]:
    if not target.is_of(Number):
        return
    operands = _operands(target)
    # The least round value is the least likely to be reached by chance, or to have been capped.
    seeds = sorted(
        target.seeds,
        key=lambda seed: (target.scope.bank.wording.states(seed[1]), -len(str(seed[1]))),
    )
    for point, value in seeds[:2]:
        for term in _reaching(target, point, float(value), operands):
            for finished in _finishes(target, term):
                fit = target.fit(finished)
                if not fit.misses and _unlikely_by_chance(finished, [v for _, v in fit.hits]):
                    yield finished


def _operands(target: Target) -> list[t.Term]:
    scope, wording = target.scope, target.scope.bank.wording
    found = [x for x in leaves.numbers(scope) if not leaves.is_identifier(leaves.name_of(x))]
    found += totals(scope) + times.counts(scope)[:6]
    found = [one for one in found if leaves.works(scope, one)]
    found.sort(key=lambda one: scope.bank.cost(one) - 2 * wording.mentions(leaves.name_of(one)))
    stated = [number for number in (*wording.factors, *wording.numbers) if number not in (0, 1)]
    if "%" in wording.task or any(re.search("percent|pct", leaves.name_of(x)) for x in found):
        stated.append(100)
    exact = target.is_of(Decimal)
    constants = [t.Const(Decimal(str(n)) if exact and isinstance(n, float) else n) for n in stated]
    return [*found[:MAX_OPERANDS], *constants[:8]]


def _reaching(
    target: Target, point: Point, goal: float, operands: list[t.Term]
) -> Iterator[t.Term]:
    """Terms of up to four operands that give about the goal at one point."""
    values = ((term, target.scope.value(term, point)) for term in operands)
    singles = [(float(value), term) for term, value in values if is_number(value)]
    pairs = [
        (OPERATORS[symbol](a, b), t.Binary(symbol, x, y))
        for ((i, (a, x)), (j, (b, y))) in permutations(enumerate(singles), 2)
        for symbol in SYMBOLS
        if (i < j or symbol in "-/")
        and (b or symbol != "/")
        and not (isinstance(x, t.Const) and isinstance(y, t.Const))
    ]
    table: list[tuple[float, t.Term]] = sorted([*singles, *pairs], key=lambda entry: entry[0])
    keys = [value for value, _ in table]
    slack = 0.501 / 10 ** _decimals(target) if goal != int(goal) else 1e-9

    def near(low: float, high: float) -> list[t.Term]:
        found = table[bisect_left(keys, min(low, high)) : bisect_right(keys, max(low, high))]
        return [term for _, term in found[:6]]

    low, high = goal - slack, goal + slack
    yield from near(low, high)
    yield from (t.Unary("-", term) for term in near(-low, -high) if goal)
    if goal == int(goal):
        for term in near(goal - 0.999, goal + 0.999):
            if isinstance(term, t.Binary) and term.operator == "/":
                yield from (apply("math.ceil", term), t.Binary("//", term.left, term.right))
    precise = len(f"{goal:g}".strip("0.")) >= 4
    for value, term in (*singles, *(pairs if precise else ())):
        yield from (t.Binary("+", rest, term) for rest in near(low - value, high - value))
        yield from (t.Binary("-", rest, term) for rest in near(low + value, high + value))
        yield from (t.Binary("-", term, rest) for rest in near(value - low, value - high))
        if value and goal:
            yield from (t.Binary("*", rest, term) for rest in near(low / value, high / value))
            yield from (t.Binary("/", rest, term) for rest in near(low * value, high * value))


def _finishes(target: Target, term: t.Term) -> Iterator[t.Term]:
    """A term rounded as the values are, and held to a limit that the values reach."""
    scope = target.scope
    wanted = zip(scope.points, target.wanted, strict=True)
    limits = [x for x in target.values if x == 0 or scope.bank.wording.states(x)]
    digits = _decimals(target)
    slack = 0.6 / 10**digits
    for point, values in wanted:  # most candidates fall at the second point
        value = scope.value(term, point)
        near = (abs(float(value) - float(v)) < slack or v in limits for v in values)
        if values and is_number(value) and not any(near):
            return
    rounded = not target.is_of(int) and all(round(x, digits) == x for x in target.values)
    finished = leaves.rounded(scope, term, digits) if rounded else term
    yield finished
    for limit in limits:
        yield from (apply(bound, finished, t.Const(limit)) for bound in ("min", "max"))


def _decimals(target: Target) -> int:
    """Those that the task asks for, if the values bear that out; else two, as for money."""
    asked = target.scope.bank.wording.decimals
    return asked if asked and all(round(x, asked) == x for x in target.values) else 2


def _unlikely_by_chance(term: t.Term, values: list[Number]) -> bool:
    digits = sum(len(f"{abs(float(value)):g}".replace(".", "").strip("0")) for value in set(values))
    return digits >= 1 + 1.5 * sum(one.operator in SYMBOLS for one in term.find(t.Binary))
