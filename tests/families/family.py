"""A family is one module in a suite's folder, and a case is one of its inputs in a fresh world.

The module defines:

    TASK     the template; inputs are tuples, in the order in which its slots first appear
    a World  the one subclass, whose marked methods are the tools
    solve    the reference solution: solve(world, **inputs) makes the writes and returns the answer
    RUNS     five pairs of inputs and recorded replies
    UNSEEN   the inputs to score on
"""

import re
import runpy
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tests.families.stand_in import StandIn
from tests.families.world import World, canonical

import freeze

HERE = Path(__file__).parent


@dataclass(frozen=True)
class Family:
    name: str
    task: str
    world: type[World]
    solve: Callable
    runs: list[tuple[dict, list[str]]]
    unseen: list[dict]


def paths(root=HERE):
    """Each family's file by its name, as in `desk/fuel_report`."""
    return {f"{path.parent.name}/{path.stem}": path for path in sorted(root.glob("*/*.py"))}


def load(name, root=HERE):
    module = runpy.run_path(str(root / f"{name}.py"))
    slots = list(dict.fromkeys(re.findall(r"{(\w+)}", module["TASK"])))
    (world,) = (v for v in module.values() if isinstance(v, type) and World in v.__bases__)

    def named(values):
        return dict(zip(slots, values, strict=True))

    runs = [(named(values), replies) for values, replies in module["RUNS"]]
    unseen = [named(values) for values in module["UNSEEN"]]
    return Family(name, module["TASK"], world, module["solve"], runs, unseen)


class Case:
    """A world to act on, beside a twin in which the reference solution has done the task."""

    def __init__(self, family, inputs):
        self.world, self.ideal = family.world(inputs), family.world(inputs)
        self.answer = family.solve(self.ideal, **inputs)
        self.tools = [freeze.tool(method, effect=method.effect) for method in self.world.tools()]
        self.model = StandIn(self.ideal.judgements, self.ideal.places)

    def outcome(self, status, output):
        if status == "done":
            same = self.world.changes == self.ideal.changes
            return "right" if same and canonical(output) == canonical(self.answer) else "wrong"
        if self.world.changes - self.ideal.changes:
            return "wrong"
        return "crashed" if status == "failed" else "deferred"

    def comparison(self, output):
        sides = ("expected", self.ideal, self.answer), ("actual", self.world, output)
        return "\n".join(
            f"    {side:<9}{line}"
            for side, world, answer in sides
            for line in (*sorted(world.changes.elements()), f"answer {answer!r}")
        )
