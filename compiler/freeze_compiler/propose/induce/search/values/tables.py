"""A value looked up in a small table that the task spells out."""

import re
from collections.abc import Iterator
from typing import Any

from freeze.trace.likeness import is_number
from freeze_compiler.evidence.wording import numbers, says
from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.search.scope import Missing, Scope
from freeze_compiler.propose.induce.search.values import leaves
from freeze_compiler.propose.induce.search.values.target import Target

CLAUSE_END = re.compile(r"[,;:]\s|\.\s|\.$|\band\b|\n")


def tables(target: Target) -> Iterator[t.Term]:
    scope = target.scope
    for key in _keys(scope):
        pairs = [(scope.value(key, point), value) for point, value in target.examples]
        seen = {k: value for k, value in pairs if not isinstance(k, Missing)}
        if len(set(map(repr, seen.values()))) > 1 and (table := _stated(scope, seen)):
            entries = tuple(t.Pair(*map(t.Const, pair)) for pair in table.items())
            yield scope.bank.priced(t.Item(t.Display("dict", entries), key), "table", key)


def _keys(scope: Scope) -> list[t.Term]:
    states = scope.bank.wording.states
    return [key for key in leaves.of_type(scope, str) if all(map(states, scope.known(key)))]


def _clauses(scope: Scope) -> list[str]:
    return [clause.strip() for clause in CLAUSE_END.split(scope.bank.wording.task)]


def _stated(scope: Scope, seen: dict[Any, Any]) -> dict[Any, Any] | None:
    """The pairs, if each has a clause of its own, with those that other such clauses add."""
    forms = set()
    for key, value in seen.items():
        spelt = f"{value:g}" if is_number(value) else str(value)
        clause = next((c for c in _clauses(scope) if says(c, key) and _gives(c, value)), None)
        if clause is None:
            return None
        k, v = re.escape(key), re.escape(spelt) + (r"(?:\.?0*)" if is_number(value) else "")
        if between := re.search(rf"\b{k}(\b.{{1,20}}?){v}", clause):
            forms.add(rf"(?P<key>[\w-]+){re.escape(between[1])}(?P<value>[\w@.-]*\w)")
        elif between := re.search(rf"{v}(.{{1,20}}?\b){k}\b", clause):
            forms.add(rf"(?P<value>[\w@.-]*\w){re.escape(between[1])}(?P<key>[\w-]+)")
    table = dict(seen)
    kind = type(next(iter(seen.values())))
    sentences = re.split(r"\.\s", scope.bank.wording.task)
    sentence = next((one for one in sentences if all(says(one, key) for key in seen)), "")
    for found in re.finditer(forms.pop(), sentence) if len(forms) == 1 else ():
        if kind is str or numbers(found["value"]):
            table.setdefault(
                found["key"], found["value"] if kind is str else numbers(found["value"])[0]
            )
    return dict(sorted(table.items(), key=lambda pair: sentence.find(pair[0])))


def _gives(clause: str, value: Any) -> bool:
    return float(value) in numbers(clause) if is_number(value) else says(clause, str(value))
