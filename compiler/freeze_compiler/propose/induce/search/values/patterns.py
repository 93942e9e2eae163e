"""A value that stands inside a longer text."""

import re
from collections.abc import Iterator
from typing import Any

from freeze.trace.likeness import Number, is_number
from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.ir.building import TRUE
from freeze_compiler.propose.induce.ir.library import apply, convert, guard
from freeze_compiler.propose.induce.search.scope import Point
from freeze_compiler.propose.induce.search.values import leaves
from freeze_compiler.propose.induce.search.values.copies import as_numbers
from freeze_compiler.propose.induce.search.values.leaves import escape
from freeze_compiler.propose.induce.search.values.target import Target

AMOUNT = r"\d(?:[\d,.]*\d)?"


def patterns(target: Target) -> Iterator[t.Term]:
    scope = target.scope
    if target.is_of(bool) or not (target.is_of(str) or target.is_of(Number)):
        return
    given = (one for one in leaves.of_type(scope, str) if not isinstance(one, t.Text))
    for source in given:  # a text that the program made holds nothing new
        for point, value in target.seeds[:5]:
            text = scope.value(source, point)
            if not isinstance(text, str) or len(text) <= len(str(value)):
                continue
            for pattern, cost in _patterns(point, text, value):
                labelled = isinstance(pattern, t.Const) and ":" in pattern.value.partition("(")[0]
                for term, extra in _readings(target, pattern, source):
                    fit = target.fit(term)
                    if fit.distinct > 1 or (fit.hits and labelled):
                        yield scope.bank.priced(term, "pattern", source, plus=cost + extra)


def _readings(target: Target, pattern: t.Term, source: t.Term) -> Iterator[tuple[t.Term, float]]:
    """Several matches stop a run, unless the task asks for any one or the runs show which."""
    kinds = "|".join(given.name for given in pattern.find(t.Input))
    any_will_do = kinds and re.search(
        rf"(?i)\b(some|any|an?) \{{({kinds})\}}", target.scope.bank.wording.task
    )
    every = apply("re.findall", pattern, source)
    readings = {
        convert("extract", pattern, source): 0.0,
        convert("extract", pattern, source, first=TRUE): -0.2 if any_will_do else 2.0,
        guard("last", every, t.Const("match")): 2.5,
        **({apply("min", every): 2.6} if any_will_do else {}),
    }
    for found, extra in readings.items():
        terms = [found] if target.is_of(str) else as_numbers(target, found)
        yield from ((term, extra + index) for index, term in enumerate(terms))


def _patterns(point: Point, text: str, value: Any) -> Iterator[tuple[t.Term, float]]:
    for start, end in _places(text, value):
        shapes = [AMOUNT] if is_number(value) else _shapes(value)
        line = text[:start].rpartition("\n")[2]
        lead = re.search(r"((?:[^\W\d]+ ){0,2}[^\W\d]+)([^\w\n]{0,4})$", line)
        trail = re.match(r" ?[^\W\d]+|%|[^\w\s]", text[end:])
        for rank, shape in enumerate(shapes):
            if lead:
                label, gap = lead[1].split(), re.sub(r" +", r"\\s*", escape(lead[2]))
                gap = r"\s+" if lead[2].isspace() else gap  # or "to" would match in "today"
                is_field = ":" in lead[2]
                for size in range(1, len(label) + 1):
                    cost = 2 + rank / 4 + (-size / 10 if is_field else 0.5 + size / 10)
                    start_text = " ".join(label[-size:])
                    yield t.Const(rf"\b{start_text}{gap}({shape})"), cost
                    if trail and shape == ".+":
                        yield t.Const(rf"\b{start_text}{gap}(.+?){escape(trail[0])}"), cost + 1
            if rank == 0 and re.search(r"\d|@", str(value)):
                if sign := re.search(r"[^\w\s]$", line):
                    yield t.Const(rf"{escape(sign[0])}({shape})"), 2.8
                if trail and is_number(value):
                    yield t.Const(rf"({shape}){escape(trail[0])}"), 2.9
                yield t.Const(rf"\b{shape}\b"), 3.5 if is_number(value) else 2.3
        if isinstance(value, str):
            yield from _around_inputs(point, value)
        yield from _beside_inputs(point, text[:start], shapes[0], text[end:])


def _places(text: str, value: Any) -> list[tuple[int, int]]:
    if isinstance(value, str):
        spelt = [value] if value.strip() else []
    else:
        spelt = [f"{value}", f"{value:.2f}", f"{value:,.2f}", f"{value:,}", f"{value:g}"]
        spelt += [one.translate(str.maketrans(",.", ".,")) for one in spelt[1:3]]
    found = (
        match.span()
        for one in spelt
        for match in re.finditer(rf"(?<![\w.,]){re.escape(one)}(?![.,]?\w)", text)
    )
    return list(dict.fromkeys(found))[:3]


def _shapes(value: str) -> list[str]:
    """From the most particular to the most general."""
    if re.fullmatch(r"\S+@\S+", value):
        return [r"[\w.+-]+@[\w.-]*\w"]
    own = re.sub(r"\d+", r"\\d+", escape(value))
    loose = re.sub(r"(?<!\\)[A-Z]+", "[A-Z]+", own)
    token = [r"[\w/-]+"] if " " not in value else []
    return [*([own, loose] if re.search(r"\d", value) else []), *token, ".+"]


def _beside_inputs(
    point: Point, before: str, shape: str, after: str
) -> Iterator[tuple[t.Term, float]]:
    """A value that stands just before or after an input, as a price beside a product's name."""
    for name, given in point.run.inputs.items():
        if isinstance(given, str) and len(given) > 1:
            slot = t.Slot(apply("re.escape", t.Input(name)))
            if gap := re.search(rf"\b{re.escape(given)}([^\d\n]{{1,16}})$", before):
                yield t.Text((r"\b", slot, f"{escape(gap[1])}({shape})")), 1.8
            if gap := re.match(rf"([^\d\n]{{1,16}}?){re.escape(given)}\b", after):
                yield t.Text((f"({shape}){escape(gap[1])}", slot, r"\b")), 1.9


def _around_inputs(point: Point, value: str) -> Iterator[tuple[t.Term, float]]:
    """A name made of an input and a number or a code."""
    for name, given in point.run.inputs.items():
        if isinstance(given, str) and given and given in value:
            slot = t.Slot(apply("re.escape", t.Input(name)))
            for rank, kind in enumerate((r"\d", r"\w")):
                before, _, after = (
                    re.sub(f"{kind}+", lambda _: f"{kind}+", escape(part))  # noqa: B023
                    for part in value.partition(given)
                )
                yield t.Text(tuple(filter(None, (rf"\b{before}", slot, after)))), 1.5 + rank / 2
