"""Which row of a list a write is about."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from freeze_compiler.evidence.events import Event
from freeze_compiler.evidence.matching import Index, same
from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.search.rows.lists import Rows, is_looped_over, open_rows
from freeze_compiler.propose.induce.search.rows.picks import pick, source_of
from freeze_compiler.propose.induce.search.scope import Scope, per_scope
from freeze_compiler.propose.induce.search.values import leaves


def deal(rows: Rows, due: Sequence[Event], span: range | None) -> dict[Event, int]:
    """Each write's row: the one whose values, or whose earlier writes' results, it uses."""
    if not span:
        return {}
    marks = []
    for mark in _marks(rows.inner, rows.row):
        values, name = rows.inner.values(mark), leaves.name_of(mark)
        own = values[span.start : span.stop]
        weight = 1 + 2 * leaves.is_identifier(name) + (len(set(map(repr, own))) == len(span))
        telling = len(span) == 1 and (leaves.varies(rows.inner, mark) or len(values) == 1)
        marks.append((name, own, Index(own), weight, telling))
    replies = Counter(repr(call.result) for call in due)
    unique = [call for call in due if replies[repr(call.result)] == 1]
    owners: dict[Event, int] = {}
    for call in due:
        scores: dict[int, float] = defaultdict(float)
        for name, own, index, weight, telling in marks:
            using = _used(call, own, index)
            for place in using if len(using) < len(span) or telling else ():
                scores[span[place]] += (weight + 3 * (name in call.arguments)) / len(using)
        for earlier in (one for one in unique if one in owners):
            scores[owners[earlier]] += 2 * _uses(call, earlier.result)
        taken = {n for earlier, n in owners.items() if earlier.tool == call.tool}
        # Of rows that look alike, a run gets to each in turn.
        last = max(owners.values(), default=-1)
        if ranks := [(it, n not in taken, n > last, -n) for n, it in scores.items() if it]:
            owners[call] = -max(ranks)[-1]
    return owners


def with_subject(scope: Scope, calls: Sequence[Sequence[Event]]) -> Scope:
    """The scope, knowing the row that each point's first call is about, if one rule picks it."""
    found = []
    lists = [x for x in leaves.collections(scope) if any(x.find(t.Read))][: leaves.MAX_LISTS]
    for term in lists if not scope.bank.exhausted else ():
        if is_looped_over(scope, term):
            continue
        rows = open_rows(scope, term)
        wanted: list[tuple[int, ...] | None] = []
        for here, span in zip(calls, rows.spans, strict=True):
            owners = deal(rows, here[:1], span).values()
            wanted.append(
                tuple(n - span.start for n in owners) if here and span is not None else None
            )
        if () not in wanted and (row := pick(scope, term, tuple(wanted))):
            found.append(row)
    about: dict[frozenset[str], t.Term] = {}
    for row in sorted(found, key=scope.bank.cost):
        about.setdefault(frozenset(read.tool for read in row.find(t.Read)), row)
    for row in about.values():
        if leaves.works(scope, row):
            scope = scope.knowing(rows=[row])
        elif source := source_of(row):  # the other points may have had no such row to act on
            scope = scope.knowing(scope.bank.priced(source, "list that a row was picked from"))
    return scope


@per_scope
def _marks(inner: Scope, row: t.Var) -> list[t.Term]:
    own = (leaf for leaf in leaves.scalars(inner) if row.name in leaf.free)
    return [leaf for leaf in own if not leaves.holds(inner, leaf, bool)]


def _uses(call: Event, value: Any) -> bool:
    if isinstance(value, dict):
        return any(_uses(call, v) for key, v in value.items() if leaves.is_identifier(str(key)))
    inside = isinstance(value, str) and len(value) > 3
    return value is not None and any(
        same(given, value, loosely=True) or (inside and isinstance(given, str) and value in given)
        for given in call.arguments.values()
    )


def _used(call: Event, values: Sequence[Any], index: Index) -> set[int]:
    """The places of the plain values that a call uses, as `_uses` would tell one by one."""
    given = [one for one in call.arguments.values() if one is not None]
    texts = "\0".join(one for one in given if isinstance(one, str))
    inside = {n for n, x in enumerate(values) if isinstance(x, str) and len(x) > 3 and x in texts}
    return inside.union(*map(index.places, given))
