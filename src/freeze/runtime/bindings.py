"""What `load` binds a graph to."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from freeze.model import DEADLINE, Model
from freeze.tools import Task, Tool

if TYPE_CHECKING:
    from freeze.agent import Agent
    from freeze.executor import Backend
    from freeze.model.judgement import Judgement


@dataclass(frozen=True)
class Bindings:
    """`models` is keyed by the name of a decision's answer class. A switch that is None leaves
    each run as it began.

    Confined nodes run where `executor` says, in the working folder `base`. A graph that lacks
    `real_data` does not wait, and its nodes reach no real file. `built_ins` stand in for the tools
    for files, the clock and chance.
    """

    task: Task
    model: Model | None = None
    models: Mapping[str, Model] = field(default_factory=dict)
    model_timeout: float = DEADLINE
    hand_off: bool | None = None
    agent: "Agent | None" = None
    traces: Path | None = None
    undo_on_failure: bool | None = None
    dry_run: bool = False
    promoted: bool | None = None
    real_data: bool = False  # rather than recordings, in which pseudonyms are at home
    executor: "Backend | None" = None
    base: Path = field(default_factory=Path.cwd)
    built_ins: Mapping[str, Tool] | None = None
    on_asking: Callable[["Judgement"], object] = lambda judgement: None
    on_judged: Callable[["Judgement", dict[str, Any]], object] = lambda judgement, answer: None

    @property
    def backend(self) -> "Backend":
        from freeze.executor.choice import chosen

        return self.executor or chosen()

    @property
    def switches(self) -> dict[str, bool]:
        given = {"hand_off": self.hand_off, "undo_on_failure": self.undo_on_failure}
        given["promoted"] = self.promoted
        return {name: on for name, on in given.items() if on is not None}
