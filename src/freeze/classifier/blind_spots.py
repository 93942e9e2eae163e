"""Finds a fact, unseen by the classifier, that tells where it goes wrong."""
# mypy: disable-error-code="import-not-found, import-untyped"

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
from scipy.stats import hypergeom

from freeze.classifier.cases import Case, Layout, numbers_in
from freeze.classifier.scoring import Array

_ODDS = 0.01  # that any fact at all is blamed by chance
_MOST_COMPARED = 12


def blind_spot(layout: Layout, cases: Sequence[Case], picks: Array, wrong: Array) -> str | None:
    """The name of a fact beyond some value of which a pick, or every pick, is mostly wrong."""
    groups = [np.full(len(picks), True), *(picks == one for one in np.unique(picks[wrong]))]
    trials = [
        (_least_odds(sign * column[group], wrong[group]), name)
        for name, column in _facts(layout, cases).items()
        for group in groups
        for sign in (1, -1)
    ]
    odds, name = min(trials, key=lambda trial: trial[0], default=(1, ""))
    return name.partition("\n")[0] if odds * len(trials) < _ODDS else None


def _least_odds(column: Array, wrong: Array) -> float:
    """Of so many mistakes falling below any one cut by chance."""
    order = np.argsort(column)[: np.count_nonzero(~np.isnan(column))]
    values, mistakes, sizes = column[order], np.cumsum(wrong[order]), np.arange(len(order)) + 1
    cuts = np.diff(values, append=np.inf) > 0
    if not (telling := cuts & (2 * mistakes > sizes)).any():
        return 1
    odds = hypergeom.sf(mistakes[telling] - 1, len(wrong), wrong.sum(), sizes[telling])
    return float(odds.min() * (1 + np.log(cuts.sum())))  # cuts that are near each other agree


def _facts(layout: Layout, cases: Sequence[Case]) -> dict[str, Array]:
    """A name's first line is for the user. Its second tells apart the facts that share it."""
    columns: dict[str, Array] = defaultdict(lambda: np.full(len(cases), np.nan))
    for row, case in enumerate(cases):
        for name, number in _numbers(layout, case):
            columns[name][row] = number
        for path, mark in layout.kinds_in(case):
            columns[f"{path}\n{mark}"][row] = 1
        for path in {*layout.paths} - {*layout.always}:
            columns[f"whether there is {path}"][row] = path in case
    return dict(columns)


def _numbers(layout: Layout, case: Case) -> Iterator[tuple[str, float]]:
    """A rule may also add numbers up, or compare two."""
    found = numbers_in(case, layout.paths)
    for path, numbers in found.items():
        ways = [min(numbers), max(numbers), numbers[0], numbers[-1], sum(numbers)]
        ways.append(numbers[0] - numbers[-1])
        yield from ((f"the numbers in {path}\n{way}", it) for way, it in enumerate(ways))
    for one, other in combinations([*found][:_MOST_COMPARED], 2):
        gap = max(found[one]) - max(found[other])
        yield f"how {one} compares with {other}", gap
        yield f"how {one} compares with {other}\nin size", abs(gap)
