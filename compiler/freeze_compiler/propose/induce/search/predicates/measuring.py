"""A test, and where it holds."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.ir.building import negate
from freeze_compiler.propose.induce.ir.interpreter import OPERATORS
from freeze_compiler.propose.induce.search.scope import Missing, Scope
from freeze_compiler.propose.induce.search.values import leaves


@dataclass(frozen=True)
class Proposal:
    term: t.Term
    cost: float
    stated: bool = False  # the task spells it out
    written: bool = False  # an agent's code does


@dataclass(frozen=True)
class Test(Proposal):
    """`true` and `false` hold a bit for each point. Where a test has no value, neither is set."""

    true: int = 0
    false: int = 0

    def opposite(self) -> "Test":
        """To differ from some other value is a likely chance fit, unless it is spelt out."""
        match self.term:
            case t.Binary("==", _, other) if not isinstance(other, t.Const):
                extra = 0.3 if self.stated or self.written else 1.5
            case _:
                extra = 0.3
        flipped = replace(self, true=self.false, false=self.true)
        return replace(flipped, term=negate(self.term), cost=self.cost + extra)


def bits(flags: Iterable[object]) -> int:
    return int("".join(["1" if flag else "0" for flag in flags])[::-1] or "0", 2)


def among(span: range, chosen: int) -> list[int]:
    """The points of a span whose bits are set. To shift for each would take quadratic time."""
    digits = f"{chosen >> span.start & ((1 << len(span)) - 1):b}"[::-1]
    return [n for n, digit in zip(span, digits, strict=False) if digit == "1"]


def measure(scope: Scope, proposal: Proposal) -> Test:
    term = proposal.term
    if isinstance(term, t.Binary):  # its sides are shared with many other tests
        sides = zip(scope.values(term.left), scope.values(term.right), strict=True)
        values = [_compared(term.operator, *pair) for pair in sides]
    else:
        values = scope.values(term)
    true = bits(type(value) is not Missing and value for value in values)
    false = bits(type(value) is not Missing and not value for value in values)
    return Test(term, proposal.cost, proposal.stated, proposal.written, true, false)


def concerns(term: t.Term, about: t.Var | None) -> bool:
    return about is None or about.name in term.free


def is_data(term: t.Term) -> bool:
    """Whether a term comes from a result, rather than from the inputs and the task alone."""
    return bool(term.free) or any(term.find(t.Read))


def is_spoken_of(scope: Scope, term: t.Term) -> bool:
    name = leaves.name_of(term)
    wording = scope.bank.wording
    named = wording.mentions(name) or wording.denies(name.removeprefix("is_"))
    return isinstance(term, t.Input) or not name or named


def _compared(symbol: str, left: Any, right: Any) -> Any:
    if type(left) is Missing or type(right) is Missing:
        return Missing.UNKNOWN
    try:
        return OPERATORS[symbol](left, right)
    except (TypeError, ArithmeticError):
        return Missing.FAILED
