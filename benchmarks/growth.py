"""What ten times the rows, the loop's items, the steps or the traces costs the compiler.

Each compile has a fresh process, which first compiles a tiny task, since imports would flatter the
ratio. Processor time is that of the compiler, ruff and mypy, and leaves out the worker that runs
the drafts. Elapsed time has it all, but needs a quiet machine. A task must be frozen whole: a
search that gave up would be quick too. A folder from 20,000 rows is weighed against its traces.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from support.loans import Style, added_up, explore, in_a_loop, step_by_step, typed_back
from support.ratios import Ratio, report

MOST_TIMES, MOST_MEMORY, MOST_FOLDER = 12, 1000, 1  # the last two in MB
COMPILE = """
import json, os, resource, sys, time
from pathlib import Path
from freeze import Trace, compile
def clocks():
    return time.process_time() + sum(os.times()[2:4]), time.perf_counter()
for folder in map(Path, sys.argv[2:]):
    traces = [Trace.load(path) for path in folder.glob("*.json")]
    start = clocks()
    report = compile(traces, out=folder / sys.argv[1])
    spent = [end - began for began, end in zip(start, clocks())]
    if report.decisions or report.left_out or report.findings:
        sys.exit(f"It was not frozen whole: {report}")
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(json.dumps([*spent, peak / (1e6 if sys.platform == "darwin" else 1e3)]))
"""


class Size(NamedTuple):
    style: Style
    rows: int
    late: int  # loans, each of which is an item of the loop, or two steps
    traces: int = 3


class Cost(NamedTuple):
    processor: float
    elapsed: float
    megabytes: float


GROWTHS: dict[str, tuple[str, Callable[[int], Size]]] = {
    "rows": ("2,000 rows, with code", lambda n: Size(added_up, 2000 * n, 600 * n)),
    "typed-rows": ("2,000 rows, with no code", lambda n: Size(typed_back, 2000 * n, 5)),
    "items": ("100 items in a loop", lambda n: Size(in_a_loop, 200 * n, 100 * n)),
    "steps": ("20 steps of code", lambda n: Size(partial(step_by_step, steps=20 * n), 400, 300)),
    "typed-steps": ("40 steps with no code", lambda n: Size(typed_back, 40 * n, 20 * n)),
    "traces": ("5 traces", lambda n: Size(in_a_loop, 20, 4, 5 * n)),
}


def explored(size: Size, folder: Path) -> Path:
    for number in range(size.traces):
        explore(number, size.style, rows=size.rows, late=size.late).save(folder)
    return folder


def compiled(out: str, *folders: Path) -> Cost:
    return Cost(
        *json.loads(subprocess.check_output([sys.executable, "-c", COMPILE, out, *folders]))
    )


def megabytes(files: Iterator[Path]) -> float:
    return sum(file.stat().st_size for file in files if file.is_file()) / 10**6


def measure(name: str, repeats: int, scratch: Path) -> Iterator[Ratio]:
    """The two sizes take turns, so that a busy moment weighs on both."""
    what, size = GROWTHS[name]
    tiny = explored(Size(typed_back, 8, 3), scratch / "tiny")
    folders = [explored(size(n), scratch / f"times{n}") for n in (10, 1)]
    turns = [[compiled(f"graph{n}", tiny, it) for it in folders] for n in range(repeats)]
    large, small = (Cost(*zip(*costs, strict=True)) for costs in zip(*turns, strict=True))
    yield Ratio(f"processor seconds, ten times {what}", large[0], small[0], MOST_TIMES)
    yield Ratio("  elapsed seconds", large[1], small[1], MOST_TIMES)
    yield Ratio("  peak MB, to the most allowed", [max(large[2])], [MOST_MEMORY], 1)
    if "rows" in name:
        kept = megabytes((folders[0] / "graph0").rglob("*"))
        traces = megabytes(folders[0].glob("*.json"))
        yield Ratio("  MB, the folder to its traces", [kept], [traces], MOST_FOLDER / traces)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--only", choices=GROWTHS, nargs="+", default=GROWTHS)
    parser.add_argument("--repeats", type=int, choices=range(1, 10), default=1, metavar="1-9")
    options, status = parser.parse_args(), 0
    for name in options.only:
        with tempfile.TemporaryDirectory() as scratch:
            status |= report(measure(name, options.repeats, Path(scratch)))
    return status


if __name__ == "__main__":
    sys.exit(main())
