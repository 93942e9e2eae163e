"""A figure as a ratio to a peer's in the same run, with its spread."""

from collections.abc import Callable, Iterable, Sequence
from statistics import median, quantiles
from typing import NamedTuple


class Ratio(NamedTuple):
    """Samples come in pairs. The figure is the median of the pairs' ratios."""

    what: str
    ours: Sequence[float]
    theirs: Sequence[float]
    at_most: float | None = None

    @property
    def each(self) -> list[float]:
        return [ours / theirs for ours, theirs in zip(self.ours, self.theirs, strict=True)]

    @property
    def missed(self) -> bool:
        return self.at_most is not None and median(self.each) > self.at_most

    def __str__(self) -> str:
        line = f"{self.what}: {median(self.ours):.4g} to {median(self.theirs):.4g}"
        line += f", ratio {median(self.each):.3f}"
        if len(self.each) > 1:
            low, _, high = quantiles(self.each, method="inclusive")
            line += f" (quartiles {low:.3f} and {high:.3f} of {len(self.each)} pairs)"
        if self.at_most is not None:
            line += f"; at most {self.at_most:g}: {'MISSED' if self.missed else 'met'}"
        return line


def in_turns(rounds: int, *measures: Callable[[], float]) -> list[Sequence[float]]:
    """Each measure's samples. They take turns, so that other load falls on all alike."""
    return list(zip(*([measure() for measure in measures] for _ in range(rounds)), strict=True))


def report(ratios: Iterable[Ratio]) -> int:
    """Print each as it comes, and give the exit status: 1 if a target is missed."""
    missed = False
    for ratio in ratios:
        print(ratio, flush=True)
        missed |= ratio.missed
    return int(missed)
