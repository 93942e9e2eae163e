"""What a loop leaves for the steps after it: the rows that each tool got, and its results."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from freeze_compiler.evidence.events import Event
from freeze_compiler.ir import statements as s
from freeze_compiler.ir import terms as t
from freeze_compiler.ir.library import method
from freeze_compiler.search.flow.segment import Segment
from freeze_compiler.search.rows.lists import Rows
from freeze_compiler.search.scope import Scope


def with_notes(loop: s.For, scope: Scope, rows: Rows, shares: Sequence[list[Event]]) -> Segment:
    """The loop, taking notes. Those that nothing uses are pruned later."""
    setup: list[s.Statement] = []
    values = rows.inner.values(rows.row)
    for tool in dict.fromkeys(call.tool for share in shares for call in share):
        calls = [[(n, c) for n in x or () for c in shares[n] if c.tool == tool] for x in rows.spans]
        done, results = scope.fresh(f"{tool}_rows"), scope.fresh(f"{tool}_results")
        scope = scope.binding(done, [[values[n] for n, _ in here] for here in calls])
        scope = scope.binding(results, [[call.result for _, call in here] for here in calls])
        # Rows that all got this tool, or got another tool too, are known already.
        taken = (scope.values(one) for one in (loop.source, *scope.atoms))
        repeated = scope.values(done) in taken and not any(
            isinstance(x, s.If) and any(y.tool == tool for y in x.find(t.Call)) for x in loop.body
        )
        scope = scope.knowing(loop.source, results, *([] if repeated else [done]))
        setup += [s.Assign(var, t.Display("list", ())) for var in (done, results)]
        loop = replace(loop, body=(*_noting(loop.body, tool, {done: rows.row, results: None}),))
    return Segment((*setup, loop), scope)


def _noting(body: s.Body, tool: str, notes: Mapping[t.Var, t.Term | None]) -> Iterator[s.Statement]:
    """None stands for the call's result."""
    for statement in body:
        match statement:
            case s.For():
                yield replace(statement, body=(*_noting(statement.body, tool, notes),))
            case s.If(test, then, otherwise):
                yield s.If(
                    test, (*_noting(then, tool, notes),), (*_noting(otherwise, tool, notes),)
                )
            case s.Assign(result, t.Call(called)) if called == tool:
                yield statement
                yield from (s.Do(method(to, "append", x or result)) for to, x in notes.items())
            case _:
                yield statement
