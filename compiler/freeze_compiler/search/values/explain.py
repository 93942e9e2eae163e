"""Chooses among the terms that explain a value at every point, and keeps its equals as a guard."""

from dataclasses import replace
from typing import Any

from freeze_compiler.ir import terms as t
from freeze_compiler.ir.library import applied, guard
from freeze_compiler.search.rows.choices import choices
from freeze_compiler.search.rows.picks import picks
from freeze_compiler.search.rows.totals import filtered_totals, listings
from freeze_compiler.search.values import leaves
from freeze_compiler.search.values.arithmetic import arithmetic
from freeze_compiler.search.values.constants import constants
from freeze_compiler.search.values.copies import copies, options
from freeze_compiler.search.values.patterns import patterns
from freeze_compiler.search.values.tables import tables
from freeze_compiler.search.values.target import Fit, Target, fits
from freeze_compiler.search.values.templates import templates
from freeze_compiler.search.values.times import times

LIKELY = (constants, copies, options, times, templates, picks, tables, listings, filtered_totals)
FURTHER = (patterns, arithmetic, choices)
MARGIN = 1.2  # a term this close in price to the best is its equal
GOOD_ENOUGH = 4.0


def explain(target: Target) -> t.Term | None:
    bank = target.scope.bank
    found: list[Fit] = []
    for proposers in (LIKELY, *((one,) for one in FURTHER)):
        if bank.exhausted:
            proposers = (constants, copies)
        found += [fit for fit in fits(target, proposers) if _holds(target, fit)]
        found.sort(key=lambda fit: price(target, fit))
        if found and (price(target, found[0]) <= GOOD_ENOUGH or not _is_fixed(found[0].term)):
            break
    if not found:
        return None
    best, *others = found
    rivals = _rivals(target, best, others)
    if not rivals:
        return best.term
    return guard("agreed", best.term, *rivals, on=t.Const(target.name or "the answer"))


def exactly(target: Target, values: list[Any], name: str) -> Target:
    return replace(target, wanted=[[value] for value in values], name=name)


def price(target: Target, fit: Fit) -> float:
    """A term's cost, less what speaks for it here and plus what speaks against."""
    bank, term = target.scope.bank, fit.term
    cost = bank.cost(term)
    if isinstance(term, t.Const):
        cost = 1.2 if bank.wording.states(term.value) else max(cost + 1, 3.5)
    elif target.resembles(term):
        cost -= 0.8
    elif (
        fit.distinct == 1
        and fit.runs > 1
        and not any(term.find(t.Input))
        or _never_varies(target, fit)
    ):
        cost += 2.5
    if applied(term) in ("min", "max") or isinstance(term, t.Choice) or term in bank.code.terms:
        cost -= 2 * len(bank.stated_constants(term))  # a cap that no run reached
    cost -= 1.5 * len(bank.wanted.intersection(term.nodes))
    if any(
        term == one.value for read in bank.reads for x in read.find(t.Read) for one in x.arguments
    ):
        cost = min(cost - 0.3, 2.0) if not _is_fixed(term) else cost
    looping = [row.name for row in target.scope.rows if isinstance(row, t.Var)]
    cost -= 1.5 * (fit.distinct > 1 and not term.free.isdisjoint(looping[-1:]))
    inexact = len(fit.hits) - fit.exact
    return cost + 0.7 * fit.unknown + (3 if not fit.exact else 0.2 * inexact)


def _never_varies(target: Target, fit: Fit) -> bool:
    """A field that was the same in every run, where the task or the tool gives that value too."""
    wording = target.scope.bank.wording
    value = fit.hits[0][1]
    given = (
        isinstance(value, bool) or wording.states(value) or wording.documents(value, target.tool)
    )
    return fit.distinct == 1 and given and isinstance(fit.term, t.Item)


def _holds(target: Target, fit: Fit) -> bool:
    if fit.misses or len(fit.hits) < min(fit.unknown, 2):
        return False
    states = target.scope.bank.wording.states
    texts = [piece for text in fit.term.find(t.Text) for piece in text.pieces]
    texts += [constant.value for constant in fit.term.find(t.Const)]
    improvised = any(
        leaves.is_prose(text) and not states(text) for text in texts if isinstance(text, str)
    )
    return fit.runs > 1 or not improvised or applied(fit.term) == "choose"


def _is_fixed(term: t.Term) -> bool:
    return isinstance(term, t.Const)


def _rivals(target: Target, best: Fit, others: list[Fit]) -> list[t.Term]:
    """Equally plausible terms that take the value from somewhere else."""
    bank = target.scope.bank
    limit = price(target, best) + MARGIN
    rivals: list[t.Term] = []
    for fit in others:
        if price(target, fit) > limit or len(rivals) == 2:
            break
        taken = [_sources(target, term) for term in (best.term, *rivals)]
        sources = _sources(target, fit.term)
        reads = {read.tool for term in (best.term, *rivals) for read in term.find(t.Read)}
        other_search = not set(fit.term.find(t.Read)) <= set(best.term.find(t.Read)) and any(
            read.tool in reads and read not in best.term.nodes for read in fit.term.find(t.Read)
        )
        outranked = best.term in bank.code.terms and fit.term not in bank.code.terms
        nested = any(
            sources and other and (sources <= other or other <= sources) for other in taken
        )
        if _is_fixed(fit.term) and _is_fixed(best.term):
            continue
        if not (fit.unknown > best.unknown or other_search or outranked or nested):
            rivals.append(fit.term)
    return rivals


def _sources(target: Target, term: t.Term) -> frozenset[str]:
    """The names of the data that a term's value is taken from."""
    match term:
        case t.Input(name) | t.Var(name) | t.Item(_, t.Const(str(name))) | t.Read(name):
            return frozenset({name})
        case t.Const():
            return frozenset()
    parts = (
        child
        for child in term.children
        for child in ((child,) if isinstance(child, t.Term) else child.children)
    )
    return frozenset().union(
        *(_sources(target, part) for part in parts if isinstance(part, t.Term))
    )
