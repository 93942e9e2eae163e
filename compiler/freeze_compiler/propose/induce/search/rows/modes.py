"""The value that most or fewest of a list's rows have, such as the person with the fewest jobs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from freeze.trace.likeness import is_number
from freeze_compiler.evidence.matching import same
from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.ir.building import each, function
from freeze_compiler.propose.induce.ir.library import apply, guard
from freeze_compiler.propose.induce.search.comparisons import extreme, ranks_by_count
from freeze_compiler.propose.induce.search.rows import filters
from freeze_compiler.propose.induce.search.rows.lists import Rows, open_rows
from freeze_compiler.propose.induce.search.rows.picks import picked
from freeze_compiler.propose.induce.search.rows.totals import ONE, selected
from freeze_compiler.propose.induce.search.values import leaves
from freeze_compiler.propose.induce.search.values.target import Target

KIND = t.Var("_kind")


def modes(target: Target) -> Iterator[t.Term]:
    bank = target.scope.bank
    rule = extreme(bank.wording)
    for term in leaves.best_lists(target.scope) if rule and target.is_of(str) else ():
        rows = open_rows(target.scope, term)
        if not rows.are_records:
            continue
        fields = (x for x in leaves.data(rows.inner) if x.free == {rows.row.name})
        own = [x for x in fields if leaves.works(rows.inner, x)]
        numbers = (x for x in own if x in leaves.numbers(rows.inner))
        amounts = [x for x in numbers if extreme(bank.wording, leaves.name_of(x), reach=4)]
        for key in (x for x in own if leaves.holds(rows.inner, x, str)):
            kinds = rows.inner.values(key)
            if len(set(kinds)) == len(kinds) or set(kinds).isdisjoint(target.values):
                continue
            for amount in amounts or [ONE]:
                if found := _filters(rows, kinds, rows.inner.values(amount), rule, target):
                    of_kind = [t.Binary("==", key, KIND)]
                    total = each(amount, rows.row, selected(rows, found), of_kind, "generator")
                    every = apply("sorted", each(key, rows.row, term, kind="set"))
                    label = t.Const(leaves.name_of(key).replace("_", " "))
                    best = guard(rule, every, label, key=function(KIND, apply("sum", total)))
                    price = filters.cost(found[0], rows.everything) / 2
                    price -= amount == ONE and ranks_by_count(bank.wording, rows.noun)
                    yield bank.priced(best, "most or fewest", term, plus=price)


def _filters(
    rows: Rows, kinds: Sequence[str], amounts: Sequence[Any], rule: str, target: Target
) -> list[filters.Filter]:
    pairs = zip(rows.spans, target.wanted, strict=True)
    places = [(span, wanted) for span, wanted in pairs if span is not None and wanted]

    def right(through: int) -> bool:
        for span, wanted in places:
            totals: Counter[str] = Counter(dict.fromkeys((kinds[n] for n in span), 0))
            for n in span:
                totals[kinds[n]] += amounts[n] * (through >> n & 1)
            mark = (max if rule == "greatest" else min)(totals.values(), default=0)
            best = [kind for kind, total in totals.items() if total == mark]
            if len(best) != 1 or not any(same(best[0], one, loosely=True) for one in wanted):
                return False
        return True

    known = all(map(is_number, amounts))  # a look-up may have been made for some rows only
    found = filters.of_rows(rows, bool, right) if len(places) > 1 and known else []
    # With the wanted row left out by name, its kind has the fewest rows, whatever the data.
    return [] if found and any(picked(test.term) for test in found[0]) else found
