"""A list opened up, so that each of its rows is a point of its own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from freeze_compiler.evidence.events import Event
from freeze_compiler.evidence.wording import singular
from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.ir.building import each
from freeze_compiler.propose.induce.search.predicates.measuring import Test
from freeze_compiler.propose.induce.search.reads.discover import Found, discover, is_late, usable
from freeze_compiler.propose.induce.search.scope import Point, Scope, per_scope
from freeze_compiler.propose.induce.search.values import leaves
from freeze_compiler.propose.induce.search.values.constants import constants
from freeze_compiler.propose.induce.search.values.copies import copies
from freeze_compiler.propose.induce.search.values.templates import templates

MAX_LOOKUPS = 3  # in a chain, each by the result of the one before
VERBS = frozenset(
    {"all", "fetch", "find", "get", "list", "load", "lookup", "query", "read", "search"}
)


@dataclass(frozen=True, eq=False)
class Rows:
    """`inner` has a point for each row at each point of `outer`. Sets of them are held as bits."""

    outer: Scope
    term: t.Term
    row: t.Var
    inner: Scope
    spans: tuple[range | None, ...]  # each outer point's rows, or None where the list is unknown

    @property
    def everything(self) -> int:
        return (1 << len(self.inner.points)) - 1

    @cached_property
    def masks(self) -> list[int]:
        return [((1 << len(span)) - 1) << span.start if span else 0 for span in self.spans]

    @cached_property
    def are_records(self) -> bool:
        return leaves.holds(self.inner, self.row, dict)

    @cached_property
    def noun(self) -> str:
        """What to call one row: by its id's name, or else by its list's."""
        sample = self.inner.first_known(self.row)
        key = str(next(iter(sample), "")) if isinstance(sample, dict) else ""
        if key.endswith("_id"):
            return key.removesuffix("_id").replace("_", " ")
        name = leaves.name_of(self.term) or next((x.tool for x in self.term.find(t.Read)), "")
        parts = [part for part in name.split("_") if part not in VERBS]
        ends = [n for n, part in enumerate(parts) if n and part in ("by", "for", "in", "of", "on")]
        return singular(" ".join(parts[: ends[0]] if ends else parts)) or "row"

    def select(self, tests: Sequence[Test]) -> t.Term:
        return each(self.row, self.row, self.term, [test.term for test in tests])


@per_scope
def open_rows(scope: Scope, term: t.Term) -> Rows:
    row = scope.fresh("row")
    points: list[Point] = []
    spans: list[range | None] = []
    for point, rows in zip(scope.points, scope.values(term), strict=True):
        known = isinstance(rows, list | tuple)
        spans.append(range(len(points), len(points) + len(rows)) if known else None)
        for index, value in enumerate(rows if known else ()):
            variables = {**point.variables, row.name: value}
            points.append(Point(point.run, (*point.at, index), variables, epoch=point.epoch))
    inner = with_lookups(scope.only(points).knowing(rows=[row]), row)
    return Rows(scope, term, row, inner, tuple(spans))


def is_looped_over(scope: Scope, term: t.Term) -> bool:
    """Whether a list holds the row of a loop around this place."""
    pairs = zip(scope.points, scope.values(term), strict=True)
    lists = [(point, rows) for point, rows in pairs if isinstance(rows, list)]
    looping = (row for row in scope.rows if isinstance(row, t.Var))
    return any(scope.value(row, point) in rows for row in looping for point, rows in lists)


def with_lookups(scope: Scope, about: t.Var) -> Scope:
    """The scope, knowing the reads that the runs made with the help of a variable."""
    bank = scope.bank
    runs = dict.fromkeys(point.run for point in scope.points)
    calls = [
        x for run in runs for x in run.reads if not (x in bank.settled or is_late(bank, run, x))
    ]
    for _ in range(MAX_LOOKUPS):
        found = {key: x for key, x in _unexplained(scope, calls).items() if about.name in x.free}
        wider = scope.knowing(*(usable(bank, read) for read in dict.fromkeys(found.values())))
        if wider is scope:
            break
        scope = replace(wider, explained=scope.explained.union(call for _, call in found))
    return scope


def _unexplained(scope: Scope, calls: Sequence[Event]) -> Found:
    """Terms for some calls, but for the tools whose every call has one already."""
    tools = {call.tool for call in calls if call not in scope.explained}
    wanted = {call for call in calls if call.tool in tools}
    return discover(scope, (copies, constants, templates), lambda _, __, call: call in wanted)
