"""Explains a call's arguments, or the parts of the answer, and opens a decision for the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from freeze_compiler.evidence.events import Event
from freeze_compiler.evidence.labels import labels
from freeze_compiler.evidence.matching import same
from freeze_compiler.propose.induce.ir import statements as s
from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.ir.building import each, field, named
from freeze_compiler.propose.induce.ir.library import guard
from freeze_compiler.propose.induce.search.explain import agreeing, capped, explain
from freeze_compiler.propose.induce.search.flow import holes
from freeze_compiler.propose.induce.search.reads.discover import usable
from freeze_compiler.propose.induce.search.rows.picks import picked, source_of
from freeze_compiler.propose.induce.search.scope import Scope
from freeze_compiler.propose.induce.search.values import leaves
from freeze_compiler.propose.induce.search.values.target import Target

Columns = Mapping[str, Sequence[Any]]  # each name's value at each point


@dataclass(frozen=True)
class Solved:
    before: s.Body  # the decisions that it takes
    terms: dict[str, t.Term]
    scope: Scope


def columns(scope: Scope, calls: Sequence[Event]) -> Columns:
    parameters = scope.bank.evidence.parameters(calls[0].tool)
    return {
        name: [call.arguments.get(name, schema.get("default")) for call in calls]
        for name, schema in parameters.items()
        if any(name in call.arguments for call in calls)
    }


def solve(scope: Scope, wanted: Columns, tool: str | None, opened: tuple[str, ...] = ()) -> Solved:
    """`opened` are the reads that wait for these values. Two may each hold the other's key."""
    terms: dict[str, t.Term] = {}
    scope = _explain(scope, wanted, tool, terms)
    before: s.Body = ()
    for name in wanted:
        if name not in terms and (lookup := _open_lookup(scope, wanted[name], opened)):
            before += lookup.before
            scope = _explain(lookup.scope, wanted, tool, terms)
    target, start = holes.fresh_target(scope), scope
    chosen: dict[s.Field, Sequence[Any]] = {}
    for name in sorted(wanted, key=lambda one: leaves.is_prose(wanted[one])):
        if name in terms:
            continue
        asked, row = _field(start, target, name, wanted[name], tool)
        chosen[asked] = wanted[name]
        scope = holes.decided(scope, target, chosen).knowing(rows=row)
        given = Target(scope, [[value] for value in wanted[name]], name, tool)
        terms[name] = agreeing(given, *capped(given, t.Attr(target, asked.name)))
        scope = _explain(scope, wanted, tool, terms)
    if chosen:
        before += (_decision(start, target, chosen, tool),)
    return Solved(before, {name: terms[name] for name in wanted}, scope)


def _explain(scope: Scope, wanted: Columns, tool: str | None, terms: dict[str, t.Term]) -> Scope:
    """Adds to `terms`. A row picked for one argument may explain the others."""
    tried: dict[str, Scope] = {}
    names = sorted(wanted, key=lambda name: not leaves.is_identifier(name))
    while pending := [name for name in names if name not in terms and tried.get(name) is not scope]:
        name = pending[0]
        tried[name] = scope
        if term := explain(Target(scope, [[value] for value in wanted[name]], name, tool)):
            terms[name] = term
            scope = scope.knowing(*filter(None, map(source_of, picked(term))), rows=picked(term))
    return scope


def _open_lookup(scope: Scope, values: Sequence[Any], opened: tuple[str, ...]) -> Solved | None:
    """Where a value came from a read whose arguments were judged, it is those that stay open."""
    bank = scope.bank
    at_hand = (x for x in (*bank.reads, *scope.atoms) if 2 * len(scope.known(x)) > len(values))
    known = {read.tool for term in at_hand for read in term.find(t.Read)} | {*opened}
    for tool in sorted(bank.evidence.tools.keys() - known) if not bank.exhausted else ():
        calls: list[Event] = []
        for point, value in zip(scope.points, values, strict=True):
            calls += [x for x in point.run.reads if x.tool == tool and _holds(x.result, value)][-1:]
        asked = columns(scope, calls) if len(calls) == len(values) else None
        if asked is not None and not any(all(map(same, x, values)) for x in asked.values()):
            found = solve(scope, asked, tool, (*opened, tool))
            read = usable(bank, t.Read(tool, named(found.terms)))
            return Solved(found.before, {}, found.scope.knowing(read))
    return None


def _holds(result: Any, value: Any) -> bool:
    if isinstance(result, dict | list):
        parts = result.values() if isinstance(result, dict) else result
        return any(_holds(part, value) for part in parts)
    return same(result, value)


def _field(
    scope: Scope, target: t.Var, name: str, values: Sequence[Any], tool: str | None
) -> tuple[s.Field, list[t.Term]]:
    """The field to ask for, and the row that its answer picks, if it picks one."""
    wording = scope.bank.wording
    if tool and (options := wording.options(tool, name, list(values))):
        return s.Field(name, tool, t.Const(options)), []
    many = all(isinstance(value, list) for value in values)
    lists = values if many else [[value] for value in values]
    found = None if leaves.is_prose(values) else holes.offered(scope, lists)
    if not found or not any(values):
        given = [one for value in values for one in value] if many else values
        if options := labels(given, tool, scope.bank.evidence):
            return s.Field(name, None if many else tool, t.Const(options), many), []
        return s.Field(name, tool), []
    rows, key = found
    asked = s.Field(name, None if many else tool, holes.column(rows, key), many)
    if many or key is None:
        return asked, []
    row = t.Var("_option")
    matching = each(row, row, rows, [t.Binary("==", field(row, key), t.Attr(target, name))])
    chosen = guard("only", matching, t.Const("chosen row"))
    return asked, [scope.bank.priced(chosen, "row that a model chose")]


def _decision(
    scope: Scope, target: t.Var, chosen: Mapping[s.Field, Sequence[Any]], tool: str | None
) -> s.Decide:
    first, values = next(iter(chosen.items()))
    code = "open-text" if leaves.is_prose(values) else "open-value"
    if first.options and not isinstance(first.options, t.Const):
        code = "open-row"
    what = " and ".join(one.name for one in chosen)
    place = f"for {tool}" if tool else "to finish with"
    reason = f"No input, result or rule in the runs gives the {what} {place}."
    return holes.decide(scope, target, chosen, code, f"Choose the {what} {place}.", reason)
