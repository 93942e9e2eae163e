"""Tells a judgement from a computation that did not freeze, by its recorded cases alone."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from freeze.guards import number_in
from freeze.model.judgement import Judgement
from freeze.values import as_rows
from freeze_compiler.evidence.numbers import numbers_in, readings_in
from freeze_compiler.evidence.prose import has_prose
from freeze_compiler.evidence.values import atoms

Case = tuple[Judgement, Mapping[str, Any]]
_MOST_OF_A_SCALE = 10


def computation(cases: Sequence[Case], *, marked: bool) -> str:
    """What a model would have to compute, or "". A `marked` one was called a judgement."""
    shown = [as_rows(dict(judgement.evidence)) for judgement, _ in cases]
    for field in dict.fromkeys(name for _, answer in cases for name in answer):
        given = [(one, answer[field]) for one, answer in cases if answer.get(field) is not None]
        if len({repr(value) for _, value in given}) < min(2, len(cases)):
            continue
        new = [found for one, value in given if (found := _worked_out(one, field, value))]
        if 2 * len(new) > len(given) and len(set(new)) >= min(2, len(given)):
            is_scale = all(it == int(it) and 0 <= it <= _MOST_OF_A_SCALE for x in new for it in x)
            if not has_prose(shown):
                return f"works out the {field} from data that has no free text"
            if any(map(_has_table, shown)) and not is_scale:
                return f"works out the {field} from a table of numbers"
        if not marked and cases[1:] and _has_only_figures(shown):
            return f"chooses the {field} from nothing but numbers, dates and ids"
    return ""


def _worked_out(judgement: Judgement, field: str, value: Any) -> frozenset[float]:
    """The numbers of an open answer that stand nowhere in what the model is shown."""
    if field in judgement.form.options:
        return frozenset()
    told = (judgement.task, judgement.question, judgement.inputs, judgement.evidence)
    known = {it for one in atoms(as_rows(told)) for it in _numbers(one)}
    said = (
        readings
        for one in atoms(value)
        for readings in (readings_in(one) if isinstance(one, str) else [_numbers(one)])
    )
    return frozenset(it[0] for it in said if it and known.isdisjoint(it))


def _numbers(value: Any) -> Sequence[float]:
    if isinstance(value, str):
        return [*numbers_in(value), *map(float, re.findall(r"\d+", value))]
    return [] if (number := number_in(value)) is None else [abs(number)]


def _has_table(value: Any) -> bool:
    if isinstance(value, Mapping):
        return any(map(_has_table, value.values()))
    if not isinstance(value, list | tuple):
        return False
    rows = sum(any(number_in(it) is not None for it in atoms(row)) for row in value)
    return rows > 2 or any(map(_has_table, value))


def _has_only_figures(shown: Sequence[Any]) -> bool:
    """Words that are the same in every case, such as a currency, give nothing to judge."""
    leaves = [list(atoms(one)) for one in shown]
    words = {frozenset(it for it in one if _is_wording(it)) for one in leaves}
    has_numbers = all(any(number_in(it) is not None for it in one) for one in leaves)
    return has_numbers and len(words) == 1 and not has_prose(shown)


def _is_wording(value: Any) -> bool:
    return isinstance(value, str) and any(part.isalpha() for part in re.split(r"[\s_,.]", value))
