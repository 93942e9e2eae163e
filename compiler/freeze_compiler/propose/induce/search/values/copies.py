"""A value that is at hand already, perhaps in another case, type or spelling."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from freeze.trace.likeness import Number, is_number
from freeze_compiler.evidence.runs import Run
from freeze_compiler.evidence.wording import words
from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.ir.library import apply, convert, method
from freeze_compiler.propose.induce.search.values import leaves
from freeze_compiler.propose.induce.search.values.target import Target


def copies(target: Target) -> Iterator[t.Term]:
    scope = target.scope
    halves = leaves.name_parts(scope) if target.is_of(str) else []
    for leaf in leaves.data(scope) + leaves.written(scope) + halves:
        if target.reaches(leaf):
            yield leaf
            if target.is_of(str) and leaves.holds(scope, leaf, str):
                yield from (
                    method(leaf, case) for case in ("lower", "upper", "capitalize", "title")
                )
            elif target.is_of(str):
                yield apply("str", leaf)
    if target.is_of(Number):
        for text in leaves.of_type(scope, str):
            if isinstance(text, t.Input) or not leaves.is_prose(scope.known(text)):
                yield from filter(target.reaches, as_numbers(target, text))
        yield from filter(target.reaches, leaves.numbers(scope))
        for number in leaves.of_type(scope, float | Decimal, with_code=True):
            if target.reaches(rounded := apply("round", number, t.Const(2))):
                yield rounded


def as_numbers(target: Target, text: t.Term) -> list[t.Term]:
    """The ways to read a text as the kind of number that is wanted."""
    if target.is_of(int) and not _takes_fractions(target):
        return [convert("parse_integer", text)]
    reader = "parse_amount" if target.is_of(Decimal) else "parse_number"
    return [convert(reader, text), convert(reader, text, decimal_mark=t.Const(","))]


def options(target: Target) -> Iterator[t.Term]:
    """The option of a parameter that an input names in other words."""
    scope, wording = target.scope, target.scope.bank.wording
    if not target.tool or not target.is_of(str):
        return
    offered = wording.options(target.tool, target.name, target.values)
    if not offered or any(map(is_number, offered)):
        return
    for text in leaves.of_type(scope, str):
        if not isinstance(text, t.Input):
            continue
        known = _aliases(scope.bank.evidence.runs, target.tool, target.name, offered)
        aliases = t.Display("dict", tuple(t.Pair(*map(t.Const, pair)) for pair in known.items()))
        term = convert("choose", text, t.Const(offered), **({"known": aliases} if known else {}))
        yield scope.bank.priced(term, "option in other words")


def _aliases(runs: Sequence[Run], tool: str, name: str, offered: tuple[str, ...]) -> dict[str, str]:
    """The recorded inputs that name an option too loosely for `choose`, with that option."""
    found = {}
    for run in runs:
        used = [call.arguments.get(name) for call in run.writes if call.tool == tool]
        for text in (value for value in run.inputs.values() if isinstance(value, str)):
            shared = {option: len(words(option) & words(text)) for option in offered}
            best, *others = sorted(offered, key=lambda option: -shared[option])
            clear = (
                len(words(text)) > shared[best] > max(map(shared.__getitem__, others), default=0)
            )
            if clear and (best in used or shared[best] > max(1, len(words(text)) / 2)):
                found[text] = best
    return dict(sorted(found.items()))


def _takes_fractions(target: Target) -> bool:
    parameters = target.scope.bank.evidence.parameters(target.tool) if target.tool else {}
    return bool(parameters.get(target.name, {}).get("type") == "number")
