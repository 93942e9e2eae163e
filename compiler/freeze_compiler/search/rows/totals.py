"""A value made from many rows: a count, a sum, an extreme or a list."""

from collections.abc import Iterator
from typing import Any

from freeze_compiler.evidence.matching import Number, is_number, same
from freeze_compiler.ir import terms as t
from freeze_compiler.ir.building import each, field
from freeze_compiler.ir.library import apply, guard
from freeze_compiler.search.rows import filters
from freeze_compiler.search.rows.comparisons import bits
from freeze_compiler.search.rows.filters import Filter, Rows, open_rows
from freeze_compiler.search.scope import Scope, per_scope
from freeze_compiler.search.values import leaves
from freeze_compiler.search.values.target import Target

MAX_LISTS = 6


@per_scope
def totals(scope: Scope) -> list[t.Term]:
    """Those over all the rows of a list."""
    found: list[t.Term] = []
    row = t.Var("_total")
    for rows in leaves.collections(scope)[:MAX_LISTS]:
        sample = next(value[0] for value in scope.known(rows) if value)
        keys = (
            [k for k, v in sample.items() if is_number(v) and not leaves.is_identifier(str(k))]
            if isinstance(sample, dict)
            else []
        )
        parts = [row] if is_number(sample) else [field(row, key) for key in keys]
        products = [t.Binary("*", a, b) for n, a in enumerate(parts[:4]) for b in parts[n + 1 : 4]]
        made = [apply("len", rows)]
        made += [
            apply("sum", each(part, row, rows, kind="generator")) for part in (*parts, *products)
        ]
        made += [
            apply(name, each(part, row, rows))
            for part in parts
            for name in ("max", "min", "statistics.mean")
        ]
        for rank, term in enumerate(made):
            scope.bank.prices[term] = scope.bank.cost(rows) + 1.2 + rank / 20
        found += made
    return found


def filtered_totals(target: Target) -> Iterator[t.Term]:
    if not target.is_of(Number) or len(target.values) < 2:
        return
    for term in leaves.collections(target.scope)[:MAX_LISTS]:
        rows = open_rows(target.scope, term)
        parts = [x for x in leaves.numbers(rows.inner) if rows.row.name in x.free]
        for part in (t.Const(1), *parts):
            amounts = rows.inner.values(part)
            if not all(map(is_number, amounts)):
                continue
            places = [
                (span, values)
                for span, values in zip(rows.spans, target.wanted, strict=True)
                if span is not None and values
            ]

            def right(
                through: int, amounts: list[Any] = amounts, places: list[Any] = places
            ) -> bool:
                sums = (
                    (sum(amounts[n] for n in span if through >> n & 1), values)
                    for span, values in places
                )
                return all(
                    any(abs(float(total) - float(v)) < 0.006 for v in values)
                    for total, values in sums
                )

            for chosen in rows.filters(bool, right)[:1]:
                total = apply("len", rows.select(chosen))
                if part != t.Const(1):
                    total = apply(
                        "sum", each(part, rows.row, term, [x.term for x in chosen], "generator")
                    )
                total = total if target.is_of(int) else apply("round", total, t.Const(2))
                target.scope.bank.prices[total] = (
                    target.scope.bank.cost(term) + 1.5 + filters.cost(chosen)
                )
                yield total


def listings(target: Target) -> Iterator[t.Term]:
    if not target.is_of(list | tuple) or not any(target.values):
        return
    for term in leaves.collections(target.scope)[:MAX_LISTS]:
        rows = open_rows(target.scope, term)
        for part in (*leaves.data(rows.inner), *leaves.written(rows.inner)):
            if rows.row.name in part.free and (goal := _listed(rows, part, target)):
                for chosen in selection(rows, goal)[:1]:
                    listing = each(part, rows.row, term, [test.term for test in chosen])
                    price = target.scope.bank.cost(term) + 1 + filters.cost(chosen) / 2
                    ordered = apply("sorted", listing)
                    asked = (
                        "sort" in target.scope.bank.wording.text
                        or "alphabetical" in target.scope.bank.wording.text
                    )
                    target.scope.bank.prices |= {
                        listing: price,
                        ordered: price + (-0.5 if asked else 2),
                    }
                    yield from (listing, ordered)


def selection(rows: Rows, wanted: int) -> list[Filter]:
    """The filters that let through just these rows: the best, then its rivals."""
    return rows.filters(
        lambda through: not wanted & ~through, lambda through: through == wanted, wanted
    )


def selected(rows: Rows, found: list[Filter]) -> t.Term:
    best, *rivals = map(rows.select, found)
    return guard("agreed", best, *rivals, on=t.Const(f"which {rows.noun}s")) if rivals else best


def _listed(rows: Rows, part: t.Term, target: Target) -> int:
    """The rows whose part is in the wanted lists, or 0 if those hold anything else."""
    values = rows.inner.values(part)
    flags = [False] * len(values)
    for span, wanted in zip(rows.spans, target.wanted, strict=True):
        for item in wanted[0] if wanted and span is not None else ():
            index = next((n for n in span or () if not flags[n] and same(values[n], item)), None)
            if index is None:
                return 0
            flags[index] = True
    return bits(flags)
