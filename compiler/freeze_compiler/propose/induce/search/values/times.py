"""Dates, times and durations: read from text, named in the task, or counted from one another."""

import re
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta

from freeze.trace.likeness import Number
from freeze_compiler.evidence.wording import NUMBER_WORDS, SPAN, WEEKDAY, words
from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.ir.library import applied, apply, convert, method
from freeze_compiler.propose.induce.search.scope import Scope, per_scope
from freeze_compiler.propose.induce.search.values import leaves
from freeze_compiler.propose.induce.search.values.target import Target

UNITS = ("minute", "hour", "day", "week")
ONE_DAY = apply("datetime.timedelta", days=t.Const(1))
ON_ANY_DAY = "time of day|same time|its time|(?:each|every) day"
SPELT_SPANS = {
    "fortnight": apply("datetime.timedelta", weeks=t.Const(2)),
    "(?:in|within|for) the (?:last|past|next) week": apply("datetime.timedelta", weeks=t.Const(1)),
    "the (?:day (?:after|before)|(?:next|following|previous) day)": ONE_DAY,
}
DATELIKE = re.compile(
    r"(?i)\d[-/.]\d+[-/.]\d|^\d{4}-\d\d$|\b(jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec|mon|tue|wed"
    r"|thu|fri|sat|sun|today|tomorrow|yesterday|last|next|this|q\d)|^in |ago$"
)
ISO = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d.*)?")


def times(target: Target) -> Iterator[t.Term]:
    """Where text is wanted, `templates` spells these terms out."""
    scope = target.scope
    if target.is_of(date | time | timedelta):
        yield from filter(target.reaches, temporal(scope))
    elif target.is_of(Number | str):
        for term in counts(scope):
            if target.reaches(term):
                yield from (term, apply("str", term))


@per_scope
def temporal(scope: Scope) -> list[t.Term]:
    kinds = (days, moments, clocks, spans, shifted, nudged)
    return [term for kind in kinds for term in kind(scope)]


@per_scope
def days(scope: Scope) -> list[t.Term]:
    bank = scope.bank
    near = {"near": bank.today} if bank.today else {}
    found = [x for x in leaves.of_type(scope, date) if not leaves.holds(scope, x, datetime)]
    texts = [text for text in _short_texts(scope) if text != bank.today]
    relative = rf"tomorrow|yesterday|(?:last |next |this )?{WEEKDAY}|(?:last|this|next) {SPAN}"
    texts += map(t.Const, bank.wording.phrases(relative)) if near else ()
    texts += map(t.Const, bank.wording.phrases(r"\d{4}-\d\d-\d\d"))
    for text in (*filter(None, [bank.today]), *texts):
        if text in found or not all(DATELIKE.search(value) for value in scope.known(text) if value):
            continue
        readings: list[list[t.Term]] = [
            [convert("parse_date", text)],
            [convert("parse_date", text, day_first=t.Const(first)) for first in (True, False)],
            [convert("parse_date", text, **near)],
            [
                convert("parse_date", text, **near, prefer=t.Const(way))
                for way in ("future", "past")
            ],
            [t.Attr(convert("parse_period", text, **near), end) for end in ("first", "last")],
        ]
        working = ([one for one in group if _mostly_works(scope, one)] for group in readings)
        found += (bank.priced(x, "day or time", text) for x in next(filter(None, working), []))
    return found


@per_scope
def moments(scope: Scope) -> list[t.Term]:
    found = list(_stamps(scope))
    for day in filter(_is_given, days(scope)):
        for clock in clocks(scope):
            both = apply("datetime.datetime.combine", day, clock)
            found.append(scope.bank.priced(both, "day and time together", day, clock))
    return found


@per_scope
def _stamps(scope: Scope) -> list[t.Term]:
    """The moments that are at hand whole."""
    parsed = (convert("parse_datetime", text) for text in _short_texts(scope))
    return [*leaves.of_type(scope, datetime), *(x for x in parsed if leaves.works(scope, x))]


@per_scope
def clocks(scope: Scope) -> list[t.Term]:
    hours = scope.bank.wording.working_hours
    found = list(leaves.of_type(scope, time))
    stated = set(scope.bank.wording.phrases(r"\d\d?(?::\d\d)? ?[ap]m|noon")) - set(hours or ())
    for text in (*_short_texts(scope), *map(t.Const, sorted(stated))):
        readings = [convert("parse_time", text, between=t.Const(hours))] if hours else []
        readings.append(convert("parse_time", text))
        working = [x for x in readings if leaves.works(scope, x)]
        typed = isinstance(text, t.Input)
        for term in (working or [x for x in readings if typed and _mostly_works(scope, x)])[:1]:
            found.append(scope.bank.priced(term, "day or time", text))
    # With a day given too, a time is half of a moment, and rows are compared with that.
    named = {given for day in filter(_is_given, days(scope)) for given in day.find(t.Input)}
    if (found and named <= {scope.bank.today}) or scope.bank.wording.phrases(ON_ANY_DAY):
        found += [method(stamp, "time") for stamp in _stamps(scope) if not _is_given(stamp)]
    return found


@per_scope
def spans(scope: Scope) -> list[t.Term]:
    bank = scope.bank
    parsed = (convert("parse_duration", text) for text in _short_texts(scope))
    found = [*leaves.of_type(scope, timedelta), *(x for x in parsed if leaves.works(scope, x))]
    count = rf"\d+|an?|{'|'.join(NUMBER_WORDS)}"
    for amount, unit in re.findall(
        rf"(?i)\b({count})[ -]({'|'.join(UNITS)})s?\b", bank.wording.text
    ):
        size = int(amount) if amount.isdigit() else NUMBER_WORDS.get(amount.lower(), 1)
        found.append(apply("datetime.timedelta", **{f"{unit.lower()}s": t.Const(size)}))
    found += (span for phrase, span in SPELT_SPANS.items() if bank.wording.phrases(phrase))
    for number in leaves.numbers(scope):
        name = leaves.name_of(number)
        beside = re.search(rf"\{{{re.escape(name)}\}}[ -](\w+)", bank.wording.task)
        said = words(name) | words(beside[1] if beside else "")
        said |= {"day"} if "night" in said else {"minute"} if said == {"duration"} else set()
        found += [apply("datetime.timedelta", **{f"{u}s": number}) for u in UNITS if u in said]
    return list(dict.fromkeys(found))


@per_scope
def shifted(scope: Scope) -> list[t.Term]:
    found: list[t.Term] = []
    for span in spans(scope):
        whole_days = all(value and not value.seconds for value in scope.known(span))
        for start in (*moments(scope), *(days(scope) if whole_days else ())):
            found += [t.Binary(sign, start, span) for sign in "+-"]
    return found


@per_scope
def nudged(scope: Scope) -> list[t.Term]:
    """The day before or after a given one: a bound made inclusive or exclusive.

    The neighbour of a fixed day is only another fixed day, for which one call is no evidence.
    """
    given = filter(_is_given, days(scope))
    varied = [day for day in given if len(scope.points) > 1 or any(day.find(t.Input))]
    found = [t.Binary(sign, day, ONE_DAY) for day in varied for sign in "+-"]
    return [scope.bank.priced(term, "day before or after", term.left) for term in found]


@per_scope
def counts(scope: Scope) -> list[t.Term]:
    """Durations as numbers."""
    found: list[t.Term] = []
    for span in spans(scope):
        if applied(span) != "timedelta":
            hours = t.Binary("/", method(span, "total_seconds"), t.Const(3600))
            found += [convert("minutes", span), t.Attr(span, "days"), hours]
    known = days(scope)[:8]
    return found + [t.Attr(t.Binary("-", a, b), "days") for a in known for b in known if a != b]


def _is_given(term: t.Term) -> bool:
    return not term.free and not any(term.find(t.Read))


def _mostly_works(scope: Scope, term: t.Term) -> bool:
    """A weekday that names today is refused, which need not rule its reading out elsewhere."""
    return leaves.works(scope, term) or 0 < len(scope.points) <= 2 * len(scope.known(term))


@per_scope
def _short_texts(scope: Scope) -> list[t.Term]:
    texts = leaves.of_type(scope, str)
    short = (x for x in texts if all(len(value or "") <= 32 for value in scope.known(x)))
    return [text for text in short if not leaves.is_identifier(leaves.name_of(text))]
