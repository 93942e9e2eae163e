"""A decision as drafts spell it: a class for its answer, and a call of `decide`."""

import keyword
from collections.abc import Iterator
from typing import Any

from freeze_compiler.drafts.identifiers import field_names, first_free, snake
from freeze_compiler.evidence.runs import Evidence
from freeze_compiler.propose.induce.ir import statements as s
from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.ir.library import GLOBALS


def attributes(decision: s.Decide) -> dict[str, str]:
    """What each field is called in the class: the same, wherever pydantic allows that."""
    return field_names([field.name for field in decision.fields], taken=dir(dict))


def asking(decision: s.Decide, kind: str) -> t.Term:
    """`kind` is the name of its answer's class."""
    current = (x for x in decision.fields if x.options and not _literals(x))
    pairs = tuple(t.Pair(t.Const(x.name), x.options) for x in current if x.options)
    shown: dict[str, t.Term] = {}
    for one in decision.evidence:
        fit = one.name.isidentifier() and not keyword.iskeyword(one.name) and one.name not in shown
        shown[one.name if fit else first_free([f"{snake(one.name)}_shown"], shown)] = one.value
    given = (t.Const(decision.question), t.Var(kind), *[t.Display("dict", pairs)] * bool(pairs))
    return t.Apply(t.Var("decide"), given, tuple(t.Keyword(*pair) for pair in shown.items()))


def fields(decision: s.Decide, evidence: Evidence) -> Iterator[tuple[str, t.Term, t.Term | None]]:
    """Each field of the class, with its annotation and its mark."""
    branch, names = decision.fields[0], attributes(decision)
    for field in decision.fields:
        real = (t.Const(field.name),) * (names[field.name] != field.name)
        mark = t.Apply(t.Var("known_as"), real) if real else None
        if field.ways and not set(_literals(branch)) <= set(field.ways):
            ways = t.Const(field.ways if field.ways[1:] else field.ways[0])
            mark = t.Apply(t.Var("only_if"), real, (t.Keyword(branch.name, ways),))
        elif field.guess:
            mark = t.Apply(t.Var("first_guess"), real)
        yield names[field.name], _annotation(decision, field, evidence), mark


def _literals(field: s.Field) -> tuple[Any, ...]:
    values = field.options.value if isinstance(field.options, t.Const) else ()
    fit = all(isinstance(value, str | int | None) for value in values)
    return tuple(value for value in values if fit and value is not None)


def _annotation(decision: s.Decide, field: s.Field, evidence: Evidence) -> t.Term:
    alike = [x for x in decision.fields if x == field or (x.options and x.options == field.options)]
    seen = [answer.values.value.get(x.name) for answer in decision.answers for x in alike]
    seen = [one for value in seen for one in (value or () if field.many else [value])]
    schema = evidence.parameters(field.tool).get(field.name, {}) if field.tool else {}
    if any(form.get("type") == "number" for form in schema.get("anyOf", [schema])):
        seen.append(0.0)
    kind = _type_of(seen)
    if values := _literals(field):
        kind = t.Item(t.Global("typing.Literal"), t.Const(values if values[1:] else values[0]))
    return t.Item(t.Global("list"), kind) if field.many else kind


def _type_of(values: list[Any]) -> t.Term:
    kinds = {type(value) for value in values if value is not None}
    kinds -= {int} if float in kinds else set()
    if kinds == {list}:
        return t.Item(t.Global("list"), _type_of([x for value in values for x in value or ()]))
    if kinds == {dict}:
        inner = _type_of([x for value in values if value for x in value.values()])
        return t.Item(t.Global("dict"), t.Display("tuple", (t.Global("str"), inner)))
    names = [f"{x.__module__}.{x.__name__}".removeprefix("builtins.") for x in kinds]
    return t.Global(names[0] if len(names) == 1 and names[0] in GLOBALS else "typing.Any")
