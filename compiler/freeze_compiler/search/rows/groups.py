"""A dict with an entry for each kind of row: how many there are, their sum, or their ids."""

from collections.abc import Iterator

from freeze_compiler.ir import terms as t
from freeze_compiler.ir.building import canonical, each
from freeze_compiler.ir.library import apply
from freeze_compiler.search.rows import filters
from freeze_compiler.search.rows.lists import MAX_LISTS, Rows, open_rows
from freeze_compiler.search.tests import tests
from freeze_compiler.search.values import leaves
from freeze_compiler.search.values.target import Target

KIND = t.Var("_kind")


def groups(target: Target) -> Iterator[t.Term]:
    if not target.is_of(dict) or not any(target.values):
        return
    bank, kinds = target.scope.bank, {kind for value in target.values for kind in value}
    for term in leaves.collections(target.scope)[:MAX_LISTS]:
        rows = open_rows(target.scope, term)
        own = [leaf for leaf in leaves.scalars(rows.inner) if rows.row.name in leaf.free]
        stated = [(test,) for test in tests(rows.inner, rows.row) if test.stated or test.written]
        for key in (leaf for leaf in own if kinds <= set(rows.inner.known(leaf))):
            for chosen in ((), *stated):
                for grouped in filter(
                    target.reaches, _grouped(rows, rows.select(chosen), key, own)
                ):
                    bank.prices[grouped] = bank.cost(term) + 2 + filters.cost(chosen) / 4
                    yield grouped


def _grouped(rows: Rows, source: t.Term, key: t.Term, parts: list[t.Term]) -> Iterator[t.Term]:
    yield apply("dict", apply("collections.Counter", each(key, rows.row, source)))
    kinds = t.Clause(KIND, apply("sorted", each(key, rows.row, source, kind="set")))
    alike = [t.Binary("==", key, KIND)]
    for part in parts:
        entry = each(part, rows.row, source, alike)
        if part in leaves.numbers(rows.inner):
            total = apply("sum", each(part, rows.row, source, alike, "generator"))
            entry = (
                total if leaves.holds(rows.inner, part, int) else apply("round", total, t.Const(2))
            )
        yield canonical(t.Comprehension("dict", t.Pair(KIND, entry), (kinds,)))
