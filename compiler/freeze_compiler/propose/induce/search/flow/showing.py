"""What a decision is shown: the evidence that the runs had at hand, and no other row's."""

import re

from freeze.tools import ASK_USER
from freeze_compiler.evidence.matching import same
from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.search.flow.loop_notes import is_a_note
from freeze_compiler.propose.induce.search.rows.lists import VERBS
from freeze_compiler.propose.induce.search.rows.picks import picked
from freeze_compiler.propose.induce.search.scope import Missing, Scope
from freeze_compiler.propose.induce.search.values import leaves


def evidence(scope: Scope) -> tuple[t.Keyword, ...]:
    """The rows in hand and the results that most runs saw, with prose last."""
    in_hand = [row for row in scope.rows if isinstance(row, t.Var) or not scope.depth]
    results = [x for x in (*scope.atoms, *scope.bank.reads) if _tells(scope, x, in_hand)]
    results.sort(key=lambda term: (-len(scope.known(term)), scope.bank.cost(term)))
    shown: dict[str, t.Term] = {}
    for term in (*in_hand, *results):
        label = _label(scope, term)
        partial = label in shown and len(scope.known(term)) < len(scope.points)
        if not partial and not any(_repeats(scope, term, other) for other in shown.values()):
            shown[f"{label}_{len(shown) + 1}" if label in shown else label] = term
    labels = sorted(shown, key=lambda label: leaves.is_prose(scope.known(shown[label])))
    return tuple(t.Keyword(label, shown[label]) for label in labels)


def telling_inputs(scope: Scope) -> list[t.Input]:
    """The inputs that say something in themselves: not lists, nor keys to look things up by."""

    def is_key(given: t.Input) -> bool:
        coded = all(re.search(r"\d", str(value)) for value in scope.known(given))
        return leaves.is_identifier(given.name) or (coded and given in scope.bank.arguments)

    varying = (given for given in scope.bank.inputs if leaves.varies(scope, given))
    return [
        given for given in varying if not is_key(given) and not leaves.holds(scope, given, list)
    ]


def _tells(scope: Scope, term: t.Term, in_hand: list[t.Term]) -> bool:
    known = scope.known(term)
    if 2 * len(known) < len(scope.points) or Missing.FAILED in scope.values(term):
        return False
    if isinstance(term, t.Var):  # a write's reply, a late read, or what a loop left behind
        if term.name.strip("_0123456789") == ASK_USER:  # however short, it is the user's word
            return True
        reply = term in scope.results.values()
        answering = not any(point.due for point in scope.points) and not scope.depth
        varied = isinstance(known[0], dict) or (
            leaves.is_prose(known) and leaves.varies(scope, term)
        )
        return varied if reply else answering or not is_a_note(term)
    looping = [value for row in in_hand if isinstance(row, t.Var) for value in scope.known(row)]
    around = any(isinstance(rows, list) and any(row in rows for row in looping) for rows in known)
    is_result = term in scope.bank.reads or isinstance(_unwrapped(term), t.Read)
    return is_result and not around and not (scope.depth and not term.free and picked(term))


def _unwrapped(term: t.Term) -> t.Term:
    return term.arguments[0] if isinstance(term, t.Apply) and len(term.arguments) == 1 else term


def _repeats(scope: Scope, term: t.Term, other: t.Term) -> bool:
    pairs = zip(scope.values(term), scope.values(other), strict=True)
    return all(isinstance(a, Missing) or same(a, b) or same(a, [b]) for a, b in pairs)


def _label(scope: Scope, term: t.Term) -> str:
    if isinstance(term, t.Var):
        return term.name.strip("_0123456789").replace(ASK_USER, "reply")
    if term in scope.rows or isinstance(term, t.Choice):
        return "row" if term in scope.rows else "result"
    parts = next(term.find(t.Read)).tool.split("_")
    return "_".join(parts[1:] if parts[1:] and parts[0] in VERBS | {"open", "show"} else parts)
