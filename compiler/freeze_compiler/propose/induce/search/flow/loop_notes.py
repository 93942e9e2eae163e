"""What a loop leaves for the steps after it: each tool's rows, results and judged arguments."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from freeze_compiler.evidence.events import Event
from freeze_compiler.propose.induce.ir import statements as s
from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.ir.library import method
from freeze_compiler.propose.induce.search.flow.segment import Segment
from freeze_compiler.propose.induce.search.rows.lists import Rows
from freeze_compiler.propose.induce.search.scope import Scope
from freeze_compiler.propose.induce.search.values.leaves import is_prose

RESULT = t.Var("_result")  # stands for the call's result in a note


def with_notes(loop: s.For, scope: Scope, rows: Rows, shares: Sequence[list[Event]]) -> Segment:
    """The loop, taking notes. Those that nothing uses are pruned later."""
    setup: list[s.Statement] = []
    values = rows.inner.values(rows.row)
    scope = scope.knowing(loop.source)
    for tool in dict.fromkeys(call.tool for share in shares for call in share):
        made = [[(n, c) for n in x or () for c in shares[n] if c.tool == tool] for x in rows.spans]
        noted: dict[str, tuple[t.Term, list[list[object]]]] = {
            "results": (RESULT, [[call.result for _, call in here] for here in made])
        }
        if any(isinstance(one, s.If) and _calls(one, tool) for one in loop.body):
            noted["rows"] = rows.row, [[values[n] for n, _ in here] for here in made]
        for one in _judged(loop, tool):
            pairs: list[list[object]] = [
                [(values[n], c.arguments.get(one.name)) for n, c in x] for x in made
            ]
            if not is_prose([call.arguments.get(one.name) for here in made for _, call in here]):
                noted[f"{one.name}_choices"] = t.Display("tuple", (rows.row, one.value)), pairs
        notes = {}
        for name, (term, lists) in noted.items():
            notes[var := scope.fresh(f"{tool}_{name}")] = term
            scope = scope.binding(var, lists).knowing(var)
            scope.bank.priced(
                var, "rows that a loop acted on" if name == "rows" else "other note of a loop"
            )
            setup.append(s.Assign(var, t.Display("list", ())))
        loop = replace(loop, body=(*_noting(loop.body, tool, notes),))
    return Segment((*setup, loop), scope)


def is_a_note(term: t.Term) -> bool:
    return isinstance(term, t.Var) and term.name.rstrip("0123456789").endswith(
        ("_rows", "_results", "_choices")
    )


def _calls(statement: s.Statement, tool: str) -> list[t.Call]:
    return [call for call in statement.find(t.Call) if call.tool == tool]


def _judged(loop: s.For, tool: str) -> list[t.Keyword]:
    calls = _calls(loop, tool)
    return [x for x in calls[0].arguments if isinstance(x.value, t.Attr)] if len(calls) == 1 else []


def _noting(body: s.Body, tool: str, notes: Mapping[t.Var, t.Term]) -> Iterator[s.Statement]:
    for statement in body:
        match statement:
            case s.For():
                yield replace(statement, body=(*_noting(statement.body, tool, notes),))
            case s.If():
                yield s.map_bodies(statement, lambda arm: (*_noting(arm, tool, notes),))
            case s.Assign(result, t.Call(called)) if called == tool:
                yield statement
                for var, note in notes.items():
                    yield s.Do(method(var, "append", result if note == RESULT else note))
            case _:
                yield statement
