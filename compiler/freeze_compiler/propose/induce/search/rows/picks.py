"""A value of one row of a list: the only, first, last, least or greatest that passes."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import reduce
from itertools import product
from operator import and_
from typing import Any

from freeze.trace.likeness import is_number
from freeze_compiler.evidence.matching import same
from freeze_compiler.propose.induce.ir import statements as s
from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.ir.building import field, function, substitute
from freeze_compiler.propose.induce.ir.library import PICKS, applied, guard
from freeze_compiler.propose.induce.ir.node import Node
from freeze_compiler.propose.induce.search.comparisons import extreme, ranks, ranks_by_count
from freeze_compiler.propose.induce.search.predicates.measuring import among
from freeze_compiler.propose.induce.search.rows import filters
from freeze_compiler.propose.induce.search.rows.filters import Filter
from freeze_compiler.propose.induce.search.rows.lists import Rows, is_looped_over, open_rows
from freeze_compiler.propose.induce.search.scope import Missing, Scope, per_scope
from freeze_compiler.propose.induce.search.values import leaves, times
from freeze_compiler.propose.induce.search.values.target import Target

EVIDENCE = 4.0  # the bits that a rule needs for each unit by which it is implausible


@dataclass(frozen=True)
class Rule:
    name: str
    cost: float
    key: t.Term | None = None


def picks(target: Target) -> Iterator[t.Term]:
    scope = target.scope
    lists = [rows for rows in leaves.collections(scope) if _keys_holding(target, rows)]
    for term in [rows for rows in lists if not is_looped_over(scope, rows)][: leaves.MAX_LISTS]:
        for key in _keys_holding(target, term):
            wanted = tuple(
                _rows_holding(rows, key, values) if values else None
                for rows, values in zip(scope.values(term), target.wanted, strict=True)
            )
            for variant in _variants(wanted, target):
                if row := pick(scope, term, variant):
                    yield row if key is None else field(row, key)


def picked(node: Node) -> list[t.Term]:
    """The rows that a term picks for itself, each with the rivals that guard it."""
    if isinstance(node, t.Apply):
        own = node.arguments[0] if applied(node) == "agreed" else node
        if applied(own) in PICKS or (applied(own) in ("min", "max") and node.keywords):
            return [node]
        if own is not node:
            return picked(own)
    if isinstance(node, t.Comprehension | t.Lambda | s.Block):
        return []
    return [row for child in node.children for row in picked(child)]


def source_of(row: t.Term) -> t.Term | None:
    """The filtered list that a row was picked from."""
    rows = row.children[1]
    rows = rows.children[1] if applied(row) == "agreed" else rows
    return rows if isinstance(rows, t.Comprehension) and rows.kind == "list" else None


@per_scope
def pick(scope: Scope, term: t.Term, wanted: tuple[tuple[int, ...] | None, ...]) -> t.Term | None:
    """A term for one of the wanted rows of a list at each point; None there means any row."""
    rows = open_rows(scope, term)
    places = [
        (span, sum(1 << span[index] for index in indices))
        for span, indices in zip(rows.spans, wanted, strict=True)
        if span is not None and indices is not None
    ]
    if not places or not all(goal for _, goal in places):
        return None
    goals = sum(goal for _, goal in places)
    kept = goals if goals.bit_count() == len(places) else None

    def viable(through: int) -> bool:
        return all(through & goal for _, goal in places)

    found: list[tuple[float, Rule, list[Filter]]] = []
    for rule in rules(rows):
        if found and rule.cost > found[0][0] + filters.MARGIN:
            break
        choose = _chooser(rows, rule)

        def right(through: int, choose: Callable[[list[int]], int] = choose) -> bool:
            return all(goal & choose(among(span, through)) for span, goal in places)

        options = filters.of_rows(rows, viable, right, kept)
        if options and _surprise(rows, options[0], places) >= EVIDENCE * (rule.cost - 1.2):
            found.append((rule.cost + filters.cost(options[0], rows.everything), rule, options))
            found.sort(key=lambda entry: entry[0])
    return _term(rows, found) if found else None


def _surprise(rows: Rows, chosen: Filter, places: list[tuple[range, int]]) -> float:
    """How unlikely it is, in bits, to pick the right rows by chance."""
    through = reduce(and_, (test.true for test in chosen), rows.everything)
    values = rows.inner.values(rows.row)
    lists = {repr(values[span.start : span.stop]): span for span, _ in places}  # each counts once
    return sum(math.log2(len(among(span, through))) for span in lists.values())


def _term(rows: Rows, found: list[tuple[float, Rule, list[Filter]]]) -> t.Term:
    price, rule, (best, *doubts) = found[0]

    def spelt(rule: Rule, chosen: Filter) -> t.Term:
        key = {"key": function(rows.row, rule.key)} if rule.key else {}
        return guard(rule.name, rows.select(chosen), t.Const(rows.noun), **key)

    rivals = [spelt(rule, doubt) for doubt in doubts]
    for other_price, other, (chosen, *_) in found[1:]:
        implied = rule.name == "only" and set(chosen) == set(best)
        if other_price < price + filters.MARGIN - 0.05 and not implied:
            rivals.append(spelt(other, chosen))
    term = spelt(rule, best)
    if rivals:
        term = guard("agreed", term, *rivals[:2], on=t.Const(f"which {rows.noun}"))
    bank = rows.outer.bank
    bank.priced(term, "pick", rows.term, plus=price / 2)
    reads = (x for x in rows.inner.atoms if x != rows.row and rows.row.name in x.free)
    bank.lookups[term] = [substitute(read, {rows.row.name: term}) for read in reads]
    return term


def rules(rows: Rows) -> list[Rule]:
    """The ways to pick, each the cheaper the more the task or an agent's code speaks for it."""
    inner, wording = rows.inner, rows.inner.bank.wording

    def own(terms: Iterable[t.Term]) -> list[t.Term]:
        keys = (key for key in terms if rows.row.name in key.free and leaves.works(inner, key))
        return [key for key in keys if None not in inner.known(key)]

    dated = [key for key in own(leaves.scalars(inner)) if all(map(_is_a_time, inner.known(key)))]
    written = own(key for piece in inner.bank.code.keys for key in inner.fill(piece))
    numeric = [x for x in own(leaves.numbers(inner)) if not leaves.is_identifier(leaves.name_of(x))]
    asked = {key: extreme(wording, leaves.name_of(key)) for key in numeric}
    order = {"earliest": "least", "latest": "greatest"}.get(wording.order) if dated else None
    ranked = order or any(asked.values()) or (numeric and ranks(wording))
    found = [Rule("only", 1.2 if ranked else 0.3), Rule("first", 1.5), Rule("last", 2.2)]
    for key, name in product(dict.fromkeys((*written, *dated, *numeric)), ("least", "greatest")):
        mentioned = wording.mentions(leaves.name_of(key))
        wanted = order if key in dated else asked.get(key)
        price = (
            0.3 if wanted == name else 3.0 if wanted else 1.9 if mentioned or key in dated else 2.8
        )
        if key in written and not wanted:
            price = 0.9 + 0.6 * (extreme(wording) not in ("", name))
        if not wanted and key not in written and ranks_by_count(wording, rows.noun):
            price += 2
        found.append(Rule(name, price - 0.1 * (mentioned + (key in written)), key))
    return sorted(found, key=lambda rule: rule.cost)


def _is_a_time(value: Any) -> bool:
    return isinstance(value, date) or bool(
        re.fullmatch(rf"{times.ISO.pattern}|\d\d:\d\d", str(value))
    )


def _chooser(rows: Rows, rule: Rule) -> Callable[[list[int]], int]:
    """From some rows' numbers, the bit of the one that a rule picks, or 0."""
    keys = rows.inner.values(rule.key) if rule.key else []

    def choose(numbers: list[int]) -> int:
        if rule.key and numbers:
            if any(isinstance(keys[n], Missing) for n in numbers):
                return 0
            mark = (min if rule.name == "least" else max)(keys[n] for n in numbers)
            numbers = [n for n in numbers if keys[n] == mark]
        if not numbers or (len(numbers) > 1 and rule.name not in ("first", "last")):
            return 0
        return 1 << numbers[-1 if rule.name == "last" else 0]

    return choose


def _keys_holding(target: Target, term: t.Term) -> list[Any]:
    """The fields of a list's rows in which the seeds stand. None stands for the row itself."""
    keys: dict[Any, None] = {}
    for point, value in target.seeds:
        rows = target.scope.value(term, point)
        for row in rows if isinstance(rows, list | tuple) else ():
            keys |= {k: None for k, part in _parts(row).items() if same(part, value, loosely=True)}
    fixed = len(target.values) == 1 and (len(target.seeds) > 1 or not is_number(target.values[0]))
    return [] if fixed and target.scope.bank.wording.states(target.values[0]) else list(keys)


def _parts(row: Any) -> dict[Any, Any]:
    fields = (
        row if isinstance(row, dict) else dict(enumerate(row)) if isinstance(row, tuple) else {}
    )
    return {**fields, None: row}


def _rows_holding(rows: Any, key: Any, values: Sequence[Any]) -> tuple[int, ...]:
    if not isinstance(rows, list | tuple):
        return ()
    parts = (_parts(row).get(key) for row in rows)
    return tuple(
        n for n, part in enumerate(parts) if any(same(part, v, loosely=True) for v in values)
    )


def _variants(
    wanted: tuple[tuple[int, ...] | None, ...], target: Target
) -> Iterator[tuple[tuple[int, ...] | None, ...]]:
    """An argument of a read need not be explained in the same way in every run."""
    yield wanted
    tools = target.scope.bank.evidence.tools
    if target.tool and tools[target.tool].effect == "read" and () in wanted:
        yield tuple(indices or None for indices in wanted)
