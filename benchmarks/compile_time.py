"""Time the compile of each family, as a ratio to the time of `import langgraph.graph`.

Each timing is made in a fresh process, the two kinds in turn, and the least of the repeats counts.
It is CPU time, with that of ruff and Graphviz, so that other work on the machine matters less.
Both use cached bytecode, as an installed package does. Recording the runs and loading their traces
are not timed. The exit status is 1 if a target is missed: the median ratio is to be at most 2, and
the greatest at most 10.

A folder of families holds SUITE/FAMILY.py, as tests/families does. Or it holds a score.py whose
`record(family, case)` gives the trace of each case under "train" in its families/SUITE/FAMILY.json.
"""

import argparse
import json
import os
import runpy
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from freeze import Trace

ROOT = Path(__file__).resolve().parent.parent
MEDIAN_TARGET, SLOWEST_TARGET = 2, 10

CLOCK = """
import os, time
def cpu():
    return time.process_time() + os.times().children_user + os.times().children_system
"""
BASELINE = """
start = cpu()
import langgraph.graph
print(cpu() - start)
"""
COMPILE = """
import sys
from pathlib import Path
import freeze
folder = Path(sys.argv[1])
traces = [freeze.Trace.load(path) for path in folder.glob("*.json")]
start = cpu()
compile = freeze.compile
imported = cpu()
compile(traces, out=folder / "graph")
print(cpu() - start, imported - start)
"""

Recorder = Callable[[], list[Trace]]


def families(folder: Path) -> dict[str, Recorder]:
    """What records each family's runs, by the family's name."""
    if found := sorted(folder.glob("**/families/*/*.json")):
        sys.path.insert(0, str(folder))
        record = runpy.run_path(str(folder / "score.py"))["record"]

        def from_data(path: Path) -> list[Trace]:
            family = json.loads(path.read_text(encoding="utf-8"))
            return [record(family, case) for case in family["train"]]

        return {f"{path.parent.name}/{path.stem}": partial(from_data, path) for path in found}

    sys.path.insert(0, str(ROOT))
    ours = runpy.run_path(str(ROOT / "tests/families/score.py"))

    def from_module(name: str) -> list[Trace]:
        return list(ours["record"](ours["load"](name, folder)))

    return {name: partial(from_module, name) for name in ours["paths"](folder)}


def timed(script: str, *arguments: str) -> list[float]:
    """The seconds that a script prints, in a fresh process."""
    done = subprocess.run(
        [sys.executable, "-c", CLOCK + script, *arguments],
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode:
        raise RuntimeError(done.stderr.strip().rpartition("\n")[2])
    return [float(word) for word in done.stdout.split()]


def measure(record: Recorder, repeats: int) -> tuple[float, float, float]:
    """The seconds of the baseline, of the compile, and of the compiler's imports within it."""
    with tempfile.TemporaryDirectory() as folder:
        for trace in record():
            trace.save(folder)
        pairs = [(timed(BASELINE), timed(COMPILE, folder)) for _ in range(repeats)]
    (baseline,), (whole, imports) = map(min, zip(*pairs, strict=True))
    return baseline, whole, imports


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("only", nargs="*", help="suites or families, as in desk/fuel_report")
    parser.add_argument("--from", dest="folder", type=Path, default=ROOT / "tests/families")
    parser.add_argument("--repeats", type=int, choices=range(1, 10), default=3, metavar="1-9")
    options = parser.parse_args()

    known = families(options.folder.resolve())
    labels = {name: {name, *name.split("/")} for name in known}
    if not known:
        parser.error(f"{options.folder} holds no families")
    if unknown := set(options.only).difference(*labels.values()):
        parser.error(f"no {', '.join(sorted(unknown))}; choose from {', '.join(known)}")

    with tempfile.TemporaryDirectory() as bytecode:
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = bytecode
        wanted = set(options.only)
        chosen = {name: known[name] for name in known if not wanted or labels[name] & wanted}
        with suppress(RuntimeError):  # a failure is reported when the family's turn comes
            measure(next(iter(chosen.values())), repeats=1)  # fills the cache
        met = report(chosen, options.repeats)
    raise SystemExit(not met)


def report(chosen: dict[str, Recorder], repeats: int) -> bool:
    """Measure and print. Whether every family compiled, and within the targets."""
    print(f"{'':<44}{'baseline':>10}{'compile':>10}{'ratio':>8}{'without imports':>17}")
    ratios, bare, failed = {}, {}, False
    for name, record in chosen.items():
        try:
            baseline, whole, imports = measure(record, repeats)
        except RuntimeError as error:
            print(f"{name:<44}failed: {error}", flush=True)
            failed = True
            continue
        ratios[name], bare[name] = whole / baseline, (whole - imports) / baseline
        cells = f"{baseline:>9.2f}s{whole:>9.2f}s{ratios[name]:>8.2f}{bare[name]:>17.2f}"
        print(f"{name:<44}{cells}", flush=True)
    if not ratios:
        return False

    median, slowest = statistics.median(ratios.values()), max(ratios, key=ratios.__getitem__)
    print("\nCounting the compiler's own imports:")
    print(f"  median  {median:.2f} (target {MEDIAN_TARGET})")
    print(f"  slowest {ratios[slowest]:.2f} (target {SLOWEST_TARGET}), {slowest}")
    print(
        f"Without `import freeze_compiler`: median {statistics.median(bare.values()):.2f}, "
        f"slowest {max(bare.values()):.2f}"
    )
    return not failed and median <= MEDIAN_TARGET and ratios[slowest] <= SLOWEST_TARGET


if __name__ == "__main__":
    main()
