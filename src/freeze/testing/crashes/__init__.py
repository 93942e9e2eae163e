"""Kills a graph's recorded runs at every boundary, resumes them, and judges what happened.

This module plans the trials. `process` forks the processes that are killed and resumed,
`playing` is what each of them does, `stand_ins` are their tools, and `log` outlives them.
"""

import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from freeze.runtime.folder.manifest import RESTORE, GraphError, Manifest
from freeze.testing.crashes.log import Log
from freeze.testing.crashes.process import WarmProcess


@dataclass(frozen=True)
class Fault:
    """What went wrong after a kill at this boundary. With no boundary, nothing was killed."""

    boundary: str | None
    what: str


@dataclass(frozen=True)
class Verdict:
    """How one recording fared. `in_doubt` counts the kills that rightly left a write in doubt.

    One that takes the same route as an earlier one has the same boundaries, and is not killed.
    """

    recording: str
    same_route_as: str | None = None
    kills: int = 0
    in_doubt: int = 0
    faults: list[Fault] = field(default_factory=list)


def crash_everywhere(folder: Path, task: str | None = None) -> Iterator[Verdict]:
    """A verdict on each recording. `task` is where the tools are, if not where the graph says."""
    manifest = Manifest.read(folder)
    recordings = sorted(folder.glob("recordings/*.json"))
    if not recordings:
        raise GraphError(f"{folder} has no recordings to play. {RESTORE}")
    if not (task := task or manifest.task_reference):
        raise GraphError(f"{folder} names no task to take its tools' rules from. Give --task.")
    # Two seeds, so that sets change their order as they do after a real restart.
    with (
        ThreadPoolExecutor(2) as both,
        closing(WarmProcess(folder, task, hash_seed=1)) as first,
        closing(WarmProcess(folder, task, hash_seed=2)) as second,
    ):
        routes: dict[str, str] = {}
        for path in recordings:
            calm = list(both.map(partial(_trial, path), (first, second)))
            route = repr([trial.route for trial in calm])
            if faults := [trial.fault for trial in calm if trial.fault]:
                yield Verdict(path.stem, faults=faults[:1])
            elif routes.setdefault(route, path.stem) != path.stem:
                yield Verdict(path.stem, same_route_as=routes[route])
            else:
                boundaries = range(1, calm[0].boundaries + 1)
                trials = list(both.map(partial(_trial, path, first, heir=second), boundaries))
                yield Verdict(
                    path.stem,
                    kills=sum(trial.killed for trial in trials),
                    in_doubt=sum(trial.in_doubt for trial in trials),
                    faults=[trial.fault for trial in trials if trial.fault],
                )


@dataclass(frozen=True)
class _Trial:
    boundaries: int
    killed: bool
    in_doubt: bool
    route: object
    fault: Fault | None


def _trial(
    recording: Path, process: WarmProcess, kill_at: int = 0, heir: WarmProcess | None = None
) -> _Trial:
    """Play the recording on a new store. If that process is killed, the heir resumes it."""
    with tempfile.TemporaryDirectory(prefix="freeze-crash-") as scratch:
        log = Log(Path(scratch))
        process.play(recording, log, kill_at=kill_at)
        boundaries, killed = log.read("boundary"), bool(log.read("killed"))
        if killed and heir:
            heir.play(recording, log)
        faults = (Fault(boundaries[-1] if killed else None, what) for what in log.read("fault"))
        in_doubt = bool(log.read("in_doubt"))
        return _Trial(len(boundaries), killed, in_doubt, log.read("route"), next(faults, None))
