"""What runs cost in model calls, tokens and time."""

import argparse
from collections.abc import Mapping
from dataclasses import astuple, dataclass
from operator import add
from typing import Self

from support.models import Metered


@dataclass(frozen=True)
class Cost:
    """`seconds` are those of the runtime and the tools, without the model's."""

    runs: float = 0
    calls: float = 0
    tokens: float = 0
    seconds: float = 0

    @classmethod
    def of_run(cls, model: Metered, seconds: float) -> Self:
        return cls(1, len(model.calls), model.tokens(), seconds)

    def __add__(self, other: Self) -> Self:
        return type(self)(*map(add, astuple(self), astuple(other)))

    def for_runs(self, runs: float) -> Self:
        """What this many runs of the mean kind would cost."""
        return type(self)(*(each * runs / self.runs for each in astuple(self)))

    def time(self, latency: float) -> float:
        return self.seconds + self.calls * latency


def add_latency_option(parser: argparse.ArgumentParser) -> None:
    told = "seconds added for each model call (default: %(default)s)"
    parser.add_argument("--latency", type=float, default=2.0, help=told)


def show_means(title: str, costs: Mapping[str, Cost], latency: float) -> None:
    print(f"\n{title:32}{'calls':>8}{'tokens':>8}{'own ms':>8}{f's at {latency:g} s a call':>20}")
    for way, cost in costs.items():
        mean = cost.for_runs(1)
        cells = f"{mean.calls:8.2f}{mean.tokens:8.0f}{1000 * mean.seconds:8.0f}"
        print(f"  {way:30}{cells}{mean.time(latency):20.2f}", flush=True)
