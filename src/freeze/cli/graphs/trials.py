"""`freeze test --traces`: a graph, tried on traces."""

from collections import Counter
from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from freeze.cli import console
from freeze.errors import FreezeError, TraceError
from freeze.tools.lookup import find_task
from freeze.trace import Trace

if TYPE_CHECKING:
    from freeze.runtime import Manifest

Flag = Annotated[
    bool,
    Option("--traces", help="Instead, try the graph on the task's newer traces, or on each PATH."),
]
Paths = Annotated[
    list[Path] | None,
    Argument(metavar="[PATH]...", help="With --traces: a trace, or a folder of them."),
]


def chosen(flag: bool, paths: list[Path] | None) -> bool:
    if paths and not flag:
        raise FreezeError(f"Test one folder at a time. If {paths[0]} holds traces, add --traces.")
    return flag


def run_trials(folder: Path, paths: list[Path] | None) -> dict[str, Any]:
    from freeze.runtime import Manifest
    from freeze_compiler.trial import against_traces

    manifest = Manifest.read(folder)
    traces = read_traces(paths) if paths else _newer(folder, manifest)
    if not traces:
        console.say(f"{folder} was compiled from all of its task's traces. There is no newer one.")
        return {"ok": True, "verdicts": []}
    verdicts = against_traces(folder, traces)
    console.table(["trace", "the graph", "why"], map(astuple, verdicts))
    tally = Counter(one.outcome for one in verdicts)
    counts = ", ".join(f"{outcome} on {number}" for outcome, number in sorted(tally.items()))
    console.say(f"\n{console.counted(len(verdicts), 'trace')}: {counts}.")
    return {"ok": not tally["differs"], "verdicts": verdicts}


def trace_files(source: Path) -> list[Path]:
    return [source] if source.is_file() else sorted(source.glob("*.json"))


def read_traces(sources: list[Path]) -> list[Trace]:
    if empty := [source for source in sources if not trace_files(source)]:
        raise TraceError(f"There are no traces in {empty[0]}. Name a trace, or a folder of them.")
    return [Trace.load(path) for source in sources for path in trace_files(source)]


def _newer(folder: Path, manifest: "Manifest") -> list[Trace]:
    if not manifest.task_reference:
        raise TraceError(f"{folder} names no task. Say where its traces are: --traces PATH.")
    known = {one.id for one in manifest.traces} | {one.id for one in manifest.left_out}
    traces = read_traces([find_task(manifest.task_reference).traces])
    return [trace for trace in traces if trace.id not in known]
