"""Writes that the runs made row by row, whether in a loop or one by one."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from freeze_compiler.evidence.events import Event
from freeze_compiler.evidence.wording import words
from freeze_compiler.propose.induce.ir import statements as s
from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.ir.library import PICKS, applied, guard
from freeze_compiler.propose.induce.search import comparisons
from freeze_compiler.propose.induce.search.flow.loop_notes import with_notes
from freeze_compiler.propose.induce.search.flow.order import leading
from freeze_compiler.propose.induce.search.flow.segment import Planner, Segment
from freeze_compiler.propose.induce.search.flow.subjects import deal
from freeze_compiler.propose.induce.search.predicates.measuring import bits
from freeze_compiler.propose.induce.search.rows import filters
from freeze_compiler.propose.induce.search.rows.lists import Rows, is_looped_over, open_rows
from freeze_compiler.propose.induce.search.rows.totals import selected
from freeze_compiler.propose.induce.search.scope import Missing, Point, Scope
from freeze_compiler.propose.induce.search.values import leaves

MAX_DEPTH = 3
Shares = list[list[Event]]  # the writes of each row


@dataclass(frozen=True, eq=False)
class Loop:
    """A way to see the next writes as a loop, before its body is planned."""

    rows: Rows
    shares: Shares
    source: t.Term
    price: float = 0.0
    filtered: bool = True  # whether the source has just the rows that were acted on

    @property
    def is_evident(self) -> bool:
        """Whether the runs called a tool for different numbers of rows, as no fixed steps do."""
        made = [
            Counter(tool for n in span or () for tool in {call.tool for call in self.shares[n]})
            for span in self.rows.spans
        ]
        return any(len({count[tool] for count in made} - {0}) > 1 for one in made for tool in one)

    @property
    def is_asked_for(self) -> bool:
        """Whether the task says "each" of these rows, so that one a run is only chance."""
        scope = self.rows.outer
        if scope.depth or not self.rows.are_records or max(_counts(self.rows, self.shares)) > 1:
            return False
        wording, few = scope.bank.wording, len(scope.points) < 3
        unnamed = few and not wording.order and wording.says_each(frozenset())
        return wording.says_each(words(self.rows.noun)) or unnamed

    def planned(self, plan: Planner, limit: float) -> Segment | None:
        rows, outer = self.rows, self.rows.outer
        inner = self._inside()
        complete = sum(len(point.due) for point in inner.points) == sum(map(len, self.shares))
        body = plan(inner, False, limit) if complete else None
        if body is None or not any(rows.row.name in one.free for one in body.body):
            return None
        tools = {call.tool for share in self.shares for call in share}
        after = outer.only(
            point.after(
                leading(outer, point, tools)  # a run that searched otherwise is taken on trust
                if span is None
                else [call for n in span for call in self.shares[n]]
            )
            for point, span in zip(outer.points, rows.spans, strict=True)
        )
        unshown = max(_counts(rows, self.shares)) < 2 and not self.is_asked_for and not outer.depth
        source = guard("sole", self.source) if unshown else self.source  # no run had a second turn
        if unshown and all(outer.known(self.source)):  # and none went without a turn
            source = t.Display("list", (guard("only", self.source, t.Const(rows.noun or "row")),))
        return with_notes(s.For(rows.row, source, body.body), after, rows, self.shares)

    def _inside(self) -> Scope:
        rows = self.rows
        points = []
        for span, chosen in zip(rows.spans, rows.outer.values(self.source), strict=True):
            for n in span if span and isinstance(chosen, list | tuple) else ():
                point, share = rows.inner.points[n], self.shares[n]
                if point.variables[rows.row.name] in chosen:
                    epoch = share[0].epoch if share else point.epoch
                    points.append(replace(point, due=tuple(share), epoch=epoch))
        # In the loop, a row picked from the same list would be a chance fit for the loop's own.
        atoms = tuple(x for x in rows.inner.atoms if x.free or rows.term not in x.nodes)
        in_hand = tuple(row for row in rows.inner.rows if row in atoms)
        return replace(rows.inner, points=tuple(points), atoms=atoms, rows=in_hand)


def loops(scope: Scope) -> list[Loop]:
    """The most plausible first."""
    found: list[Loop] = []
    for term in leaves.best_lists(scope):
        if scope.bank.exhausted or scope.depth >= MAX_DEPTH:
            break
        if Missing.FAILED not in scope.values(term) and not is_looped_over(scope, term):
            rows = open_rows(scope, term)
            found += (_loop(rows, shares) for shares in _shares(rows) if _is_a_loop(rows, shares))
    return sorted(filter(_is_plausible, found), key=lambda loop: (not loop.filtered, loop.price))


def _is_plausible(loop: Loop) -> bool:
    if max(_counts(loop.rows, loop.shares)) == 1:  # then not if the one row is simply picked
        tested = (x for one in loop.source.find(t.Clause) for test in one.tests for x in test.nodes)
        tool = next((read.tool for read in loop.rows.term.find(t.Read)), None)
        alike = {x for x in tested if any(read.tool == tool for read in x.find(t.Read))}
        own = (x for x in loop.source.nodes if loop.rows.term in x.nodes or x in alike)
        picks = (x for x in own if applied(x) in PICKS)
        return (loop.filtered or loop.is_asked_for) and not any(picks)
    tools = {call.tool for share in loop.shares for call in share}
    return loop.filtered or tools.isdisjoint(loop.rows.outer.bank.code.trying)


def _shares(rows: Rows) -> Iterator[Shares]:
    """Ways to deal the next writes out to the rows: with a last, single write, and without."""
    scope = rows.outer
    known = {p: span for p, span in zip(scope.points, rows.spans, strict=True) if span is not None}
    owners = {call: n for p, span in known.items() for call, n in deal(rows, p.due, span).items()}
    calls = [call for point in known for call in point.due]
    tools = {call.tool for call in calls} - {call.tool for call in calls if call not in owners}
    tools -= _opening(list(known))
    closing = {
        tool
        for tool in tools
        if all(tool not in [call.tool for call in point.due[:-1]] for point in known)
        if all(point.due[-1].tool == tool for point in known if len(point.due) > 1)
    }
    for chosen in dict.fromkeys((frozenset(tools), frozenset(tools - closing))):
        shares: Shares = [[] for _ in rows.inner.points]
        for call in (call for point in known for call in leading(scope, point, chosen)):
            shares[owners[call]].append(call)
        yield shares


def _opening(points: list[Point]) -> set[str]:
    """A tool that every run calls first and once only, ahead of calls that it repeats."""
    orders = [[call.tool for call in point.due] for point in points]
    repeats = any(len(set(order)) < len(order) for order in orders)
    firsts = {order[0] if order else "" for order in orders}
    once = len(firsts) == 1 and all(order and order[0] not in order[1:] for order in orders)
    return firsts if once and repeats and orders[1:] else set()


def _counts(rows: Rows, shares: Shares) -> list[int]:
    return [sum(bool(shares[n]) for n in span) for span in rows.spans if span is not None]


def _is_a_loop(rows: Rows, shares: Shares) -> bool:
    """Some run acted on two rows, or else the task or an agent's code says that it would have."""
    scope, wording = rows.outer, rows.outer.bank.wording
    tools = {read.tool for read in rows.term.find(t.Read)}
    unknown = [p for p, span in zip(scope.points, rows.spans, strict=True) if span is None]
    written = {call.tool for share in shares for call in share}
    # A run that neither searched nor wrote went another way.
    searched = all(any(x.tool in tools | written for x in (*p.run.reads, *p.due)) for p in unknown)
    if not any(shares) or not searched or 2 * len(unknown) > len(rows.spans) + 1:
        return False
    if max(_counts(rows, shares)) > 1:
        return True
    if scope.depth and not rows.term.free:
        return False
    if not rows.are_records and (tools or not all(shares)):
        return False
    paths = (step for x in scope.bank.code.sites if x.call.tool in written for step in x.path)
    looped = any(
        x.tool in tools for step in paths if isinstance(step, t.Clause) for x in step.find(t.Read)
    )
    said = wording.wants_all(words(rows.noun)) or (looped and not wording.order)
    return said and not comparisons.ranks(wording)


def _loop(rows: Rows, shares: Shares) -> Loop:
    bank, term, wanted = rows.outer.bank, rows.term, bits(shares)
    price = min(bank.cost(term), 4.0) + 0.3 * rows.spans.count(None)
    price -= 0.5 * len({call.tool for share in shares for call in share})
    price -= 0.5 * len(bank.stated_constants(term))
    if found := filters.selection(rows, wanted):
        price += filters.cost(found[0], rows.everything) / 2
        return Loop(rows, shares, selected(rows, found), price)
    # The tests that an agent wrote may at least narrow what is left to judge.
    loose = filters.of_rows(rows, bool, lambda through: not wanted & ~through, wanted)[0]
    source = rows.select([test for test in loose if test.written or test.stated])
    return Loop(rows, shares, source, price, filtered=False)
