"""The condition under which the runs went one way rather than another."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import permutations

from freeze.trace.likeness import Number, is_number
from freeze_compiler.evidence.wording import NUMBER_WORDS
from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.ir.building import (
    conjoin,
    field,
    negate,
    some,
    substitute,
    truth,
)
from freeze_compiler.propose.induce.ir.interpreter import OPERATORS
from freeze_compiler.propose.induce.ir.library import applied, convert, guard, method
from freeze_compiler.propose.induce.search.predicates import tests
from freeze_compiler.propose.induce.search.predicates.measuring import (
    Proposal,
    Test,
    among,
    bits,
    is_data,
    measure,
)
from freeze_compiler.propose.induce.search.predicates.numbers import directions, thresholds
from freeze_compiler.propose.induce.search.rows import filters
from freeze_compiler.propose.induce.search.rows.lists import is_looped_over, open_rows
from freeze_compiler.propose.induce.search.rows.totals import totals
from freeze_compiler.propose.induce.search.scope import Missing, Scope, per_scope
from freeze_compiler.propose.induce.search.values import leaves, times

COUNT = "|".join((r"\d+", r"\}", *NUMBER_WORDS))
# A total is compared with a limit only where the task speaks of such a total.
TOTALS = {
    "len": rf"number of|how many|\bcount|(?:{COUNT}) (?:or \w+ )?(?:\w+ )?\w+s\b",
    "sum": r"total|\bsum|altogether|combined|add(?:s|ed)? up",
    "mean": r"average|\bmean",
}
AMONG_ROWS = (
    r"same|(?:an)?others?|already|twice|once|unique|only|(?:duplicat|overlap|clash|repeat)\w*"
)
TRENDS = "higher|lower|up|down|grew|fell|rose|dropped|increased|decreased"


def condition(scope: Scope, wanted: Sequence[bool]) -> tuple[t.Term, float] | None:
    """A test that holds at just the wanted points, with its cost."""
    if scope.bank.exhausted:
        return None
    goal, everything = bits(wanted), (1 << len(wanted)) - 1
    # A task that states no condition may still have nothing to act on.
    repeated = scope.depth and len(scope.bank.evidence.runs) > 1
    wording = scope.bank.wording
    foreseen = wording.conditions or (wording.numbers and not scope.bank.evidence.has_prose)
    limit = math.inf if repeated or foreseen else 2.0
    candidates = [test for test in all_tests(scope) if test.written or test.cost < limit]
    candidates += [test for test in _about_any_row(scope, goal) if test.cost < limit + 1.3]
    candidates = sorted((_excused(scope, test, goal) for test in candidates), key=lambda x: x.cost)
    found: dict[t.Term, filters.Filter] = {}
    for side in (goal, everything & ~goal):
        viable = partial(_covers, side)
        for chosen in filters.search(candidates, everything, viable, side.__eq__, len(wanted)):
            every = conjoin(test.term for test in chosen)
            found.setdefault(every if side == goal else negate(every), chosen)
    if not found:
        return None
    best, *others = sorted(found, key=lambda term: filters.cost(found[term]))
    price = filters.cost(found[best])
    close = (one for one in others if filters.cost(found[one]) <= price + filters.MARGIN / 2)
    apart = {_gist(one): one for one in close if _is_a_rival(found[one], found[best])}
    rivals = [
        truth(x) for gist, x in apart.items() if gist != _gist(best) and not _needs_more(x, best)
    ]
    if rivals:
        return guard("agreed", truth(best), *rivals[:2], on=t.Const("which way to go")), price
    return best, price


@per_scope
def all_tests(scope: Scope) -> list[Test]:
    """The tests of single values, and those of lists taken as a whole."""
    kinds = () if scope.bank.exhausted else (_of_totals, _of_trends, _of_two_days)
    made = [proposal for kind in kinds for proposal in kind(scope)]
    found = [measure(scope, proposal) for proposal in made]
    return [*tests(scope), *found, *(test.opposite() for test in found)]


def _covers(wanted: int, through: int) -> bool:
    return not wanted & ~through


def _is_a_rival(other: filters.Filter, best: filters.Filter) -> bool:
    written, stated = any(x.written for x in best), all(x.stated for x in best)
    return not written and (not stated or all(test.stated for test in other))


def _of_totals(scope: Scope) -> Iterator[Proposal]:
    limits = [one for one in leaves.numbers(scope) if applied(one) != "parse_percent"]
    for total in totals(scope):
        if re.search(TOTALS.get(applied(total), "$^"), scope.bank.wording.text, re.IGNORECASE):
            name = next((leaves.name_of(one) for one in total.find(t.Item) if one.free), "")
            for proposal in thresholds(scope, total, name, limits):
                yield replace(proposal, cost=proposal.cost + scope.bank.cost(total) / 5)


def _of_trends(scope: Scope) -> Iterator[Proposal]:
    """Whether a series ends more than some percentage above or below where it began."""
    wording = scope.bank.wording
    rates: list[t.Term] = [x for x in leaves.numbers(scope) if applied(x) == "parse_percent"]
    rates += map(t.Const, wording.factors[::3])
    ways = (*directions(scope), *map(t.Const, wording.phrases(TRENDS)))
    for series in leaves.collections(scope) if rates else ():
        if all(isinstance(x, int | float) for values in scope.known(series) for x in values):
            ends, price = (field(series, 0), field(series, -1)), 1.5 + scope.bank.cost(series) / 4
            yield from (
                Proposal(convert("changed_by", *ends, w, r), price) for w in ways for r in rates
            )


def _of_two_days(scope: Scope) -> Iterator[Proposal]:
    """One day's figure against another's, in a result that has one for each day."""
    days = [x for x in times.days(scope) if not is_data(x)]
    for table in leaves.of_type(scope, dict) if scope.bank.wording.phrases("than") else ():
        entries = (t.Item(table, method(day, "isoformat")) for day in days)
        figures = [x for x in entries if leaves.works(scope, x) and leaves.holds(scope, x, Number)]
        for pair in permutations(figures, 2):
            yield Proposal(t.Binary(">", *pair), 2.2)
            for direction in directions(scope):
                yield Proposal(convert("compare", pair[0], direction, pair[1]), 1.8)


def _about_any_row(scope: Scope, goal: int) -> Iterator[Test]:
    for term in leaves.best_lists(scope):
        if not scope.bank.exhausted and Missing.FAILED not in scope.values(term):
            yield from _where_the_total(scope, term, goal)
            yield from _where_some_row(scope, term, goal)
            yield from (test.opposite() for test in _where_some_row(scope, term, ~goal))


def _where_the_total(scope: Scope, term: t.Term, goal: int) -> Iterator[Test]:
    """A count or a sum against a limit, of the rows that pass the tests that the task states."""
    rows = open_rows(scope, term)
    for test in all_tests(scope):
        match test.term:
            case t.Binary(symbol, t.Apply(t.Global("len"), (source,)), limit) if source == term:
                part: t.Term = t.Const(1)
            case t.Binary(
                symbol, t.Apply(t.Global("sum"), (t.Comprehension(_, part, (over,)),)), limit
            ):
                if over.source != term or not isinstance(over.target, t.Var):
                    continue
                part = substitute(part, {over.target.name: rows.row})
            case _:
                continue
        amounts, limits = rows.inner.values(part), scope.values(limit)

        def right(through: int) -> bool:
            return all(
                OPERATORS[symbol](sum(amounts[n] for n in among(span, through)), limits[at])  # noqa: B023
                == bool(goal >> at & 1)
                for at, span in enumerate(rows.spans)
                if span is not None
            )

        if not all(map(is_number, (*amounts, *limits))):
            continue
        for chosen in filters.of_rows(rows, bool, right):
            if chosen and all(one.stated or one.written or one.cost < 2 for one in chosen):
                narrowed = test.term.replace({term: rows.select(chosen)})
                yield measure(scope, Proposal(narrowed, test.cost - 0.2, stated=True))


def _where_some_row(scope: Scope, term: t.Term, goal: int) -> Iterator[Test]:
    rows = open_rows(scope, term)
    known = [n for n, span in enumerate(rows.spans) if span is not None]
    having = [rows.masks[n] for n in known if goal >> n & 1]
    lacking = [rows.masks[n] for n in known if not goal >> n & 1]

    def viable(through: int) -> bool:
        return all(through & mask for mask in having)

    def right(through: int) -> bool:
        return viable(through) and not through & sum(lacking)

    # Some other row of a loop's own list will be like its row in some way, by chance.
    by_chance = is_looped_over(scope, term) and not scope.bank.wording.phrases(AMONG_ROWS)
    fitting = filters.of_rows(rows, viable, right) if having and lacking else ()
    for rank, chosen in enumerate(fitting):
        if by_chance and not all(test.written or test.stated for test in chosen):
            continue
        price = 0.5 + scope.bank.cost(term) / 2 + 0.8 * filters.cost(chosen, rows.everything)
        found = some(rows.row, term, [test.term for test in chosen])
        yield measure(scope, Proposal(found, price + rank / 100))


def _excused(scope: Scope, test: Test, goal: int) -> Test:
    """A run that made a like search with other arguments neither supports nor refutes a test."""
    everywhere = (test.true | test.false).bit_count() == len(scope.points)
    if everywhere or test.term.free or not (test.true and test.false):
        return test
    tools = {read.tool for read in test.term.find(t.Read)}
    excused = bits(
        value is Missing.UNKNOWN and any(call.tool in tools for call in point.run.reads)
        for point, value in zip(scope.points, scope.values(test.term), strict=True)
    )
    true, false = test.true | excused & goal, test.false | excused & ~goal
    return replace(test, true=true, false=false, cost=test.cost + 0.25 * excused.bit_count())


def _gist(test: t.Term) -> frozenset[object]:
    """What a test compares and how, whatever the order of its parts."""
    names = (one for one in test.nodes if isinstance(one, t.Const | t.Input | t.Read))
    return frozenset({*names, *(one.operator for one in test.find(t.Binary))})


def _needs_more(rival: t.Term, best: t.Term) -> bool:
    """Whether a rival would search again, or go through the same result in another way."""
    tools = {read.tool for read in best.find(t.Read)}
    again = any(read.tool in tools and read not in best.nodes for read in rival.find(t.Read))
    lists = [{clause.source for clause in test.find(t.Clause)} for test in (rival, best)]
    return again or (all(lists) and lists[0].isdisjoint(lists[1]))
