"""Turns what nothing explains into a decision, with the evidence that the runs had at hand."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from freeze_compiler.evidence.matching import is_rows, same
from freeze_compiler.ir import statements as s
from freeze_compiler.ir import terms as t
from freeze_compiler.ir.building import each, field
from freeze_compiler.ir.interpreter import Choices
from freeze_compiler.search.rows.lists import with_lookups
from freeze_compiler.search.scope import Missing, Scope
from freeze_compiler.search.values import leaves


def decide(
    scope: Scope,
    target: t.Var,
    chosen: Mapping[s.Field, Sequence[Any]],
    code: str,
    question: str,
    reason: str,
) -> s.Decide:
    """`chosen` holds what each field was at each point."""
    answers = tuple(
        s.Answer(point.run.name, point.at, t.Const({f.name: v[n] for f, v in chosen.items()}))
        for n, point in enumerate(scope.points)
    )
    return s.Decide(target, question, tuple(chosen), evidence(scope), code, reason, answers)


def decided(scope: Scope, target: t.Var, chosen: Mapping[s.Field, Sequence[Any]]) -> Scope:
    """The scope after a decision."""
    values = [Choices({f.name: v[n] for f, v in chosen.items()}) for n in range(len(scope.points))]
    scope = scope.binding(target, values).knowing(*(t.Attr(target, one.name) for one in chosen))
    return with_lookups(scope, target)


def evidence(scope: Scope) -> tuple[t.Keyword, ...]:
    """The rows in hand and the results that most runs saw, prose last. A loop's other rows are not."""
    bank = scope.bank
    in_hand = [row for row in scope.rows if isinstance(row, t.Var) or scope.depth == 0]
    looked_up = [x for x in (*scope.atoms, *bank.reads) if _is_result(x) and x not in scope.rows]
    rows = [value for row in in_hand for value in scope.known(row)]
    found: dict[str, t.Term] = {f"row {n + 1}" if n else "row": x for n, x in enumerate(in_hand)}
    shown: list[list[Any]] = []
    for term in sorted(looked_up, key=lambda one: (-len(scope.known(one)), bank.cost(one))):
        values = scope.values(term)
        known = scope.known(term)
        if len(known) * 2 < len(values) or Missing.FAILED in values:
            continue
        if (
            term in scope.results.values()
            and not (leaves.is_prose(known) and leaves.varies(scope, term))
            and not isinstance(known[0], dict)
        ):
            continue
        if any(isinstance(value, list) and any(row in value for row in rows) for value in known):
            continue
        if any(
            all(isinstance(a, Missing) or same(a, b) for a, b in zip(values, other, strict=True))
            for other in shown
        ):
            continue
        label = _label(scope, term)
        if label in found and (
            len(known) < len(values)
            or any(isinstance(x, t.Item) and x.free for x in term.nodes)
            != any(isinstance(x, t.Item) and x.free for x in found[label].nodes)
        ):
            continue
        shown.append(values)
        found[label if label not in found else f"{label} {len(found) + 1}"] = term
    ordered = sorted(found.items(), key=lambda pair: leaves.is_prose(scope.known(pair[1])))
    return tuple(t.Keyword(label.replace(" ", "_"), term) for label, term in ordered)


def telling_inputs(scope: Scope) -> list[t.Input]:
    """The inputs that say something in themselves: not lists, nor mere keys to look things up by."""
    keys = {
        one.value
        for term in scope.bank.reads
        for read in term.find(t.Read)
        for one in read.arguments
    }

    def is_key(given: t.Input) -> bool:
        coded = all(re.search(r"\d", str(value)) for value in scope.known(given))
        return leaves.is_identifier(given.name) or (coded and given in keys)

    varying = (given for given in scope.bank.inputs if leaves.varies(scope, given))
    return [x for x in varying if not is_key(x) and not leaves.holds(scope, x, list)]


def offered(scope: Scope, values: Sequence[Sequence[Any]]) -> tuple[t.Term, Any] | None:
    """The list, and the field of its rows, from which every point took its values."""
    for rows in leaves.collections(scope):
        lists = scope.values(rows)
        if any(isinstance(one, Missing) for one in lists):
            continue
        sample = next(one for one in lists if one)
        for key in sample[0] if is_rows(sample) else (None,):
            held = ([row.get(key) if key else row for row in one] for one in lists)
            if all(
                set(map(repr, wanted)) <= set(map(repr, column))
                for wanted, column in zip(values, held, strict=True)
            ):
                return rows, key
    return None


def column(rows: t.Term, key: Any) -> t.Term:
    row = t.Var("_option")
    return each(field(row, key) if key else row, row, rows)


def _is_result(term: t.Term) -> bool:
    return isinstance(term, t.Var) or (any(term.find(t.Read)) and not isinstance(term, t.Item))


def _label(scope: Scope, term: t.Term) -> str:
    if isinstance(term, t.Var):
        return term.name.strip("_0123456789")
    names = scope.bank.code.terms
    tool = "result" if isinstance(term, t.Choice) else next(term.find(t.Read)).tool
    verb, _, noun = tool.partition("_")
    generic = verb in {"get", "list", "read", "search", "find", "fetch", "load", "lookup", "show"}
    return noun if generic and noun else names.get(term) or tool
