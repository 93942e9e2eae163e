"""Text with values set into it."""

import re
from collections.abc import Iterator
from datetime import date, datetime, time
from string import Formatter
from typing import Any

from freeze.trace.likeness import is_number
from freeze_compiler.evidence.wording import QUOTED
from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.ir.library import applied, apply, method
from freeze_compiler.propose.induce.search.scope import Point, Scope, per_scope
from freeze_compiler.propose.induce.search.values import leaves
from freeze_compiler.propose.induce.search.values.constants import is_dated
from freeze_compiler.propose.induce.search.values.target import Target
from freeze_compiler.propose.induce.search.values.times import temporal

DAY_FORMS = ("", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y%m%d", "%Y-%m", "%B %Y", "%A")
MOMENT_FORMS = (
    "%Y-%m-%d %H:%M:%S",
    "%Y-%m-%dT%H:%M:%S",
    "%Y-%m-%d %H:%M",
    "%Y-%m-%dT%H:%M",
    "%H:%M",
)
DAY_BOUNDS = re.compile(r"[ T](00:00|23:59)(:00|:59)?Z?")


def templates(target: Target) -> Iterator[t.Term]:
    if not target.is_of(str):
        return
    yield from _quoted(target.scope)
    dated = any(re.search(r"\d|day", value) for value in target.values)
    slots = _slots(target.scope, dated)
    support = {slot: count for slot in slots if (count := _support(target, slot))}
    best = sorted(support, key=lambda slot: (-support[slot], target.scope.bank.cost(slot.value)))
    levels = sorted(set(support.values()), reverse=True)[:3]
    choices = [[slot for slot in best if support[slot] >= level] for level in levels]
    # A number that never varied may be part of the wording.
    numbers = (x for x in best if is_number(target.scope.first_known(x.value)))
    steady = {x for x in numbers if not leaves.varies(target.scope, x.value)}
    choices += [[slot for slot in one if slot not in steady] for one in choices if steady]
    for point, text in target.seeds:
        for ranked in choices:
            pieces = _cover(text, [(slot, _spelt(target.scope, slot, point)) for slot in ranked])
            if any(isinstance(piece, t.Slot) for piece in pieces) and _credible(target, pieces):
                yield _term(target.scope, pieces)


def _quoted(scope: Scope) -> Iterator[t.Term]:
    """The texts that the task itself quotes, with its slots in them."""
    for quote in QUOTED.findall(scope.bank.wording.task):
        pieces: list[str | t.Slot] = []
        try:
            for literal, name, spec, _ in Formatter().parse(quote[1:-1]):
                pieces += filter(None, [literal, name and t.Slot(t.Input(name), spec or "")])
        except ValueError:
            continue
        if len(pieces) > 1:
            yield scope.bank.priced(t.Text(tuple(pieces)), "text that the task quotes")


@per_scope
def _slots(scope: Scope, dated: bool) -> list[t.Slot]:
    found = []
    lengths = [apply("len", rows) for rows in leaves.collections(scope)[:6]]
    for term in (
        *leaves.scalars(scope, with_code=True),
        *(temporal(scope) if dated else ()),
        *leaves.name_parts(scope),
        *lengths,
    ):
        sample = scope.first_known(term)
        fixed = isinstance(sample, str) and len(scope.points) > 1 and not leaves.varies(scope, term)
        if (
            isinstance(term, t.Text)
            or applied(term) in ("isoformat", "str")
            or (fixed and not isinstance(term, t.Input) and not is_dated(sample))
        ):
            continue
        found += [t.Slot(term, spec) for spec in _forms(sample)]
        if isinstance(term, t.Input) and isinstance(sample, str):
            found += [t.Slot(method(term, case)) for case in ("lower", "upper", "title")]
    return found


def _forms(sample: Any) -> tuple[str, ...]:
    if isinstance(sample, datetime):
        return MOMENT_FORMS
    if isinstance(sample, date):
        return DAY_FORMS
    if isinstance(sample, time):
        return ("", "%H:%M")
    if is_number(sample):
        return ("", ".2f", ",.2f")
    return ("",) if isinstance(sample, str) else ()


def _spelt(scope: Scope, slot: t.Slot, point: Point) -> str:
    value = scope.value(slot.value, point)
    return format(value, slot.spec) if slot.spec in _forms(value) else ""


def _support(target: Target, slot: t.Slot) -> int:
    """In how many runs a slot's text is part of what is wanted."""
    spelt = ((p.run, _spelt(target.scope, slot, p), text) for p, text in target.seeds)
    return len({run for run, part, text in spelt if part and part in text})


def _cover(text: str, spellings: list[tuple[t.Slot, str]]) -> list[str | t.Slot]:
    pieces: list[str | t.Slot] = [text]
    for slot, part in sorted(spellings, key=lambda pair: -len(pair[1])):
        if not part or part not in text:
            continue
        before = r"(?<![\d.])(?<!\d[:-])" if part[0].isdigit() else r"(?<![^\W_])"
        after = r"(?![.:]?\d)" if part[-1].isdigit() else r"(?![^\W_])"
        covered: list[str | t.Slot] = []
        for piece in pieces:
            if not isinstance(piece, str):
                covered.append(piece)
                continue
            head, *tails = re.split(before + re.escape(part) + after, piece)
            covered += [head, *(one for tail in tails for one in (slot, tail))]
        pieces = [piece for piece in covered if piece != ""]
    return pieces


def _credible(target: Target, pieces: list[str | t.Slot]) -> bool:
    """Words that the task does not give must hold around different values in different runs."""
    wording = target.scope.bank.wording
    literals = [piece for piece in pieces if isinstance(piece, str)]
    if any(map(is_dated, literals)):
        return False
    unstated = [
        text
        for text in literals
        if re.search(r"\w", text) and not DAY_BOUNDS.fullmatch(text) and not wording.states(text)
    ]
    if not unstated:
        return True
    fit = target.fit(t.Text(tuple(pieces)))
    return fit.runs > 1 and (fit.distinct > 1 or fit.runs > 2)


def _term(scope: Scope, pieces: list[str | t.Slot]) -> t.Term:
    term: t.Term = t.Text(tuple(pieces))
    match pieces:
        case [t.Slot(value, "")] if leaves.holds(scope, value, str):
            return value
        case [t.Slot(value, "")]:
            is_day = leaves.holds(scope, value, date)
            term = method(value, "isoformat") if is_day else apply("str", value)
    slots = [piece for piece in pieces if isinstance(piece, t.Slot)]
    digits = sum(
        bool(re.search(r"\d", DAY_BOUNDS.sub("", p))) for p in pieces if isinstance(p, str)
    )
    return scope.bank.priced(term, "template", *(slot.value for slot in slots), plus=digits)
