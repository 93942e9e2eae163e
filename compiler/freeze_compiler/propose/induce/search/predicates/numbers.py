"""A number against a limit."""

import re
from collections.abc import Iterator

from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.ir.library import applied, convert
from freeze_compiler.propose.induce.search import comparisons
from freeze_compiler.propose.induce.search.predicates.measuring import Proposal, concerns, is_data
from freeze_compiler.propose.induce.search.scope import Scope, per_scope
from freeze_compiler.propose.induce.search.values import leaves

SUFFICES = r"enough|sufficient|room for|space for|fits?|afford|can (?:hold|take|cover|seat|carry)"


def of_numbers(scope: Scope, about: t.Var | None) -> Iterator[Proposal]:
    numbers = [x for x in leaves.numbers(scope) if not leaves.is_identifier(leaves.name_of(x))]
    for number in numbers:
        if concerns(number, about):
            yield from thresholds(scope, number, leaves.name_of(number), numbers)


@per_scope
def directions(scope: Scope) -> list[t.Term]:
    """The inputs that say which way to compare, such as "above" or "below"."""
    one, two = t.Const(1), t.Const(2)
    return [
        given
        for given in scope.bank.inputs
        if leaves.works(scope, convert("compare", one, given, two))
        or leaves.works(scope, convert("changed_by", one, two, given, one))
    ]


def thresholds(scope: Scope, number: t.Term, name: str, others: list[t.Term]) -> Iterator[Proposal]:
    """Against the task's numbers, the inputs, and the fields that the task compares it with."""
    wording = scope.bank.wording
    names = {name, *(leaves.name_of(other) for other in others if is_data(other))} - {""}
    limits: dict[t.Term, str] = {t.Const(n): comparisons.number(n) for n in wording.numbers}
    for other in others:
        label = leaves.name_of(other)
        if other == number or (isinstance(number, t.Input) and is_data(other)):
            continue
        if not is_data(other):
            limits[other] = comparisons.slot(label)
        elif comparisons.sets_against(wording, name, label):
            yield from _sides(scope, number, other, comparisons.field(label), 2.0, stated=True)
            yield Proposal(t.Binary("==", number, other), 2.6)
        elif number.free - other.free and wording.phrases(SUFFICES):
            yield Proposal(t.Binary(">=", number, other), 2.2)
    for limit, spelt in limits.items():
        if applied(limit) == "parse_percent" and any(abs(x) > 2 for x in scope.known(number)):
            continue  # the number is in percent itself
        meant = comparisons.subjects(wording, spelt, names)
        compared = comparisons.line(wording, spelt) or (
            directions(scope) and any(limit.find(t.Input))
        )
        if name in meant and compared:
            yield from _sides(scope, number, limit, spelt, 1.8, stated=True)
        elif compared and not meant:
            yield from _sides(scope, number, limit, spelt, 2.6, stated=False)
        elif isinstance(limit, t.Const) and scope.bank.evidence.has_prose:
            continue  # a judgement is likelier than a test that the task does not spell
        elif (name in meant or not meant) and not _is_an_amount(scope, limit):
            yield from _sides(scope, number, limit, spelt, 3.0, stated=False)
    about = " ".join(one for one in wording.sentences if name and wording.mentions(name, one))
    if about:
        none = re.search(r"(?i)\b(no|zero|0|any|none|nothing)\b", about)
        yield Proposal(t.Binary(">", number, t.Const(0)), 2.4 if none else 4.0)


def _sides(
    scope: Scope, number: t.Term, limit: t.Term, spelt: str, cost: float, *, stated: bool
) -> Iterator[Proposal]:
    """`>` also stands for its opposite `<=`, and `<` for `>=`. A silent task gets both."""
    if directions(scope) and any(limit.find(t.Input)):
        for direction in directions(scope):
            yield Proposal(convert("compare", number, direction, limit), cost - 0.5, stated)
    else:
        for symbol in comparisons.line(scope.bank.wording, spelt) or "><":
            yield Proposal(t.Binary(symbol, number, limit), cost, stated)


def _is_an_amount(scope: Scope, given: t.Term) -> bool:
    """Whether the task gives an input as how much to change something by."""
    amount = rf"(?i)\b(by|add|plus|extra) \W?{comparisons.slot(leaves.name_of(given))}"
    return bool(re.search(amount, scope.bank.wording.task))
