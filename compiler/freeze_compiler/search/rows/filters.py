"""Finds the few tests that together pick out the points that are wanted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

from freeze_compiler.evidence.wording import singular, words
from freeze_compiler.ir import terms as t
from freeze_compiler.ir.building import each
from freeze_compiler.search.reads import discover, is_late, usable
from freeze_compiler.search.rows.comparisons import Test, tests
from freeze_compiler.search.scope import Missing, Point, Scope, per_scope
from freeze_compiler.search.values import leaves
from freeze_compiler.search.values.constants import constants
from freeze_compiler.search.values.copies import copies
from freeze_compiler.search.values.templates import templates

Filter = tuple[Test, ...]
Judge = Callable[[int], bool]  # of the points that a filter lets through, as bits

MARGIN = 0.9
WIDTHS = {1: 200, 2: 40, 3: 14}  # how many of the cheapest tests to combine, by their number


def cost(chosen: Filter) -> float:
    return sum(max(test.cost, 0.2) for test in chosen)


def passing(chosen: Filter, everything: int) -> int | None:
    """The points that pass, or None if a test has no value at a point that reaches it."""
    for test in chosen:
        if everything & ~(test.true | test.false):
            return None
        everything &= test.true
    return everything


def search(
    candidates: Sequence[Test], everything: int, viable: Judge, right: Judge
) -> list[Filter]:
    """The smallest filters that are right, cheapest first. `viable` may still become right."""
    if right(everything):
        return [()]
    alike: dict[int, list[Test]] = {}
    for test in candidates:
        if everything & ~test.true and viable(test.true & everything):
            alike.setdefault(test.true & everything, []).append(test)
    useful = sorted((test for group in alike.values() for test in group[:3]), key=lambda x: x.cost)
    limit = 3.0 + 0.5 * everything.bit_count()  # more tests need more evidence
    found: list[Filter] = []
    for size, width in WIDTHS.items():
        for chosen in combinations(useful[:width], size):
            if cost(chosen) > min([limit, *(cost(one) + MARGIN for one in found[:1])]):
                continue
            chosen = tuple(sorted(chosen, key=lambda test: -(test.true | test.false).bit_count()))
            through = passing(chosen, everything)
            if (
                through is not None
                and right(through)
                and not any(set(one) < set(chosen) for one in found)
            ):
                found.append(chosen)
                found.sort(key=cost)
    return [one for one in found if cost(one) <= cost(found[0]) + MARGIN]


@dataclass(frozen=True, eq=False)
class Rows:
    """A list opened up: `inner` has a point for each of its rows at each point of `outer`."""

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
        return [sum(1 << index for index in span or ()) for span in self.spans]

    @cached_property
    def noun(self) -> str:
        """What to call one row."""
        sample = self.inner.points[0].variables[self.row.name] if self.inner.points else None
        keys = (
            [key for key in sample if str(key).endswith("_id")] if isinstance(sample, dict) else []
        )
        if keys and keys[0] == next(iter(sample or ()), None):
            return str(keys[0]).removesuffix("_id").replace("_", " ")
        tools = [read.tool for read in self.term.find(t.Read)]
        name = leaves.name_of(self.term) or (tools[0] if tools else "")
        parts = name.split("_")
        return singular(" ".join(parts[1:] if name in tools and len(parts) > 1 else parts)) or "row"

    def select(self, chosen: Filter) -> t.Term:
        return each(self.row, self.row, self.term, [test.term for test in chosen])

    def filters(self, viable: Judge, right: Judge, kept: int | None = None) -> list[Filter]:
        """The best filter, then its rivals. `kept` are the rows that it is meant to be about."""
        found = search(tests(self.inner, self.row), self.everything, viable, right)
        return self._refine(found, right, kept) if found else []

    def _refine(self, found: list[Filter], right: Judge, kept: int | None) -> list[Filter]:
        """A test that no recorded row failed may matter still: adopt it, or keep it as a rival."""
        best, *rivals = found
        if any(test.written for test in best):
            rivals = []
        doubts: Filter = ()
        written = {
            term for piece in self.inner.bank.code.filters for term in self.inner.fill(piece)
        }
        for test in tests(self.inner, self.row):
            before, through = (
                passing(best, self.everything),
                passing((*best, test), self.everything),
            )
            about = before if kept is None else kept
            if through is None or not about or about & ~test.true or not right(through):
                continue
            if self._repeats(test, (*best, *doubts)) or self._repeats_the_search(test):
                continue
            if self._is_meant(test, about, written):
                best, rivals = (*best, test), [(*rival, test) for rival in rivals]
            elif self._may_be_meant(test, about):
                doubts = (*doubts, test)
        return [best, *([(*best, *doubts)] if doubts else []), *rivals][:3]

    def _repeats(self, test: Test, others: Filter) -> bool:
        def subjects(one: Test) -> frozenset[t.Term]:
            paths = (x for x in one.term.find(t.Item) if x.base == self.row)
            return frozenset(paths) or frozenset({self.row})

        def relation(one: Test) -> str:
            signs = {x.operator[0] for x in one.term.find(t.Binary)} & {"<", ">"}
            return "".join(sorted(signs))

        return any(
            subjects(test) == subjects(one) and relation(test) == relation(one) for one in others
        )

    def _is_meant(self, test: Test, about: int, written: set[t.Term]) -> bool:
        bank = self.inner.bank
        if test.term in written:
            runs = {point.run for n, point in enumerate(self.inner.points) if about >> n & 1}
            novel = any(
                bank.cost(one) > 4
                for one in test.term.find(t.Const)
                if not isinstance(one.value, int)
            )
            scalar = not leaves.holds(self.inner, self.row, dict)
            return (len(runs) > 1 or not novel) and not (
                scalar and self.everything == about and self._singletons
            )
        if self._sharpens_a_bound(test):
            return True
        if test.written:
            return False
        if bank.wanted.intersection(test.term.nodes) and not _is_denial(test.term):
            return True
        link = self._link(test)
        return bool(link) and (link not in self.term.nodes or self._named_alike(test, link))

    def _sharpens_a_bound(self, test: Test) -> bool:
        """Whether a test leaves out the bound itself, as the task asks and the search does not."""
        if not isinstance(test.term, t.Binary):
            return False
        bank, keys = self.inner.bank, {one.key for one in test.term.left.find(t.Item)}
        return any(
            bank.wording.strictly(given.name) == test.term.operator
            and t.Const(meaning.fields[0]) in keys
            for read in self.term.find(t.Read)
            for argument in read.arguments
            if (meaning := bank.world.meaning(read.tool, argument.name))
            if not any(argument.find(t.Binary))
            for given in argument.find(t.Input)
            if given in test.term.right.nodes and not any(test.term.right.find(t.Binary))
        )

    def _repeats_the_search(self, test: Test) -> bool:
        match test.term:
            case t.Binary("==", t.Item(_, t.Const(key)), value) if isinstance(key, str):
                asked = (one for read in self.term.find(t.Read) for one in read.arguments)
                return t.Keyword(key, value) in asked and test.true == self.everything
        return False

    def _may_be_meant(self, test: Test, about: int) -> bool:
        if test.written or _is_denial(test.term):
            return False
        match test.term:
            case t.Binary("==", _, t.Const(value)):
                asked = {one.value for read in self.term.find(t.Read) for one in read.find(t.Const)}
                return test.cost < 2 and str(value).casefold() not in map(
                    str.casefold, map(str, asked)
                )
        return bool(self._link(test)) and test.cost < 2.5

    @cached_property
    def _singletons(self) -> bool:
        return all(len(span) <= 1 for span in self.spans if span)

    def _link(self, test: Test) -> t.Input | None:
        """The varying input that a test matches a row's text against."""
        match test.term:
            case t.Binary("==", _, t.Apply(t.Attr(t.Input() as given))) | t.Binary(
                "in", t.Apply(t.Attr(t.Input() as given))
            ):
                asked = {
                    one.name
                    for read in self.term.find(t.Read)
                    for one in read.arguments
                    if given in one.nodes
                }
                echoed = any(
                    one.key == t.Const(name) for one in test.term.find(t.Item) for name in asked
                )
                scalar = not leaves.holds(self.inner, self.row, dict)
                return (
                    given
                    if leaves.varies(self.inner, given) and not echoed and not (scalar and asked)
                    else None
                )
        return None

    def _named_alike(self, test: Test, given: t.Input) -> bool:
        keys = (one.key.value for one in test.term.find(t.Item) if isinstance(one.key, t.Const))
        return any(words(str(key)) == words(given.name) for key in keys)


def _is_denial(term: t.Term) -> bool:
    return isinstance(term, t.Unary) or (
        isinstance(term, t.Binary) and term.operator in ("!=", "not in")
    )


@per_scope
def open_rows(scope: Scope, term: t.Term) -> Rows:
    row = scope.fresh("row")
    points: list[Point] = []
    spans: list[range | None] = []
    for point, rows in zip(scope.points, scope.values(term), strict=True):
        known = not isinstance(rows, Missing) and rows is not None
        spans.append(range(len(points), len(points) + len(rows)) if known else None)
        for index, value in enumerate(rows if known else ()):
            points.append(replace(point.bind({row.name: value}), at=(*point.at, index), due=()))
    inner = with_lookups(scope.only(points).knowing(rows=[row]), row)
    return Rows(scope, term, row, inner, tuple(spans))


def with_lookups(scope: Scope, about: t.Var) -> Scope:
    """The scope, knowing the reads that the runs made with the help of a variable."""
    bank = scope.bank
    for _ in range(2):
        found = discover(
            scope,
            (constants, copies, templates),
            lambda point, call: call not in bank.settled and not is_late(bank, call),
        )
        reads = [usable(bank, read) for read in found.values() if about.name in read.free]
        if (wider := scope.knowing(*reads)) is scope:
            break
        scope = wider
    return scope
