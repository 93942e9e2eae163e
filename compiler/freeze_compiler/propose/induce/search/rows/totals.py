"""A value made from many rows: a count, a sum, a mean, an extreme or a list."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

from freeze.trace.likeness import Number, is_number
from freeze_compiler.evidence.matching import same
from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.ir.building import each, field
from freeze_compiler.propose.induce.ir.library import apply, guard
from freeze_compiler.propose.induce.search.predicates.measuring import among, bits
from freeze_compiler.propose.induce.search.rows import filters
from freeze_compiler.propose.induce.search.rows.lists import Rows, open_rows
from freeze_compiler.propose.induce.search.scope import Scope, per_scope
from freeze_compiler.propose.induce.search.values import leaves
from freeze_compiler.propose.induce.search.values.target import Target

ONE = t.Const(1)
SLACK = 0.006  # a sum may have been rounded to cents


@per_scope
def totals(scope: Scope) -> list[t.Term]:
    """Those over all the rows of a list."""
    found: list[t.Term] = []
    row = t.Var("_total")
    for rows in leaves.best_lists(scope):
        sample = next(value[0] for value in scope.known(rows) if value)
        parts: list[t.Term] = [row] if is_number(sample) else []
        for key, value in sample.items() if isinstance(sample, dict) else ():
            if is_number(value) and not leaves.is_identifier(str(key)):
                parts.append(field(row, key))
        products = [t.Binary("*", *pair) for pair in combinations(parts[:4], 2)]
        made = [apply("len", rows)]
        made += [apply("sum", each(x, row, rows, kind="generator")) for x in (*parts, *products)]
        made += [
            apply(f, each(x, row, rows)) for x in parts for f in ("max", "min", "statistics.mean")
        ]
        for place, total in enumerate(made):
            found.append(scope.bank.priced(total, "total of all rows", rows, plus=place / 20))
    return found


def filtered_totals(target: Target) -> Iterator[t.Term]:
    """A count or a sum of the rows that pass a filter, which may be one that all rows passed."""
    if not target.is_of(Number):
        return
    bank = target.scope.bank
    for term in leaves.best_lists(target.scope):
        rows = open_rows(target.scope, term)
        parts = [x for x in leaves.numbers(rows.inner) if rows.row.name in x.free]
        named = [x for x in parts if bank.wording.mentions(leaves.name_of(x))]
        for part in (ONE, *parts, *(t.Binary("*", *pair) for pair in combinations(named[:4], 2))):
            found = _summing(rows, part, target)
            if found and (len(target.values) > 1 or filters.cost(found[0], rows.everything) < 2.5):
                source = selected(rows, found)
                total: t.Term = apply("sum", each(part, rows.row, source, kind="generator"))
                total = apply("len", source) if part == ONE else total
                total = leaves.rounded(target.scope, total, 2)
                price = filters.cost(found[0], rows.everything) + 0.5 * (part not in (ONE, *named))
                lone = all(len(x) < 2 for x in target.scope.known(source))  # a pick, rather
                price += 3 * (lone and part != ONE)
                yield bank.priced(total, "total of some rows", term, plus=price)


def listings(target: Target) -> Iterator[t.Term]:
    if not target.is_of(list | tuple) or not any(target.values):
        return
    bank = target.scope.bank
    in_order = bank.wording.phrases(r"sort\w*|alphabetical\w*|ascending")
    ordered = "list that the task wants sorted" if in_order else "sorted list"
    for term in leaves.best_lists(target.scope):
        rows = open_rows(target.scope, term)
        for part in (*leaves.data(rows.inner), *leaves.written(rows.inner)):
            wanted = _listed(rows, part, target) if rows.row.name in part.free else 0
            if found := wanted and filters.selection(rows, wanted):
                listing = each(part, rows.row, selected(rows, found))
                price = filters.cost(found[0], rows.everything) / 2
                yield bank.priced(listing, "list", term, plus=price) if listing != term else term
                yield bank.priced(apply("sorted", listing), ordered, term, plus=price)


def selected(rows: Rows, found: list[filters.Filter]) -> t.Term:
    """The rows that pass the best filter, as long as its rivals let through the same."""
    best, *rivals = map(rows.select, found)
    return guard("agreed", best, *rivals, on=t.Const(f"which {rows.noun}s")) if rivals else best


def _summing(rows: Rows, part: t.Term, target: Target) -> list[filters.Filter]:
    amounts = rows.inner.values(part)
    if not all(map(is_number, amounts)):
        return []
    pairs = zip(rows.spans, target.wanted, strict=True)
    places = [(span, values) for span, values in pairs if span is not None and values]

    def right(through: int) -> bool:
        for span, values in places:
            reached = float(sum(amounts[n] for n in among(span, through)))
            if all(abs(reached - float(value)) > SLACK for value in values):
                return False
        return True

    return filters.of_rows(rows, bool, right) if places else []


def _listed(rows: Rows, part: t.Term, target: Target) -> int:
    """The rows whose part is in the wanted lists, or 0 if those hold anything else."""
    values: list[Any] = rows.inner.values(part)
    flags = [False] * len(values)
    for span, wanted in zip(rows.spans, target.wanted, strict=True):
        for item in wanted[0] if wanted and span is not None else ():
            index = next((n for n in span or () if not flags[n] and same(values[n], item)), None)
            if index is None:
                return 0
            flags[index] = True
    return bits(flags)


def tallies(target: Target) -> Iterator[t.Term]:
    """A dict of how many rows there are of each kind."""
    for term in leaves.best_lists(target.scope) if target.is_of(dict) else ():
        rows = open_rows(target.scope, term)
        for kind in (x for x in leaves.scalars(rows.inner) if rows.row.name in x.free):
            yield apply("dict", apply("collections.Counter", each(kind, rows.row, term)))
