"""Reads that the runs made only after a write, and that therefore stay after it."""

from freeze_compiler.ir import statements as s
from freeze_compiler.ir import terms as t
from freeze_compiler.ir.building import field
from freeze_compiler.ir.library import guard
from freeze_compiler.search.flow.segment import Segment
from freeze_compiler.search.reads import discover, is_late, usable
from freeze_compiler.search.scope import Missing, Scope, per_scope
from freeze_compiler.search.values import leaves
from freeze_compiler.search.values.constants import constants
from freeze_compiler.search.values.copies import copies
from freeze_compiler.search.values.templates import templates

PROGRESS = frozenset(
    {"status", "state", "ready", "done", "complete", "completed", "finished", "ok"}
)
MAX_CHAIN = 3


@per_scope
def late_reads(scope: Scope) -> Segment:
    """Each is bound to a variable, and pruned later if nothing needs it."""
    bank = scope.bank
    body: list[s.Statement] = []
    made: set[t.Read] = set()
    for _ in range(MAX_CHAIN):
        found = discover(
            scope,
            (constants, copies, templates),
            lambda p, call: call.epoch == p.epoch and is_late(bank, call),
        )
        for read in dict.fromkeys(one for one in found.values() if one not in made):
            made.add(read)
            calls = {point.run: call for (point, call), one in found.items() if one == read}
            results = [
                calls[p.run].result if p.run in calls else _later(scope, read, n)
                for n, p in enumerate(scope.points)
            ]
            if sum(result is not Missing.UNKNOWN for result in results) * 2 <= len(results):
                continue
            var, value = scope.fresh(read.tool), usable(bank, t.Call(read.tool, read.arguments))
            scope = scope.binding(var, results)
            if isinstance(value, t.Apply):
                scope = scope.binding(var, scope.values(t.Apply(value.function, (var,))))
            scope = scope.knowing(var)
            body += [s.Assign(var, value), *_readiness(scope, var, read.tool)]
        if not found:
            break
    return Segment(tuple(body), scope)


def _later(scope: Scope, read: t.Read, index: int) -> object:
    point = scope.points[index]
    given = {one.name: scope.value(one.value, point) for one in read.arguments}
    calls = scope.bank.world.recorded(point.run, read.tool, given)
    return next((call.result for call in calls if call.epoch >= point.epoch), Missing.UNKNOWN)


def _readiness(scope: Scope, var: t.Var, tool: str) -> list[s.Statement]:
    """A model's slowness may have hidden that a write takes time to show."""
    values = scope.known(var)
    if len(values) < len(scope.points):
        return []
    checks: list[tuple[t.Term, str]] = []
    if all(isinstance(value, dict) for value in values):
        for key in sorted(PROGRESS.intersection(*values)):
            if not leaves.varies(scope, part := field(var, key)):
                checks.append(
                    (t.Binary("==", part, t.Const(values[0][key])), f"{key} {values[0][key]!r}")
                )
    elif (
        all(isinstance(value, str | bool) for value in values)
        and len(values) > 1
        and not leaves.varies(scope, var)
    ):
        checks.append((t.Binary("==", var, t.Const(values[0])), repr(values[0])))
    elif all(isinstance(value, list | str) and value for value in values):
        checks.append((var, "something"))
    return [s.Do(guard("expect", test, t.Const(f"{what} from {tool}"))) for test, what in checks]
