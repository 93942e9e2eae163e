"""Everything that is at hand in a scope: inputs, results, their fields, and the agents' terms."""

import re
from collections.abc import Iterator
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any

from freeze.trace.likeness import is_number
from freeze_compiler.evidence.matching import same
from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.ir.building import field
from freeze_compiler.propose.induce.ir.library import applied, apply, convert, method
from freeze_compiler.propose.induce.search.scope import Missing, Scope, per_scope

MAX_DEPTH = 4
MAX_LISTS = 8  # how many of a scope's lists are worth opening
NAME = r"[^\W\d_]+(?:[-'][^\W\d_]+)*"
LABEL = re.compile(r"^[ \t]*([A-Za-z][\w ./#()-]{0,30}?)[ \t]*:[ \t]*\S", re.MULTILINE)


@per_scope
def data(scope: Scope) -> list[t.Term]:
    """The inputs and results, with every path into them."""
    roots = (*scope.atoms, *scope.bank.inputs, *scope.bank.reads)
    return list(dict.fromkeys(path for root in roots for path in _paths(scope, root, 0)))


@per_scope
def written(scope: Scope) -> list[t.Term]:
    """The agents' terms that can be worked out here."""
    filled = (term for piece in scope.bank.code.terms for term in scope.fill(piece))
    known = set(data(scope))
    return [term for term in dict.fromkeys(filled) if term not in known and scope.known(term)]


@per_scope
def of_type(scope: Scope, kind: Any, *, with_code: bool = False) -> list[t.Term]:
    """The leaves whose every value, None aside, is of a type."""
    terms = data(scope) + (written(scope) if with_code else [])
    return [term for term in terms if holds(scope, term, kind)]


def holds(scope: Scope, term: t.Term, kind: Any) -> bool:
    values = [value for value in scope.known(term) if value is not None]
    return bool(values) and all(
        isinstance(value, kind) and (kind is bool or not isinstance(value, bool))
        for value in values
    )


def scalars(scope: Scope, *, with_code: bool = False) -> list[t.Term]:
    return of_type(
        scope, str | int | float | Decimal | date | time | timedelta, with_code=with_code
    )


@per_scope
def collections(scope: Scope) -> list[t.Term]:
    """The lists at hand, cheapest first."""
    bank = scope.bank
    paths = (step for site in bank.code.sites for step in site.path)
    looped = {x for step in paths if isinstance(step, t.Clause) for x in scope.fill(step.source)}

    def rank(term: t.Term) -> float:
        cost = min(bank.cost(term), 2.0) if term in looped else bank.cost(term)
        return cost - 5 * len(scope.known(term)) / len(scope.points)

    lists = (term for term in of_type(scope, list, with_code=True) if any(scope.known(term)))
    return sorted(
        (x for x in lists if not isinstance(x, t.Display) and not _is_one_page(scope, x)), key=rank
    )


def best_lists(scope: Scope) -> list[t.Term]:
    return collections(scope)[:MAX_LISTS]


def _is_one_page(scope: Scope, term: t.Term) -> bool:
    if isinstance(term, t.Binary):
        return _is_one_page(scope, term.left)
    read = term.base if isinstance(term, t.Item) else None
    return isinstance(read, t.Read) and bool(scope.bank.paging[read.tool])


@per_scope
def numbers(scope: Scope) -> list[t.Term]:
    """The numbers at hand, also those given as text."""
    found = [term for term in scalars(scope) if all(map(is_number, scope.known(term)))]
    for term in of_type(scope, str):
        texts = scope.known(term)
        if is_identifier(name_of(term)) or not all(re.search(r"\d", str(text)) for text in texts):
            continue
        if any(len(str(text)) > 20 or re.match(r"0\d", str(text)) for text in texts):
            continue
        readings = [convert("parse_number", term), convert("parse_percent", term)]
        readings.append(convert("parse_number", term, decimal_mark=t.Const(",")))
        found += [one for one in readings if works(scope, one)][:1]
        units = {re.sub(r"^-?[\d.,]+ ?", "", str(text)) for text in texts}
        if len(units) == 1 and re.fullmatch(r"%|[^\W\d]+", unit := units.pop()):
            digits = convert("extract", t.Const(rf"^(-?[\d.,]+) ?{unit}$"), term)
            if works(scope, number := convert("parse_number", digits)):
                found.append(scope.bank.priced(number, "number with a unit", term))
    return found


@per_scope
def name_parts(scope: Scope) -> list[t.Term]:
    """The halves of each name of two words. Where to split a longer one is left open."""
    found: list[t.Term] = []
    for term in of_type(scope, str):
        for gap in (" ", ", "):
            names = (re.fullmatch(rf"{NAME}{gap}{NAME}", str(x)) for x in scope.known(term))
            if all(name and name[0][0].isupper() for name in names):
                for pattern in (rf"^([^\s,]+){gap}\S+$", rf"^[^\s,]+{gap}(\S+)$"):
                    half = convert("extract", t.Const(pattern), term)
                    found.append(scope.bank.priced(half, "half of a name", term))
    return found


def works(scope: Scope, term: t.Term) -> bool:
    """Whether a term has a value somewhere, and fails nowhere."""
    fails = any(scope.value(term, point) is Missing.FAILED for point in scope.points)
    return not fails and bool(scope.known(term))


def varies(scope: Scope, term: t.Term) -> bool:
    values = scope.known(term)
    return any(not same(value, values[0]) for value in values)


def name_of(term: t.Term) -> str:
    """The word that a person would use for a leaf."""
    match term:
        case t.Input(name) | t.Item(_, t.Const(str(name))) | t.Attr(_, name) | t.Read(name):
            return name
        case t.Var(name) if not name.startswith("_"):
            return str(re.findall(r"\w+", name)[-1])
        case t.Apply(_, (t.Const(str(pattern)), text)) if applied(term) == "extract":
            if ":" not in pattern:
                return name_of(text)
            return re.sub(r"\(\?\w\)|\\[a-z]\*?|[\\^]", "", pattern.partition(":")[0])
        case t.Apply(t.Attr(inner)) | t.Apply(_, (inner, *_)) | t.Item(inner):
            return name_of(inner)
        case t.Comprehension(_, _, (t.Clause(_, inner), *_)):
            return name_of(inner)
    return ""


def is_identifier(name: str) -> bool:
    return bool(
        re.search(r"(?i:(^|[_ ])(id|ids|uuid|key|sku|code|ref|no|phone|zip))$|[a-z]Id$", name)
    )


def is_prose(value: Any) -> bool:
    """Whether a value is, or holds, text that a person wrote in sentences."""
    if isinstance(value, dict | list | tuple):
        return any(map(is_prose, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str) and bool(re.search(r"[^\W\d_]+(?:[ ,']+[^\W\d_]+){3}", value))


def _paths(scope: Scope, term: t.Term, depth: int) -> Iterator[t.Term]:
    values = [value for value in scope.known(term) if value is not None]
    if not (values or (scope.known(term) and not isinstance(term, t.Var))) or echoes(scope, term):
        return
    yield term
    if depth >= MAX_DEPTH or not values:
        return
    if all(isinstance(value, dict) for value in values):
        if _keyed_by_data(values):
            yield from (apply("list", method(term, view)) for view in ("values", "items"))
            yield apply("list", term)
        else:
            for key in dict.fromkeys(key for value in values for key in value):
                yield from _paths(scope, field(term, key), depth + 1)
    elif all(isinstance(value, tuple) and len(value) == len(values[0]) for value in values):
        for index in range(min(len(values[0]), 6)):
            yield from _paths(scope, field(term, index), depth + 1)
    elif all(isinstance(value, str) and "\n" in value for value in values):
        for label in dict.fromkeys(LABEL.findall(values[0])):
            pattern = rf"(?m)^\s*{escape(label)}\s*:[ \t]*(.*\S)"
            if works(scope, line := convert("extract", t.Const(pattern), term)):
                yield scope.bank.priced(line, "labelled line", term)


def escape(text: str) -> str:
    return re.sub(r"([.^$*+?{}\[\]\\|()])", r"\\\1", text)


def _keyed_by_data(values: list[dict[Any, Any]]) -> bool:
    keys = {key for value in values for key in value}
    if any(not isinstance(key, str) or re.match(r"[\W\d]|\w+-\d", key) for key in keys):
        return True
    return len(values) > 1 and not any(all(key in value for value in values) for key in keys)


def echoes(scope: Scope, term: t.Term) -> bool:
    """Whether a field only repeats what its record was looked up by."""
    match term:
        case t.Item(t.Read(_, arguments), t.Const(key)):
            return any(
                one.name == key and scope.known(term) == scope.known(one.value) for one in arguments
            )
    return False


def rounded(scope: Scope, term: t.Term, digits: int) -> t.Term:
    """Only if the task asks for it, or it changes some run's value."""
    values = filter(is_number, scope.known(term))
    needed = scope.bank.wording.decimals or any(round(x, digits) != x for x in values)
    return apply("round", term, t.Const(digits)) if needed else term
