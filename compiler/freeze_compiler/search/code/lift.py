"""Traces the values that an agent typed back, or worked out in a fragile way, to their sources."""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

from freeze_compiler.evidence.events import Event
from freeze_compiler.evidence.matching import is_number, same
from freeze_compiler.ir import statements as s
from freeze_compiler.ir import terms as t
from freeze_compiler.ir.building import canonical, conjuncts
from freeze_compiler.ir.library import GLOBALS, MUTATORS, applied
from freeze_compiler.ir.node import Node
from freeze_compiler.lower import OPAQUE
from freeze_compiler.search.bank import Code
from freeze_compiler.search.code.harvest import Harvest, Site
from freeze_compiler.search.code.idioms import tidy
from freeze_compiler.search.reads import usable
from freeze_compiler.search.rows.picks import picks
from freeze_compiler.search.scope import Missing, Point, Scope
from freeze_compiler.search.values.constants import is_dated
from freeze_compiler.search.values.copies import copies
from freeze_compiler.search.values.leaves import echoes
from freeze_compiler.search.values.patterns import patterns
from freeze_compiler.search.values.target import Proposer, Target, fits
from freeze_compiler.search.values.templates import templates
from freeze_compiler.search.values.times import times

FRAGILE = frozenset({"strptime", "split", "partition", "index", "timedelta", "weekday"})
FORMATS = frozenset(
    {"strftime", "strptime", "extract", "search", "match", "fullmatch", "findall", "sub", "get"}
)


def lift(scope: Scope, harvests: Iterable[Harvest], reads: Mapping[Event, t.Term]) -> Code:
    """`reads` gives the term that stands for each recorded read."""
    code = Code()
    for found in harvests:
        point = next(point for point in scope.points if point.run is found.run)
        lifter = _Lifter(scope, point, reads)
        for term, name in found.terms.items():
            lifted = term if isinstance(term, t.Const) else lifter.whole(term)
            if _is_sound(lifted) and (
                lifted.free or any(lifted.find(t.Input)) or any(lifted.find(t.Read))
            ):
                code.terms[lifted] = code.terms.get(lifted) or name
        code.tests += filter(_is_sound, map(lifter.whole, found.tests))
        code.filters += (
            x for test in map(lifter.whole, found.filters) for x in conjuncts(test) if _is_sound(x)
        )
        code.forks += filter(_is_sound, map(lifter.whole, found.forks))
        code.keys += filter(_is_sound, map(lifter.whole, found.keys))
        code.loops += map(lifter.whole, found.loops)
        for site in found.sites:
            path = tuple(map(lifter.whole, site.path))
            code.sites.append(Site(site.call, path, lifter.comment(site.comment)))
    return code


def _is_sound(node: Node) -> bool:
    collapsed = any(
        one.left == one.right and one.operator not in "+*" for one in node.find(t.Binary)
    )
    runnable = all(one.name in GLOBALS for one in node.find(t.Global))
    inside = {part for block in node.find(s.Block) for part in block.nodes}
    mutates = any(one.name in MUTATORS and one not in inside for one in node.find(t.Attr))
    return runnable and not collapsed and not mutates and not isinstance(node, t.Const)


class _Lifter:
    def __init__(self, scope: Scope, point: Point, reads: Mapping[Event, t.Term]) -> None:
        self._scope, self._point, self._reads = scope, point, reads
        self._done: dict[Node, Any] = {}

    def whole(self, node: Node) -> Any:
        return canonical(self._lift(node))

    def comment(self, text: str) -> str:
        """A remark, unless it is about this run's own values."""
        own = [str(value) for value in self._point.run.inputs.values()]
        return (
            ""
            if re.search(r"\d|@", text) or any(value.lower() in text.lower() for value in own)
            else text
        )

    def _lift(self, node: Node) -> Any:
        if node not in self._done:
            self._done[node] = self._lifted(node)
        return self._done[node]

    def _lifted(self, node: Node) -> Node:
        match node:
            case t.Const(value):
                return self._constant(node, value)
            case t.Apply(t.Global("decimal.Decimal"), (t.Const(str(text)),)) if re.fullmatch(
                r"-?\d+(\.\d+)?", text
            ):
                return self._constant(t.Const(Decimal(text)), Decimal(text))
            case s.Comment(text):
                return s.Comment(self.comment(text))
            case t.Item(base, t.Const(str(key))) if not re.search(r"\d", key):
                part = t.Item(self._lift(base), node.key)
                if isinstance(part.base, t.Read) and not part.free and echoes(self._scope, part):
                    return next(one.value for one in part.base.arguments if one.name == key)
                return tidy(part)
            case t.Pair(t.Const(str(key)), value) if not re.search(r"\d", key):
                return t.Pair(node.key, self._lift(value))
            case t.Apply(function, arguments, keywords) if applied(node) in FORMATS:
                kept = [
                    x
                    if isinstance(x, t.Const)
                    and not is_dated(x.value)
                    and not re.search(r"^\w+ \d", str(x.value))
                    else self._lift(x)
                    for x in arguments
                ]
                lifted: Node = t.Apply(
                    self._lift(function), tuple(kept), tuple(map(self._lift, keywords))
                )
            case t.Read():
                return self._read(node)
            case t.Text(pieces):
                lifted = t.Text(tuple(x for piece in pieces for x in self._piece(piece)))
            case s.For(target, rows, body, otherwise) if (
                not rows.free and not any(rows.find(t.Read)) and not any(rows.find(t.Input))
            ):
                return s.For(
                    target, rows, tuple(map(self._lift, body)), tuple(map(self._lift, otherwise))
                )
            case _:
                lifted = node.map(self._lift)
        lifted = tidy(lifted)
        match lifted:
            case t.Apply(_, (t.Text((t.Slot(number),)),)) if applied(lifted) in (
                "parse_amount",
                "parse_number",
                "Decimal",
                "float",
            ):
                return number
        if isinstance(lifted, t.Term) and isinstance(node, t.Term) and not lifted.free:
            return self._sturdier(node, lifted) or lifted
        return lifted

    def _read(self, read: t.Read) -> t.Term:
        bank = self._scope.bank
        if read.free:
            lifted = read.map(self._lift)
            return lifted if bank.paging[read.tool] else usable(bank, lifted)
        given = {one.name: self._scope.value(one.value, self._point) for one in read.arguments}
        for call in bank.world.recorded(self._point.run, read.tool, given):
            term = self._reads.get(call)
            if term:  # code that turns the pages itself reads one at a time
                return read.map(self._lift) if isinstance(term, s.Block) else term
        return OPAQUE

    def _piece(self, piece: str | t.Slot) -> list[str | t.Slot]:
        if isinstance(piece, t.Slot):
            return [self._lift(piece)]
        return [t.Slot(OPAQUE)] if is_dated(piece) else [piece]

    def _constant(self, constant: t.Const, value: Any) -> t.Term:
        """Words are traced to inputs alone: in a result they are as likely a category's name."""
        bank = self._scope.bank
        if not isinstance(value, str) and (not is_number(value) or value in (-1, 0, 1, 2)):
            return constant
        if not re.search(r"\w\w|\d", str(value)) or bank.wording.states(value):
            return constant
        identifying = is_number(value) or bool(re.search(r"[\d@]", value))
        proposers: tuple[Proposer, ...] = (copies, templates, times, picks, patterns)
        found = self._sources(
            [value if point is self._point else Missing.UNKNOWN for point in self._scope.points],
            proposers,
        )
        given = [term for term in found if not any(term.find(t.Read)) and any(term.find(t.Input))]
        if is_number(value) and value == int(value) and abs(value) <= 100:  # 7 days, 60 minutes
            found = [term for term in given if term in bank.inputs]
        elif not identifying:
            found = [
                x
                for x in given
                if (x in bank.inputs or x not in bank.code.terms)
                and (not isinstance(x, t.Text) or len(value) > 12)
            ]
        if found:
            return found[0]
        return OPAQUE if is_dated(value) else constant

    def _sturdier(self, raw: t.Term, term: t.Term) -> t.Term | None:
        """The library's way to the same value, which refuses what the agent's would misread."""
        names = {applied(part) for part in term.nodes}
        if isinstance(term, s.Block):
            return self._same_search(term)
        ranks = (
            applied(term) in ("min", "max") and isinstance(term, t.Apply) and bool(term.keywords)
        )
        is_pick = (
            ranks
            or applied(term) == "next"
            or (
                isinstance(term, t.Item)
                and term.key in (t.Const(0), t.Const(-1))
                and term.base in self._scope.bank.reads
            )
        )
        if not is_pick and not (
            names & FRAGILE
            and any(term.find(t.Input))
            and not isinstance(term, t.Binary | t.Comprehension)
        ):
            return None
        values = self._scope.values(term)
        if isinstance(self._scope.value(term, self._point), Missing):
            return None
        proposers = (picks,) if is_pick else (times, templates)
        # Code that was written for one run's spelling may be wrong on another's.
        own = [
            v if p is self._point else Missing.UNKNOWN
            for p, v in zip(self._scope.points, values, strict=True)
        ]
        for wanted in (values, *(() if is_pick else (own,))):
            for source in self._sources(wanted, proposers):
                fresh = not {applied(part) for part in source.nodes} & (FRAGILE - {"timedelta"})
                if ranks and not {"least", "greatest"} & {applied(part) for part in source.nodes}:
                    continue
                if is_pick or (
                    fresh
                    and set(term.find(t.Input)) <= {*source.find(t.Input), self._scope.bank.today}
                ):
                    return source
        return None

    def _same_search(self, block: s.Block) -> t.Term | None:
        """Our own way to read every page, where the agent's gives the same rows."""
        paged = (read for read in self._scope.bank.reads if isinstance(read, s.Block))
        return next((x for x in paged if self._scope.known(x) == self._scope.known(block)), None)

    def _sources(self, values: list[Any], proposers: Iterable[Proposer]) -> list[t.Term]:
        bank = self._scope.bank
        target = Target(
            self._scope, [[] if isinstance(value, Missing) else [value] for value in values]
        )
        found = [fit.term for fit in fits(target, proposers) if not fit.misses and not fit.unknown]
        own = values[self._scope.points.index(self._point)]
        found = [
            term
            for term in found
            if same(
                self._scope.value(term, self._point),
                own,
                loosely=isinstance(own, str)
                and self._scope.value(term, self._point).__class__ is str,
            )
        ]
        used = {part for read in bank.reads for part in read.nodes}
        return sorted(
            found,
            key=lambda term: (
                bank.cost(term)
                - 2 * (term in used)
                + 2 * (Missing.FAILED in self._scope.values(term))
            ),
        )
