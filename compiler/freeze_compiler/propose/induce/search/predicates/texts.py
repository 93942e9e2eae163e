"""Whether a text is, holds or is among something."""

from collections.abc import Iterator

from freeze_compiler.evidence.wording import QUOTED, STATES, words
from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.ir.building import each, field
from freeze_compiler.propose.induce.ir.library import method
from freeze_compiler.propose.induce.search.comparisons import equated
from freeze_compiler.propose.induce.search.predicates.measuring import (
    Proposal,
    concerns,
    is_spoken_of,
)
from freeze_compiler.propose.induce.search.scope import Scope
from freeze_compiler.propose.induce.search.values import leaves, times

MAX_KINDS = 20


def of_texts(scope: Scope, about: t.Var | None) -> Iterator[Proposal]:
    for text in leaves.of_type(scope, str):
        values = [value for value in dict.fromkeys(scope.known(text)) if value]
        if concerns(text, about) and not all(map(times.ISO.fullmatch, values)):
            yield from _kinds(scope, text, values, about)
            yield from _keywords(scope, text, values)
            yield from _matches(scope, text, about)
            yield from _memberships(scope, text, about)


def _kinds(
    scope: Scope, text: t.Term, values: list[str], about: t.Var | None
) -> Iterator[Proposal]:
    wording = scope.bank.wording
    named = [word.casefold() for word in equated(wording, leaves.name_of(text))]
    is_state = not STATES.isdisjoint(words(leaves.name_of(text)))
    for value in () if leaves.is_prose(values) else values[:MAX_KINDS]:
        test = t.Binary("==", text, t.Const(value))
        if isinstance(text, t.Input) and value.isdigit() and value not in named:
            continue  # any date or limit in the task may hold that number by chance
        if wording.states(value):
            yield Proposal(test, 1.8 - 0.3 * is_spoken_of(scope, text), value.casefold() in named)
        elif wording.denies(value):
            yield Proposal(test, 1.6, stated=True)
        elif is_state and wording.paraphrases(value):
            yield Proposal(test, 1.9, stated=any(map(wording.denies, values)))
        elif about and len(values) <= 6 and wording.documents(value):
            yield Proposal(test, 4.5)
    for word in named if len(values) <= 6 else ():  # a kind that the task rules out and no run met
        unmet = not word.startswith("{") and not any(word in value.casefold() for value in values)
        if unmet and wording.phrases(f"(?:is not|isn't|other than) {word}"):
            yield Proposal(t.Binary("==", method(text, "lower"), t.Const(word)), 1.8, stated=True)


def _keywords(scope: Scope, text: t.Term, values: list[str]) -> Iterator[Proposal]:
    outputs = [run.output for run in scope.bank.evidence.runs]
    for quote in QUOTED.findall(scope.bank.wording.task):
        keyword = quote[1:-1]
        inside = (keyword.lower() in value.lower() and keyword != value for value in values)
        if "{" not in keyword and keyword not in outputs and any(inside):
            yield Proposal(t.Binary("in", t.Const(keyword.lower()), method(text, "lower")), 2.2)


def _matches(scope: Scope, text: t.Term, about: t.Var | None) -> Iterator[Proposal]:
    """Against an input, or a varying value from outside the row."""
    name, lowered = leaves.name_of(text), _folded(scope, text)
    for other in leaves.of_type(scope, str):
        given = isinstance(other, t.Input)
        outside = about and not concerns(other, about) and leaves.varies(scope, other)
        if other == text or not (given or outside):
            continue
        sides = zip(scope.values(text), scope.values(other), strict=True)
        pairs = {(a, b) for a, b in sides if isinstance(a, str) and isinstance(b, str) and a and b}
        equal = any(a.lower() == b.lower() for a, b in pairs)
        if text == about and equal:
            continue  # to find a value in a list by itself says nothing
        other_name = leaves.name_of(other)
        stated = given and f"{{{other_name}}}" in equated(scope.bank.wording, name)
        cost = (
            1.4 + scope.bank.cost(other) / 4 - 0.4 * bool(stated or words(name) & words(other_name))
        )
        if not given and any(a == b for a, b in pairs):
            yield Proposal(t.Binary("==", text, other), cost)
        elif equal or stated:
            yield Proposal(t.Binary("==", lowered, _folded(scope, other)), cost + 0.1, stated)
        if any(b.lower() in a.lower() and len(a) > len(b) > 2 for a, b in pairs):
            in_passing = any(len(a) > 100 or "\n" in a for a, _ in pairs)
            yield Proposal(t.Binary("in", _folded(scope, other), lowered), cost + 0.4 + in_passing)


def _folded(scope: Scope, text: t.Term) -> t.Term:
    return method(text, "lower") if scope.bank.case_is_loose else text


def _memberships(scope: Scope, text: t.Term, about: t.Var | None) -> Iterator[Proposal]:
    """Against the values of another list."""
    row, name = t.Var("_other"), words(leaves.name_of(text))
    for rows in leaves.of_type(scope, list):
        own = any(read in text.nodes for read in rows.find(t.Read))
        if own or (about and concerns(rows, about)):
            continue
        match next((value[0] for value in scope.known(rows) if value), None):
            case str():
                yield Proposal(t.Binary("in", text, rows), 2.6)
            case dict() as sample:
                for key in (key for key in sample if words(str(key)) >= name):
                    yield Proposal(t.Binary("in", text, each(field(row, key), row, rows)), 2.6)
