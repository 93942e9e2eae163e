"""Chooses among the terms that explain a value at every point, and keeps its equals as a guard."""

import re

from freeze.trace.likeness import Number, is_number
from freeze_compiler.evidence.prose import form_of, in_sentences
from freeze_compiler.evidence.wording import says
from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.ir.library import applied, apply, guard
from freeze_compiler.propose.induce.ir.node import Node
from freeze_compiler.propose.induce.search import comparisons
from freeze_compiler.propose.induce.search.bank import UNITS
from freeze_compiler.propose.induce.search.costs import NOVEL
from freeze_compiler.propose.induce.search.explain.arithmetic import arithmetic
from freeze_compiler.propose.induce.search.explain.choices import choices
from freeze_compiler.propose.induce.search.rows.modes import modes
from freeze_compiler.propose.induce.search.rows.picks import picks
from freeze_compiler.propose.induce.search.rows.totals import (
    filtered_totals,
    listings,
    tallies,
)
from freeze_compiler.propose.induce.search.values import leaves
from freeze_compiler.propose.induce.search.values.constants import constants
from freeze_compiler.propose.induce.search.values.copies import copies, options
from freeze_compiler.propose.induce.search.values.patterns import patterns
from freeze_compiler.propose.induce.search.values.tables import tables
from freeze_compiler.propose.induce.search.values.target import Fit, Target, fits
from freeze_compiler.propose.induce.search.values.templates import templates
from freeze_compiler.propose.induce.search.values.times import times

# Each group is tried only if those before it found nothing convincing.
PROPOSERS = (
    (constants, copies, options, times, templates, picks, modes, tables, listings, filtered_totals),
    (patterns, tallies),
    (arithmetic,),
    (choices,),
)
CONVINCING = 4.0
IN_HAND = 2.4  # the most that a field of a row costs, once an earlier value came from that row
MARGIN = 1.2  # a term this close in price to the best is its equal
MAX_RIVALS = 2
CUTTING = ("extract", "findall", "match", "search")
OUTSIDE = re.compile(r"\.(now|utcnow|today)$|^(time|random|uuid|secrets)\.")


def explain(target: Target) -> t.Term | None:
    bank = target.scope.bank
    found: list[Fit] = []
    for proposers in [(constants, copies)] if bank.exhausted else PROPOSERS:
        found += [fit for fit in fits(target, proposers) if _holds(target, fit)]
        found.sort(key=lambda fit: _price(target, fit))
        if found and (_price(target, found[0]) <= CONVINCING or found[0].term in bank.code.terms):
            break
    if not found:
        return None
    best, *others = found
    term, *rivals = capped(target, best.term)
    rivals = [*rivals, *_rivals(target, best, others)][:MAX_RIVALS]
    return agreeing(target, term, *rivals)


def agreeing(target: Target, term: t.Term, *rivals: t.Term) -> t.Term:
    return guard("agreed", term, *rivals, on=t.Const(target.name)) if rivals else term


def _holds(target: Target, fit: Fit) -> bool:
    """A term must give every value, and its own words and numbers must not be one run's."""
    if fit.misses or len(fit.hits) < min(fit.unknown, 2):
        return False
    if 3 * fit.exact <= len(fit.hits):
        return False  # runs may spell one thing differently, but this is nobody's usual spelling
    if fit.unknown and fit.distinct == 1 < len(target.values):
        return False  # it could be tried only where the value is the same, such as 0
    if _reads_free_text(target, fit):
        return False
    bank = target.scope.bank
    pieces = [x for text in fit.term.find(t.Text) for x in text.pieces if isinstance(x, str)]
    # The task's own words, with a number that it does not give: that number has a source.
    bare = (re.sub(r"[\d.,]*\d", "", x).strip() for x in pieces if not bank.wording.states(x))
    if any(" " in text and bank.wording.states(text) for text in bare):
        return False
    own = [one.value for one in fit.term.find(t.Const) if bank.cost(one) >= NOVEL]
    own += [piece for piece in pieces if not bank.wording.states(piece)]
    if _came_from_outside(target) and any(re.search(r"\d", str(one)) for one in own):
        return False
    improvised = any(leaves.is_prose(x) or (is_number(x) and x > 2 and x not in UNITS) for x in own)
    fractions = any(isinstance(value, float) for value in own)
    return fit.runs > 1 or not (improvised or fractions) or applied(fit.term) == "choose"


def _reads_free_text(target: Target, fit: Fit) -> bool:
    """A value in sentences is a judgement, unless they have one form in every run."""
    for cut in fit.term.find(t.Apply):
        if applied(cut) in CUTTING and not cut.free and isinstance(cut.arguments[0], t.Const):
            texts = ((str(it), target.scope.value(cut.arguments[1], at)) for at, it in fit.hits)
            replies = [one.result for run in target.scope.bank.evidence.runs for one in run.writes]
            cuts = [(a, b) for a, b in texts if isinstance(b, str) and b not in replies]
            if in_sentences(cuts) and not form_of(cuts):
                return True
    return False


def _came_from_outside(target: Target) -> bool:
    """Whether an agent's code got the value from the clock or by chance, as no term can."""
    calls = (site.call for site in target.scope.bank.code.sites if site.call.tool == target.tool)
    given = (one for call in calls for one in call.arguments if one.name == target.name)
    return any(OUTSIDE.search(x.name) for one in given for x in one.find(t.Global))


def _price(target: Target, fit: Fit) -> float:
    """A term's cost, less what speaks for it here and plus what speaks against."""
    bank, term = target.scope.bank, fit.term
    cost = bank.cost(term)
    if isinstance(term, t.Item) and term.base in target.scope.rows:
        cost = min(cost, IN_HAND)  # what it took to pick the row has been paid for
    if isinstance(term, t.Const):
        cost = 1.2 if bank.wording.states(term.value) else max(cost + 1, 3.5)
    elif target.resembles(term):
        cost -= 0.8
    elif _never_varied(target, fit):
        cost += 2.5
    if applied(term) in ("min", "max") or isinstance(term, t.Choice) or term in bank.code.terms:
        cost -= 2 * len(bank.stated_constants(term))  # such as a cap that no run reached
    cost -= 1.7 * (applied(term) == "round" and term in bank.code.terms)
    if term in bank.arguments and not isinstance(term, t.Const):
        cost = min(cost - 0.3, 2.0)
    looping = [row.name for row in target.scope.rows if isinstance(row, t.Var)]
    cost -= 1.5 * (fit.distinct > 1 and not term.free.isdisjoint(looping[-1:]))
    cost += 4 * (fit.unknown > len(fit.hits))  # it needs a read that most runs did without
    cost += 2 * (fit.exact < len(fit.hits))
    return cost + 0.7 * fit.unknown + 0.2 * (len(fit.hits) - fit.exact)


def _never_varied(target: Target, fit: Fit) -> bool:
    """Whether a term may only happen to equal a value that is really fixed."""
    wording, value = target.scope.bank.wording, fit.hits[0][1]
    given = (
        isinstance(value, bool) or wording.states(value) or wording.documents(value, target.tool)
    )
    return fit.distinct == 1 and given and isinstance(fit.term, t.Item)


def capped(target: Target, term: t.Term) -> list[t.Term]:
    """A number within the limits that the task sets and no run passed, with any rival."""
    wording = target.scope.bank.wording
    if not target.is_of(Number) or isinstance(term, t.Const) or leaves.is_identifier(target.name):
        return [term]
    computed = isinstance(term, t.Binary) or applied(term) in ("round", "sum", "ceil")
    for bound, limit, sentence in comparisons.caps(wording):
        held = apply(bound, term, t.Const(limit))
        present = any(applied(one) == bound for one in term.nodes)
        if not present and not target.fit(held).misses:
            names = [target.name, *(leaves.name_of(one) for one in term.find(t.Item))]
            if any(wording.mentions(name, sentence) for name in names):
                return [held]
            if _is_the_only_number(target):
                verb = (target.tool or "").partition("_")[0]
                return [held] if says(sentence, verb) else [term, held]
            if computed:
                return [term, held]
    return [term]


def _is_the_only_number(target: Target) -> bool:
    """Whether a write takes no other quantity, which a limit could be meant for."""
    calls = (x for p in target.scope.points for x in p.run.writes if x.tool == target.tool)
    names = {name for call in calls for name, value in call.arguments.items() if is_number(value)}
    return {name for name in names if not leaves.is_identifier(name)} == {target.name}


def _rivals(target: Target, best: Fit, others: list[Fit]) -> list[t.Term]:
    """Equally plausible terms that take the value from somewhere else."""
    written = target.scope.bank.code.terms
    searched = {read.tool for read in best.term.find(t.Read)}
    taken, rivals = [_sources(best.term)], []
    for fit in others:
        if _price(target, fit) > _price(target, best) + MARGIN:
            break
        sources = _sources(fit.term)
        again = any(x.tool in searched and x not in best.term.nodes for x in fit.term.find(t.Read))
        again |= (
            best.term in target.scope.bank.arguments and any(fit.term.find(t.Read)) and not searched
        )
        outranked = best.term in written and fit.term not in written
        alike = any(x == sources or (x and sources and (x < sources or sources < x)) for x in taken)
        if fit.unknown <= best.unknown and not (again or outranked or alike):
            taken.append(sources)
            rivals.append(fit.term)
    return rivals


def _sources(node: Node) -> frozenset[str]:
    """The names of the data that a term's value is taken from."""
    match node:
        case t.Input(name) | t.Var(name) | t.Item(_, t.Const(str(name))) | t.Read(name):
            return frozenset({name})
        case t.Comprehension(_, element, (t.Clause(row, rows),)):
            return _sources(rows if element == row else element)
    return frozenset().union(*map(_sources, node.children))
