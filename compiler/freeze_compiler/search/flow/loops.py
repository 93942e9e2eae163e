"""Writes that the runs made row by row, whether in a loop or one by one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from freeze_compiler.evidence.events import Event
from freeze_compiler.evidence.matching import same
from freeze_compiler.evidence.wording import words
from freeze_compiler.ir import statements as s
from freeze_compiler.ir import terms as t
from freeze_compiler.ir.library import method
from freeze_compiler.search.flow import holes
from freeze_compiler.search.flow.late import late_reads
from freeze_compiler.search.flow.order import leading
from freeze_compiler.search.flow.segment import Planner, Segment
from freeze_compiler.search.rows import filters
from freeze_compiler.search.rows.comparisons import bits
from freeze_compiler.search.rows.filters import Rows, open_rows
from freeze_compiler.search.rows.totals import selected, selection
from freeze_compiler.search.scope import Missing, Scope
from freeze_compiler.search.values import leaves

MAX_LISTS = 10
MAX_TRIED = 2
MAX_DEPTH = 3
Shares = list[list[Event]]  # the writes of each row


def loops(scope: Scope, plan: Planner, limit: float, *, filtered: bool) -> Iterator[Segment]:
    """Those whose rows a filter finds, or those that leave it to their body which rows to skip."""
    late = late_reads(scope)
    scope = late.scope
    found: list[tuple[float, int, t.Term, Rows, Shares]] = []
    for term in (
        leaves.collections(scope)[:MAX_LISTS]
        if not scope.bank.exhausted and scope.depth < MAX_DEPTH
        else ()
    ):
        if Missing.FAILED in scope.values(term) or not _may_feed(scope, term):
            continue
        rows = open_rows(scope, term)
        for shares in _shares(rows):
            source, price, exact = _source(rows, shares)
            if exact == filtered:
                found.append((price, len(found), source, rows, shares))
    for *_, source, rows, shares in sorted(found)[:MAX_TRIED]:
        if segment := _loop(rows, source, shares, plan, limit):
            yield Segment((*late.body, *segment.body), segment.scope)


def listed_loops(scope: Scope, plan: Planner, limit: float) -> Iterator[Segment]:
    """One tool called for each of a list of values that the model thought of."""
    calls = [point.due[0] for point in scope.points if point.due]
    groups = [leading(scope, point, {calls[0].tool}) for point in scope.points]
    if len({len(group) for group in groups}) < 2 or max(map(len, groups)) < 2 or limit <= 1:
        return
    for name in calls[0].arguments:
        lists = [[call.arguments.get(name) for call in group] for group in groups]
        if all(len(set(map(repr, values))) == len(values) for values in lists):
            decision, after = list_decision(scope, calls[0].tool, name, lists)
            if not decision.fields[0].options and leaves.is_identifier(name):
                return  # a model cannot know ids that it is not offered
            rows = open_rows(after, t.Attr(decision.target, name))
            shares = [[call] for group in groups for call in group]
            if segment := _loop(rows, rows.term, shares, plan, 1):
                yield Segment((decision, *segment.body), segment.scope)
            return


def list_decision(
    scope: Scope, tool: str, name: str, lists: Sequence[list[Any]]
) -> tuple[s.Decide, Scope]:
    target, found = scope.fresh("choice"), holes.offered(scope, lists)
    chosen = {s.Field(name, None, holes.column(*found) if found else None, many=True): lists}
    question = f"List each {name} to {tool.replace('_', ' ')}, in the order to try them."
    reason = f"The agent drew up its own list for {tool}, which no input or result gives."
    decision = holes.decide(scope, target, chosen, "open-list", question, reason)
    return decision, holes.decided(scope, target, chosen)


def _may_feed(scope: Scope, term: t.Term) -> bool:
    """A quick test: the list has rows where writes are due, and no loop around is over it."""
    pairs = list(zip(scope.points, scope.values(term), strict=True))
    looping = [row for row in scope.rows if isinstance(row, t.Var)]
    if any(
        scope.value(row, p) in rows
        for row in looping
        for p, rows in pairs
        if isinstance(rows, list | tuple)
    ):
        return False
    return any(point.due and rows and not isinstance(rows, Missing) for point, rows in pairs)


def _shares(rows: Rows) -> Iterator[Shares]:
    """Ways to deal the leading writes out to the rows, those with most tools first."""
    scope = rows.outer
    marks = [
        x
        for x in leaves.scalars(rows.inner)
        if rows.row.name in x.free and not leaves.holds(rows.inner, x, bool)
    ]
    dealt = [
        _deal(rows, marks, point.due, span)
        for point, span in zip(scope.points, rows.spans, strict=True)
    ]
    known = [p for p, span in zip(scope.points, rows.spans, strict=True) if span is not None]
    calls = [call for point in known for call in point.due]
    owners = {call: row for deal in dealt for call, row in deal.items()}
    tools = [
        tool
        for tool in dict.fromkeys(c.tool for c in calls)
        if all(c in owners for c in calls if c.tool == tool)
    ]
    once = [
        tool
        for tool in tools[1:]
        if all(sum(c.tool == tool for c in p.due) <= 1 for p in scope.points)
    ]
    for chosen in dict.fromkeys((frozenset(tools), frozenset(tools) - set(once))):
        shares: Shares = [[] for _ in rows.inner.points]
        for point in known:
            for call in leading(scope, point, chosen):
                shares[owners[call]].append(call)
        if _is_a_loop(rows, shares):
            yield shares


def _deal(
    rows: Rows, marks: list[t.Term], due: Sequence[Event], span: range | None
) -> dict[Event, int]:
    """The row that each write is about: the one whose values, or earlier writes' results, it uses."""
    owners: dict[Event, int] = {}
    for call in due if span else ():
        scores = dict.fromkeys(span or (), 0.0)
        for mark in marks:
            values = rows.inner.values(mark)
            using = [n for n in scores if _uses(call, values[n])]
            if len(using) < len(scores) or (len(scores) == 1 and leaves.varies(rows.inner, mark)):
                for n in using:
                    scores[n] += 1 / len(using)
        for earlier, n in owners.items():
            unique = sum(same(other.result, earlier.result) for other in due) == 1
            scores[n] += 2 * (unique and _uses(call, earlier.result))
        taken = {n for earlier, n in owners.items() if earlier.tool == call.tool}
        best = max(scores, key=lambda n: (scores[n], n not in taken))
        if scores[best]:
            owners[call] = best
    return owners


def _uses(call: Event, value: Any) -> bool:
    if isinstance(value, dict):
        return any(
            _uses(call, part) for key, part in value.items() if leaves.is_identifier(str(key))
        )
    inside = isinstance(value, str) and len(value) > 3
    return value is not None and any(
        same(given, value, loosely=True) or (inside and isinstance(given, str) and value in given)
        for given in call.arguments.values()
    )


def _is_a_loop(rows: Rows, shares: Shares) -> bool:
    """Some run acted on two rows, or else the task or an agent's code says that it would have."""
    scope, bank = rows.outer, rows.outer.bank
    tools = {read.tool for read in rows.term.find(t.Read)}
    for point, span in zip(scope.points, rows.spans, strict=True):
        if span is None and not any(call.tool in tools for call in point.run.reads):
            return False
    if rows.spans.count(None) * 2 > len(rows.spans) + 1:
        return False
    counts = [sum(bool(shares[n]) for n in span) for span in rows.spans if span is not None]
    if not any(counts):
        return False
    if max(counts) > 1:
        return True
    if scope.depth and not rows.term.free:
        return False
    written = {call.tool for share in shares for call in share}
    looped = any(
        isinstance(step, t.Clause) and tools & {read.tool for read in step.source.find(t.Read)}
        for site in bank.code.sites
        if site.call.tool in written
        for step in site.path
    )
    records = leaves.holds(rows.inner, rows.row, dict) or (not tools and all(shares))
    said = records and bank.wording.wants_all(words(rows.noun))
    return (looped and records and not bank.wording.order) or said


def _source(rows: Rows, shares: Shares) -> tuple[t.Term, float, bool]:
    """What to loop over, its price, and whether that is just the rows that were acted on."""
    bank = rows.outer.bank
    price = (
        bank.cost(rows.term)
        + 0.3 * rows.spans.count(None)
        - 0.5 * len({c.tool for x in shares for c in x})
    )
    price -= 1.5 * len(bank.wanted.intersection(rows.term.nodes))
    price -= (
        2
        * len(set(map(repr, bank.stated_constants(rows.term))))
        * (rows.term not in bank.reads)
        * 0.25
    )
    wanted = bits(shares)
    if found := selection(rows, wanted):
        needed = tuple(test for test in found[0] if test.true != rows.everything)
        return selected(rows, found), price + filters.cost(needed) / 2, True
    # Tests that an agent wrote may at least narrow what is left to judge.
    found = rows.filters(bool, lambda through: not wanted & ~through, wanted)
    return rows.select(tuple(x for x in found[0] if x.written)), price, False


def _loop(
    rows: Rows, source: t.Term, shares: Shares, plan: Planner, limit: float
) -> Segment | None:
    outer = rows.outer
    kept = [
        replace(point, due=tuple(share), epoch=share[0].epoch if share else point.epoch)
        for span, chosen in zip(rows.spans, outer.values(source), strict=True)
        for point, share in ((rows.inner.points[n], shares[n]) for n in span or ())
        if isinstance(chosen, list | tuple) and point.variables[rows.row.name] in chosen
    ]
    # Inside the loop, a row picked from the same list is a chance fit for the loop's own.
    inner = rows.inner.only(kept)
    others = [x for x in inner.atoms if x.free or rows.term not in x.nodes]
    inner = replace(inner, atoms=tuple(others), rows=tuple(x for x in inner.rows if x in others))
    body = plan(inner, False, limit) if kept else None
    if body is None or sum(len(point.due) for point in kept) != sum(map(len, shares)):
        return None
    if not any(rows.row.name in one.free for one in body.body):
        return None
    tools = {call.tool for share in shares for call in share}
    made = [
        leading(outer, point, tools) if span is None else [call for n in span for call in shares[n]]
        for point, span in zip(outer.points, rows.spans, strict=True)
    ]
    after = outer.only(point.after(calls) for point, calls in zip(outer.points, made, strict=True))
    loop = Segment((s.For(rows.row, source, body.body),), after)
    return _collecting(rows, shares, loop)


def _collecting(rows: Rows, shares: Shares, loop: Segment) -> Segment:
    """The loop, noting each tool's rows and results for what follows. Unused notes are pruned."""
    scope, statement = loop.scope, loop.body[0]
    setup: list[s.Statement] = []
    for tool in dict.fromkeys(call.tool for share in shares for call in share):
        calls = [
            [(n, c) for n in span or () for c in shares[n] if c.tool == tool] for span in rows.spans
        ]
        done, results = scope.fresh(f"{tool}_rows"), scope.fresh(f"{tool}_results")
        scope = scope.binding(
            done, [[rows.inner.points[n].variables[rows.row.name] for n, _ in x] for x in calls]
        )
        scope = scope.binding(results, [[call.result for _, call in here] for here in calls])
        scope = scope.knowing(done, results)
        setup += [s.Assign(var, t.Display("list", ())) for var in (done, results)]
        statement = _noting(statement, tool, {done: rows.row, results: None})
    return Segment((*setup, statement), scope)


def _noting(statement: s.Statement, tool: str, notes: dict[t.Var, t.Term | None]) -> s.Statement:
    def noted(body: s.Body) -> Iterator[s.Statement]:
        for one in body:
            yield _noting(one, tool, notes)
            if (
                isinstance(one, s.Assign)
                and isinstance(one.value, t.Call)
                and one.value.tool == tool
            ):
                yield from (
                    s.Do(method(to, "append", what or one.target)) for to, what in notes.items()
                )

    if isinstance(statement, s.For):
        return replace(statement, body=(*noted(statement.body),))
    if isinstance(statement, s.If):
        return s.If(statement.test, (*noted(statement.then),), (*noted(statement.otherwise),))
    return statement
