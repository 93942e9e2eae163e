"""The runs' look-ups as terms: each recorded read, with its arguments explained."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from freeze.guards import is_refusal
from freeze_compiler.evidence.events import Event
from freeze_compiler.evidence.matching import same
from freeze_compiler.ir import terms as t
from freeze_compiler.ir.building import named
from freeze_compiler.ir.library import guard
from freeze_compiler.search.bank import Bank
from freeze_compiler.search.scope import Missing, Point, Scope
from freeze_compiler.search.values.target import Fit, Proposer, Target, fits

Found = dict[tuple[Point, Event], t.Read]


def discover(
    scope: Scope, proposers: Sequence[Proposer], eligible: Callable[[Point, Event], bool]
) -> Found:
    """A term for each eligible call, its arguments explained in the way that most calls share."""
    found: Found = {}
    for tool in scope.bank.evidence.tools:
        calls = [
            [c for c in p.run.reads if c.tool == tool and eligible(p, c)] for p in scope.points
        ]
        if not any(calls):
            continue
        paging = pages.parameter if (pages := scope.bank.paging[tool]) else None
        names = [name for name in scope.bank.evidence.parameters(tool) if name != paging]
        ranked = {name: _ranked(scope, tool, name, calls, proposers) for name in names}
        required = set(scope.bank.evidence.tools[tool].parameters.get("required", ())) - {paging}
        for point, events in zip(scope.points, calls, strict=True):
            for call in events:
                sources = {name: _source(scope, point, call, name, ranked[name]) for name in names}
                arguments = {name: term for name, term in sources.items() if term}
                if required <= arguments.keys():
                    found[point, call] = t.Read(tool, named(arguments))
    return found


def usable(bank: Bank, read: t.Read | t.Call) -> t.Term:
    """A read as the rest of a program wants it: all its pages, and no rows as an empty list."""
    if isinstance(read, t.Read) and (pages := bank.paging[read.tool]):
        one_page = any(argument.name == pages.parameter for argument in read.arguments)
        return read if one_page else pages.all_pages(read)
    kinds = {form.get("type") for form in bank.evidence.tools[read.tool].returns.get("anyOf", ())}
    seen = {type(call.result) for call in bank.world.calls(read.tool)}
    in_words = {"array", "string"} <= kinds or {list, str} <= seen
    return guard("expect_rows", read) if in_words else read


def is_late(bank: Bank, call: Event) -> bool:
    """Whether a read's moment may matter, so that it must not be made ahead of the writes."""
    calls = bank.world.calls(call.tool)
    if call.epoch == 0:
        return False
    run = next(run for run in bank.evidence.runs if call in run.reads)
    earlier = bank.world.recorded(run, call.tool, call.arguments)[0]
    afterwards = call.epoch == len(run.writes) or all(one.epoch for one in calls)
    return afterwards or not same(earlier.result, call.result)


def rank(scope: Scope, found: Found) -> dict[t.Term, t.Term]:
    """Prices the reads, and maps each to the best of those that returned the same."""
    bank = scope.bank
    support = Counter(read for _, read in {(point.run, read) for (point, _), read in found.items()})
    users = Counter(
        x for _, x in {(p.run, (r.tool, k)) for (p, _), r in found.items() for k in r.arguments}
    )
    timely = bool(bank.wording.phrases("future|upcoming|next|past|overdue|so far"))

    def is_meant(read: t.Read, argument: t.Keyword) -> bool:
        """One run's idea of narrowing a search by today's date may lose rows that count."""
        given = set(argument.find(t.Input)) - {bank.today}
        return (
            bool(given)
            or users[read.tool, argument] > 1
            or timely
            or not any(argument.find(t.Input))
        )

    def merit(read: t.Read) -> tuple[Any, ...]:
        meant = sum(1 if is_meant(read, one) else -1 for one in read.arguments)
        odd = sum(bank.cost(one.value) > 5 and users[read.tool, one] < 3 for one in read.arguments)
        known = len(scope.known(usable(bank, read)))
        return (known * 2 < len(scope.points), -meant, odd, -known, -support[read], bank.cost(read))

    best: dict[t.Term, t.Term] = {}
    leaders: list[t.Read] = []
    for read in sorted(dict.fromkeys(found.values()), key=merit):
        term = usable(bank, read)
        if _is_dead_end(scope, read, found):
            continue
        leader = next((one for one in leaders if _alike(scope, one, read)), None)
        if leader is None:
            leaders.append(read)
        best[term] = usable(bank, leader or read)
        rivals = sum(one.tool == read.tool for one in leaders)
        bank.prices[term] = 1.0 + (1.5 if leader else 0) + 0.1 * rivals
        bank.prices[term] += sum(bank.cost(argument.value) for argument in read.arguments) / 20
    return best


def _is_dead_end(scope: Scope, read: t.Read, found: Found) -> bool:
    """A search that found nothing for the few runs that made it, which then worded it better."""
    own = [(point.run.reads, call) for (point, call), one in found.items() if one == read]

    def gave_way(calls: Sequence[Event], call: Event) -> bool:
        onward = calls[calls.index(call) + 1 :]
        reworded = any(
            x.tool == call.tool and not x.epoch and x.arguments != call.arguments for x in onward
        )
        return reworded and (not call.result or is_refusal(call.result))

    return 2 * len(own) <= len(scope.points) and all(gave_way(*pair) for pair in own)


def _alike(scope: Scope, a: t.Read, b: t.Read) -> bool:
    pairs = zip(*(scope.values(usable(scope.bank, one)) for one in (a, b)), strict=True)
    known = [(x, y) for x, y in pairs if not isinstance(x, Missing) and not isinstance(y, Missing)]
    covers = set(b.find(t.Input)) <= set(a.find(t.Input))
    return (
        a.tool == b.tool
        and covers
        and any(x for x, _ in known)
        and all(same(*pair) for pair in known)
    )


def _ranked(
    scope: Scope, tool: str, name: str, calls: list[list[Event]], proposers: Sequence[Proposer]
) -> list[t.Term]:
    wanted = [[call.arguments[name] for call in here if name in call.arguments] for here in calls]
    if not any(wanted):
        return []
    target = Target(scope, wanted, name, tool)

    def merit(fit: Fit) -> float:
        cost = scope.bank.cost(fit.term) - 0.5 * target.resembles(fit.term)
        return 2 * fit.runs + len(fit.hits) / 100 - cost - (0 if fit.exact else 3)

    ranked: list[Fit] = []
    for propose in proposers:  # the cheap ones come first, and are mostly enough
        ranked = sorted((*ranked, *fits(target, [propose])), key=merit, reverse=True)
        direct = (
            fit
            for fit in ranked
            if not isinstance(fit.term, t.Const) and fit.exact and scope.bank.cost(fit.term) < 3
        )
        if len({repr(value).casefold() for fit in direct for _, value in fit.hits}) >= len(
            {repr(value).casefold() for value in target.values}
        ):
            break
    # A tool may be fed its own result, as with an employee's manager, but that is rare.
    return [
        fit.term
        for fit in ranked
        if _feeds_itself(fit, tool)
        <= (fit.runs > 1 and isinstance(fit.term, t.Item) and isinstance(fit.term.base, t.Read))
    ]


def _feeds_itself(fit: Fit, tool: str) -> int:
    return sum(read.tool == tool for read in fit.term.find(t.Read))


def _source(
    scope: Scope, point: Point, call: Event, name: str, ranked: list[t.Term]
) -> t.Term | None:
    if name not in call.arguments:
        return None
    giving = (x for x in ranked if same(scope.value(x, point), call.arguments[name], loosely=True))
    return next((term for term in giving if all(_before(scope, point, call, term))), None)


def _before(scope: Scope, point: Point, call: Event, term: t.Term) -> Iterator[bool]:
    """An argument cannot come from a read that the run made only afterwards."""
    earlier = {one.tool for one in point.run.reads[: point.run.reads.index(call)]}
    for read in term.find(t.Read):
        if read.tool == call.tool and not read.free:
            given = {one.name: scope.value(one.value, point) for one in read.arguments}
            made = scope.bank.world.recorded(point.run, read.tool, given)
            yield bool(made) and point.run.reads.index(made[0]) < point.run.reads.index(call)
        else:
            yield read.tool in earlier or scope.value(read, point) is Missing.UNKNOWN
