"""The tests that a row or a run may have been put to.

Chance fits are easy, so a threshold or a category comes from an input, the task's text or an
agent's code. None is ever fitted to the data.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from freeze_compiler.evidence.refusals import outline
from freeze_compiler.evidence.wording import QUOTED, words
from freeze_compiler.ir import terms as t
from freeze_compiler.ir.building import each, field, negate
from freeze_compiler.ir.interpreter import OPERATORS
from freeze_compiler.ir.library import applied, convert, method
from freeze_compiler.search.scope import Missing, Scope, per_scope
from freeze_compiler.search.values import leaves, times

ABOVE = (
    r"more than|greater than|higher than|above|over|exceeds?|longer than|older than|after|beyond"
)
ABOVE += r"|at most|up to|within"
BELOW = (
    r"less than|fewer than|lower than|below|under|before|short of|at least|since|reach(?:es|ed)?"
)


@dataclass(frozen=True)
class Test:
    """`true` and `false` hold a bit for each point. Where a test has no value, neither is set."""

    term: t.Term
    true: int
    false: int
    cost: float
    written: bool = False

    def opposite(self) -> "Test":
        """To differ from some other value is a likely chance fit, unless an agent wrote it."""
        differs = (
            isinstance(self.term, t.Binary) and self.term.operator == "==" and not self.written
        )
        extra = 1.5 if differs and not isinstance(self.term.children[1], t.Const) else 0.3
        return Test(negate(self.term), self.false, self.true, self.cost + extra, self.written)


def bits(flags: Any) -> int:
    return sum(1 << index for index, flag in enumerate(flags) if flag)


def measure(scope: Scope, term: t.Term, cost: float, *, written: bool = False) -> Test:
    if isinstance(term, t.Binary) and not written:  # its sides are shared with many other tests
        sides = zip(scope.values(term.left), scope.values(term.right), strict=True)
        values = [_compared(term.operator, *pair) for pair in sides]
    else:
        values = scope.values(term)
    true = bits(not isinstance(value, Missing) and value for value in values)
    false = bits(not isinstance(value, Missing) and not value for value in values)
    return Test(
        term, true, false, cost - 1.5 * len(scope.bank.wanted.intersection(term.nodes)), written
    )


@per_scope
def tests(scope: Scope, about: t.Var | None = None) -> list[Test]:
    """Each test and its opposite, cheapest first: all that there are, or those about one row."""
    code = scope.bank.code
    filled = (term for piece in (*code.filters, *code.tests) for term in scope.fill(piece))
    found = [
        measure(scope, term, 0.5 + scope.bank.cost(term) / 10, written=True)
        for term in dict.fromkeys(filled)
        if _concerns(term, about) and not _ignores_direction(scope, term)
    ]
    if not scope.bank.exhausted:
        made = (
            *(_of_refusals(scope) if about is None else ()),
            *_of_flags(scope, about),
            *_of_texts(scope, about),
            *_of_numbers(scope, about),
            *_of_days(scope, about),
        )
        found += [measure(scope, term, cost) for term, cost in made]
    both = {one.term: one for test in reversed(found) for one in (test.opposite(), test)}
    return sorted(
        (test for test in reversed(both.values()) if test.true | test.false),
        key=lambda test: test.cost,
    )


@per_scope
def directions(scope: Scope) -> list[t.Term]:
    """The inputs that say which way to compare, such as "above" or "below"."""
    probes = ((one, convert("compare", t.Const(1), one, t.Const(2))) for one in scope.bank.inputs)
    trends = (
        (one, convert("changed_by", t.Const(1), t.Const(2), one, t.Const(0)))
        for one in scope.bank.inputs
    )
    return list(
        dict.fromkeys(one for one, probe in (*probes, *trends) if leaves.works(scope, probe))
    )


def _concerns(term: t.Term, about: t.Var | None) -> bool:
    return about is None or about.name in term.free


def _ignores_direction(scope: Scope, term: t.Term) -> bool:
    ranks = any(
        one.operator in ("<", "<=", ">", ">=") and any(one.find(t.Input))
        for one in term.find(t.Binary)
    )
    return ranks and any(direction not in term.nodes for direction in directions(scope))


def _compared(symbol: str, left: Any, right: Any) -> Any:
    if isinstance(left, Missing) or isinstance(right, Missing):
        return Missing.UNKNOWN
    try:
        return OPERATORS[symbol](left, right)
    except TypeError:
        return Missing.FAILED


def _spoken_of(scope: Scope, term: t.Term) -> bool:
    name = leaves.name_of(term)
    return isinstance(term, t.Input) or scope.bank.wording.mentions(name) or not name


def _of_refusals(scope: Scope) -> Iterator[tuple[t.Term, float]]:
    """Whether a write was refused, by the words that its refusals start with."""
    for tool in sorted(scope.bank.attempted & scope.results.keys()):
        calls = (call for run in scope.bank.evidence.runs for call in run.refused)
        forms = [
            outline(call) for call in calls if call.tool == tool and isinstance(call.result, str)
        ]
        for start in dict.fromkeys(max(re.split(r"[*#]", form), key=len).strip() for form in forms):
            yield t.Binary("in", t.Const(start), scope.results[tool]), 1.0


def _of_flags(scope: Scope, about: t.Var | None) -> Iterator[tuple[t.Term, float]]:
    for leaf in leaves.data(scope):
        values = scope.known(leaf)
        if not _concerns(leaf, about):
            continue
        cost = 1.5 if _spoken_of(scope, leaf) or isinstance(leaf, t.Read | t.Var) else 4.0
        if leaves.holds(scope, leaf, bool):
            yield leaf, cost
        elif any(value is None for value in values):
            yield t.Binary("is not", leaf, t.Const(None)), cost
        elif "" in values:
            yield leaf, cost


def _of_texts(scope: Scope, about: t.Var | None) -> Iterator[tuple[t.Term, float]]:
    wording = scope.bank.wording
    texts = leaves.of_type(scope, str)
    outputs = [run.output for run in scope.bank.evidence.runs]
    quoted = [quote[1:-1] for quote in QUOTED.findall(wording.task) if "{" not in quote]
    quoted = [keyword for keyword in quoted if keyword not in outputs]
    for text in texts:
        values = [value for value in dict.fromkeys(scope.known(text)) if value]
        if not _concerns(text, about) or all(times.ISO.fullmatch(value) for value in values):
            continue
        lowered = method(text, "lower")
        for value in values[:20] if not leaves.is_prose(values) else ():
            if wording.states(value):
                yield t.Binary("==", text, t.Const(value)), 1.8 - 0.3 * _spoken_of(scope, text)
            elif about and len(values) <= 6 and wording.documents(value):
                yield t.Binary("==", text, t.Const(value)), 4.5
        for keyword in quoted:
            if any(keyword.lower() in value.lower() and keyword != value for value in values):
                yield t.Binary("in", t.Const(keyword.lower()), lowered), 2.2
        for other in texts:
            given = isinstance(other, t.Input) or (about and not _concerns(other, about))
            if (
                other == text
                or not given
                or not leaves.varies(scope, other)
                and not isinstance(other, t.Input)
            ):
                continue
            pairs = [
                p
                for p in zip(scope.values(text), scope.values(other), strict=True)
                if all(isinstance(x, str) and x for x in p)
            ]
            cost = (
                1.4
                + scope.bank.cost(other) / 4
                - 0.4 * bool(words(leaves.name_of(text)) & words(leaves.name_of(other)))
            )
            if text == about and any(a.lower() == b.lower() for a, b in pairs):
                continue  # to find a value in a list by itself says nothing
            if any(a == b for a, b in pairs) and not isinstance(other, t.Input):
                yield t.Binary("==", text, other), cost
            elif any(a.lower() == b.lower() for a, b in pairs):
                yield t.Binary("==", lowered, method(other, "lower")), cost + 0.1
            if any(b.lower() in a.lower() and len(a) > len(b) > 2 for a, b in pairs):
                yield (
                    t.Binary("in", method(other, "lower"), lowered),
                    cost + 0.4 + leaves.is_prose(values) * ("\n" in values[0]),
                )
        yield from _memberships(scope, text, about)


def _memberships(scope: Scope, text: t.Term, about: t.Var | None) -> Iterator[tuple[t.Term, float]]:
    """Whether a value is among those of another list."""
    row, name = t.Var("_other"), leaves.name_of(text)
    for rows in leaves.of_type(scope, list):
        sample = next((value[0] for value in scope.known(rows) if value), None)
        if (about and _concerns(rows, about)) or any(
            one in text.nodes for one in rows.find(t.Read)
        ):
            continue
        keys = (
            [key for key in sample if words(str(key)) >= words(name)]
            if isinstance(sample, dict)
            else []
        )
        for listed in (
            [rows]
            if isinstance(sample, str)
            else [each(field(row, key), row, rows) for key in keys]
        ):
            yield t.Binary("in", text, listed), 2.6


def _of_numbers(scope: Scope, about: t.Var | None) -> Iterator[tuple[t.Term, float]]:
    numbers = [x for x in leaves.numbers(scope) if not leaves.is_identifier(leaves.name_of(x))]
    for number in numbers:
        if _concerns(number, about):
            yield from thresholds(scope, number, leaves.name_of(number), numbers)


def thresholds(
    scope: Scope, number: t.Term, name: str, others: list[t.Term]
) -> Iterator[tuple[t.Term, float]]:
    """A number against the inputs, and against what the task says in the same breath."""
    wording = scope.bank.wording
    sentences = [
        one
        for one in wording.sentences
        if not name or wording.mentions(name, one) or f"{{{name}}}" in one
    ]
    limits: list[tuple[t.Term, str, float]] = []
    for value in wording.numbers:
        spelt = rf"(?:{value:g}|{value:,})"
        here = any(re.search(rf"(?<![\d.]){spelt}", one) for one in sentences)
        if re.search(
            rf"(?i)(?:{ABOVE}|{BELOW}|exactly) \W?{spelt}|{spelt}\S*(?: \w+)? or ", wording.task
        ):
            limits.append((t.Const(value), spelt, 1.8 if here else 3.4))
    for other in others:
        label = leaves.name_of(other)
        if other == number or (isinstance(number, t.Input) and any(other.find(t.Read))):
            continue
        if not other.free and not any(other.find(t.Read)):
            limits.append((other, rf"\{{{re.escape(label)}\}}", 1.8 if sentences else 2.6))
        elif _set_against(scope, name, label):
            limits.append((other, re.escape(label).replace("_", "[_ ]"), 2.4))
            yield t.Binary("==", number, other), 2.6
    for limit, spelt, cost in limits:
        for direction in directions(scope):
            yield convert("compare", number, direction, limit), cost - 0.5
        if not directions(scope) or not any(limit.find(t.Input)):
            yield from (
                (t.Binary(symbol, number, limit), cost) for symbol in _symbols(scope, spelt)
            )
    if sentences and name:
        yield (
            t.Binary(">", number, t.Const(0)),
            2.4 if re.search(r"(?i)\b(no|zero|0|any|none|nothing)\b", " ".join(sentences)) else 4.0,
        )


def _set_against(scope: Scope, name: str, other: str) -> bool:
    """Whether the task compares one field with another, in that order."""
    comparing = rf"(?i)\b(?:{ABOVE}|{BELOW}|equals?|match(?:es)?|differs?|same as|covers?|than)\b"
    wording = scope.bank.wording
    for sentence in wording.sentences:
        for found in re.finditer(comparing, sentence):
            before = " ".join(sentence[: found.start()].split()[-8:])
            after = " ".join(sentence[found.end() :].split()[:6])
            if (
                before
                and after
                and wording.mentions(name, before)
                and wording.mentions(other, after)
            ):
                return True
    return False


def _symbols(scope: Scope, spelt: str) -> tuple[str, ...]:
    """`>` also stands for its opposite `<=`, and `<` for `>=`. Both are tried if the task is silent."""
    task = scope.bank.wording.task
    filler = r"(?: (?:its|the|their|our|that|a|\w+'s))* \W?"
    if re.search(
        rf"(?i){spelt}\S*(?: \w+)? or (more|above|over|higher|greater|later|longer)|on or after{filler}{spelt}|at or above{filler}{spelt}",
        task,
    ):
        return ("<",)
    if re.search(
        rf"(?i){spelt}\S*(?: \w+)? or (less|below|under|fewer|lower|earlier)|on or before{filler}{spelt}|at or below{filler}{spelt}",
        task,
    ):
        return (">",)
    said = [
        sign
        for sign, cue in ((">", ABOVE), ("<", BELOW))
        if re.search(rf"(?i)\b(?:{cue}){filler}{spelt}", task)
    ]
    return tuple(said) if len(said) == 1 else (">", "<")


def _of_days(scope: Scope, about: t.Var | None) -> Iterator[tuple[t.Term, float]]:
    bank = scope.bank
    is_data = lambda term: bool(term.free) or any(term.find(t.Read))  # noqa: E731
    known = [*times.days(scope), *times.moments(scope)]
    given = [
        x
        for x in (*known, *times.shifted(scope))
        if not is_data(x) and times.ONE_DAY not in x.nodes
    ]
    for day in known:
        if not is_data(day) or not _concerns(day, about) or applied(day) == "combine":
            continue
        timed = leaves.holds(scope, day, datetime)
        name = leaves.name_of(day)
        for other in (
            *given,
            *(
                x
                for x in known
                if is_data(x) and x != day and _set_against(scope, name, leaves.name_of(x))
            ),
        ):
            if leaves.holds(scope, other, datetime) != timed or leaves.name_of(other) == name:
                continue
            cost = 1.2 + bank.cost(other) / 5 + 0.6 * (not _spoken_of(scope, day))
            label = leaves.name_of(other)
            spelt = (
                "(?:today|now)"
                if bank.today and label == bank.today.name
                else rf"\{{?{re.escape(label)}\b"
            )
            # A search that is already bounded by this day cannot show the other side of it.
            bounding = {one for read in bank.reads for one in read.find(t.Input)} - {bank.today}
            for direction in directions(scope) if bounding.isdisjoint(other.nodes) else ():
                if re.search("(?i)before|after|earl|late", str(scope.known(direction))):
                    yield convert("compare", day, direction, other), cost - 0.3
            symbols = _symbols(scope, spelt) if label else (">", "<")
            on_today = bank.today and label == bank.today.name and not isinstance(other, t.Binary)
            if on_today and bank.wording.phrases("overdue|expired|past due|next|upcoming|future"):
                symbols = ("<",)
            yield from ((t.Binary(symbol, day, other), cost) for symbol in symbols)
            yield from [] if timed else [(t.Binary("==", day, other), cost + 0.1)]
