"""Reads that the runs made only after a write, and that therefore stay after it."""

from collections.abc import Iterator

from freeze_compiler.evidence.events import Event
from freeze_compiler.evidence.runs import Run
from freeze_compiler.propose.induce.ir import statements as s
from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.ir.building import field
from freeze_compiler.propose.induce.ir.library import guard, method
from freeze_compiler.propose.induce.search.flow.segment import Segment
from freeze_compiler.propose.induce.search.reads.discover import discover, is_late, usable
from freeze_compiler.propose.induce.search.rows.lists import MAX_LOOKUPS
from freeze_compiler.propose.induce.search.scope import Missing, Point, Scope
from freeze_compiler.propose.induce.search.values import leaves
from freeze_compiler.propose.induce.search.values.constants import constants
from freeze_compiler.propose.induce.search.values.copies import copies
from freeze_compiler.propose.induce.search.values.templates import templates

PROGRESS = frozenset({"status", "state", "ready", "done", "complete", "completed", "finished"})


def late_reads(scope: Scope) -> Segment:
    """Each is bound to a variable, and pruned later if nothing needs it."""
    bank = scope.bank

    def is_due(run: Run, epoch: int, call: Event) -> bool:
        return call.epoch == epoch and is_late(bank, run, call)

    body: list[s.Statement] = []
    tried: list[t.Read] = []
    for _ in range(MAX_LOOKUPS):
        found = discover(scope, (constants, copies, templates), is_due).values()
        for read in (one for one in dict.fromkeys(found) if one not in tried):
            tried.append(read)
            results = [_result(scope, read, point) for point in scope.points]
            if 2 * sum(result is Missing.UNKNOWN for result in results) >= len(results):
                continue
            var, value = scope.fresh(read.tool), usable(bank, t.Call(read.tool, read.arguments))
            scope = scope.binding(var, results)
            if isinstance(value, t.Apply):
                scope = scope.binding(var, scope.values(t.Apply(value.function, (var,))))
            scope = scope.knowing(var)
            body.append(s.Assign(var, value))
            for test, what in _signs_of_readiness(scope, var):
                body.append(s.Do(guard("expect", test, t.Const(f"{what} from {read.tool}"))))
        if not found:
            break
    return Segment(tuple(body), scope)


def _result(scope: Scope, read: t.Read, point: Point) -> object:
    """The last of the calls here, as when a run polled, or else the next one."""
    calls = [call for call in scope.recorded(read, point) if call.epoch >= point.epoch]
    now = [call for call in calls if call.epoch == point.epoch]
    return next((call.result for call in now[-1:] or calls[:1]), Missing.UNKNOWN)


def _signs_of_readiness(scope: Scope, var: t.Var) -> Iterator[tuple[t.Term, str]]:
    """A model's slowness may have hidden that a write takes time to show."""
    values = scope.known(var)
    if len(values) < len(scope.points):
        return
    if leaves.holds(scope, var, dict):
        if keys := [key for key in values[0] if all(key in value for value in values)]:
            shown = t.Display("set", tuple(map(t.Const, keys)))
            yield t.Binary("<=", shown, method(var, "keys")), " and ".join(map(str, keys))
        for key in sorted(PROGRESS.intersection(*values)):
            if not leaves.varies(scope, part := field(var, key)):
                yield t.Binary("==", part, t.Const(values[0][key])), f"{key} {values[0][key]!r}"
    elif leaves.holds(scope, var, str | bool) and values[1:] and not leaves.varies(scope, var):
        yield t.Binary("==", var, t.Const(values[0])), repr(values[0])
    elif leaves.holds(scope, var, list | str) and all(values):
        yield var, "something"
