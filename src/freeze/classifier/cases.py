"""What a model was shown, sorted into text for an embedding, and facts that it cannot see."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from typing import Any, Self

from pydantic import BaseModel

from freeze.values import as_rows, digest, plain

LEAST_SEEN = 10  # what fewer cases showed is unknown, and stays out of the folder
_MOST_KINDS = 12
_TAIL = 0.01  # a rule for the rare extremes would not show in the log, so they go to the model
_GREATEST = 1e300
_NUMBER = re.compile(r"(?:(?<!\w)-)?\d+(?:[.,]\d+)*")
_DAY = re.compile(r"\d{4}-\d\d-\d\d(?:[T ][\d:.+Z-]+)?")
_CODE = re.compile(r"(?=\S*[^\W\d])(?=\S*[\d@])[!-~]+")  # an id or an address

Case = dict[str, list[Any]]  # the values at each path, such as "ticket.message"


def case_of(evidence: Mapping[str, Any], inputs: Mapping[str, Any]) -> Case:
    """The model sees the run's inputs too, so an answer may rest on them."""
    shown = as_rows(plain(dict(evidence)))
    case: Case = defaultdict(list)
    for name in sorted(shown):
        for path, value in _leaves(shown[name], name):
            case[path].append(value)
    spelt = {repr(value) for values in case.values() for value in values}
    for name, given in sorted(as_rows(plain(dict(inputs))).items()):
        for path, value in _leaves(given, f"the input {name}"):
            if repr(value) not in spelt:
                case[path].append(value)
    return dict(case)


class Layout(BaseModel):
    """What the learnt cases had at each path.

    `kinds` has the digests of a path's few values, and `ranges` the usual span of each measure,
    which is None for a counter or a clock.
    """

    paths: list[str]
    always: list[str]
    texts: list[str]
    kinds: dict[str, list[str]]
    ranges: dict[str, tuple[float, float] | None] = {}

    @classmethod
    def of(cls, cases: Sequence[Case]) -> Self:
        """The cases come oldest first."""
        seen = Counter(path for case in cases for path in case)
        paths = sorted(path for path, times in seen.items() if times >= LEAST_SEEN)
        texts, kinds = [], {}
        for path in paths:
            values = [value for case in cases for value in case.get(path, ())]
            counts = Counter(map(repr, values))
            if len(counts) <= _MOST_KINDS:
                kinds[path] = sorted(_mark(it) for it, n in counts.items() if n >= LEAST_SEEN)
            elif 2 * sum(map(_is_wording, values)) > len(values):
                texts.append(path)
        always = [path for path in paths if seen[path] == len(cases)]
        layout = cls(paths=paths, always=always, texts=texts, kinds=kinds)
        columns = defaultdict(list)
        for case in cases:
            for name, number in layout.measures(case).items():
                columns[name].append(number)
        layout.ranges = {name: _usual(it) for name, it in columns.items() if len(it) >= LEAST_SEEN}
        return layout

    def text(self, case: Case) -> str:
        """An embedding half sees a number, which is worse than not at all."""
        parts = (str(value) for path in self.texts for value in case.get(path, ()))
        return _NUMBER.sub("0", "\n".join(parts)).strip()

    def covers(self, case: Case) -> bool:
        """Whether all but its wording is as in the learnt cases."""
        if not {*self.always} <= case.keys() <= {*self.paths} or not self.text(case):
            return False
        if any(mark not in self.kinds[path] for path, mark in self.kinds_in(case)):
            return False
        unread = case.keys() - {*self.texts, *self.kinds}
        if any(_is_wording(value) for path in unread for value in case[path]):
            return False
        spans = ((self.ranges.get(name, (1, 0)), it) for name, it in self.measures(case).items())
        return all(span is None or span[0] <= number <= span[1] for span, number in spans)

    def kinds_in(self, case: Case) -> Iterator[tuple[str, str]]:
        return ((path, _mark(repr(it))) for path in self.kinds for it in case.get(path, ()))

    def measures(self, case: Case) -> dict[str, float]:
        """An id has digits, but no size."""
        sized = {
            path: [it for it in values if not _is_code(it)]
            for path, values in case.items()
            if path not in self.kinds
        }
        return {
            f"the {which} number in {path}": pick(numbers)
            for path, numbers in numbers_in(sized, sized).items()
            for which, pick in (("least", min), ("greatest", max))
        }


def numbers_in(case: Case, paths: Iterable[str]) -> dict[str, list[float]]:
    """Those at each of these paths that has any: amounts, days, and the figures in a text."""
    found = {path: [n for it in case.get(path, ()) for n in _numbers(it)] for path in paths}
    return {path: numbers for path, numbers in found.items() if numbers}


def _leaves(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(item, f"{path}.{key}")
    elif isinstance(value, list | tuple | set | frozenset):
        yield f"len({path})", len(value)
        for item in value if isinstance(value, list | tuple) else sorted(value, key=repr):
            yield from _leaves(item, f"{path}[]")
    elif value is not None:
        yield path, value


def _numbers(value: Any) -> list[float]:
    if isinstance(value, str) and _DAY.fullmatch(value):
        try:
            value = datetime.fromisoformat(value)
        except ValueError:
            return []
    if isinstance(value, date):
        return [value.toordinal() - date(2020, 1, 1).toordinal()]
    if isinstance(value, float | Decimal) and not Decimal(value).is_finite():
        return [_GREATEST]
    spelt = f"{value:f}" if isinstance(value, float) else str(value)
    # In a text, a mark before three digits groups them. It need only be read alike each time.
    grouping = r"[.,](?=\d{3}(?!\d)|.*[.,])" if isinstance(value, str) else ","
    figures = (re.sub(grouping, "", it).replace(",", ".") for it in _NUMBER.findall(spelt))
    return [max(-_GREATEST, min(float(it), _GREATEST)) for it in figures]


def _is_code(value: object) -> bool:
    return isinstance(value, str) and bool(_CODE.fullmatch(value)) and not _DAY.fullmatch(value)


def _is_wording(value: object) -> bool:
    if not isinstance(value, str) or _is_code(value):
        return False
    return any(map(str.isalpha, value)) and not _DAY.fullmatch(value)


def _mark(spelt: str) -> str:
    return digest(spelt)[:8]


def _usual(column: list[float]) -> tuple[float, float] | None:
    """Rounded, so that nobody's own number is kept."""
    third = len(column) // 3
    early, late = sorted(column[:third]), sorted(column[-third:])
    if early[-1 - third // 10] < late[third // 10]:
        return None
    ordered, tail = sorted(column), math.floor(_TAIL * len(column))
    low = Context(3, ROUND_FLOOR).create_decimal_from_float(float(ordered[tail]))
    high = Context(3, ROUND_CEILING).create_decimal_from_float(float(ordered[-1 - tail]))
    return float(low), float(high)
