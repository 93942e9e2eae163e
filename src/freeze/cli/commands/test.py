"""`freeze test`."""

import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import typer

from freeze.cli import console, options
from freeze.cli.exits import FAILED
from freeze.cli.graphs import agreement, crashes, trials
from freeze.cli.options import executors
from freeze.errors import FreezeError


@executors.for_graphs
def test(
    folder: options.Folder,
    paths: trials.Paths = None,
    traces: trials.Flag = False,
    model: agreement.ModelName = None,
    crash_everywhere: crashes.Flag = False,
    task: options.OtherTask = None,
    as_json: options.AsJson = False,
) -> None:
    """Run a graph's generated tests. They call no live tool and no model."""
    with console.reporting(as_json) as report:
        on_traces = trials.chosen(traces, paths)
        if on_traces and model:
            raise FreezeError("Give --traces or --model, one at a time.")
        if model:
            report.update(agreement.run_agreement(folder, model))
        else:
            report.update(trials.run_trials(folder, paths) if on_traces else run_tests(folder))
        if crash_everywhere:
            passed, report["ok"] = report["ok"], False  # as it must stand after an error
            report["crashes"] = crashes.run_crashes(folder, task)
            report["ok"] = passed and not report["crashes"]["faults"]
    raise typer.Exit(0 if report["ok"] else FAILED)


def run_tests(folder: Path, *, quietly: bool = False) -> dict[str, int | bool]:
    """Run pytest on the folder, with its usual output, and count the outcomes."""
    if not (folder / "test_graph.py").is_file():
        raise FreezeError(
            f"{folder} has no test_graph.py. Name a folder that `freeze compile` wrote."
        )
    with tempfile.TemporaryDirectory() as scratch:
        results = Path(scratch, "results.xml")
        # -P: the task's module, in the working folder, often has the name of the graph's package.
        pytest = [sys.executable, "-P", "-m", "pytest", "-q", "-p", "no:cacheprovider"]
        code = subprocess.call(
            [*pytest, "--import-mode=importlib", f"--junit-xml={results}", folder.resolve()],
            stdout=subprocess.DEVNULL if quietly else None,
        )
        cases = list(ElementTree.parse(results).iter("testcase")) if results.exists() else []
    outcomes = [{child.tag for child in case} for case in cases]
    failed = sum(bool(tags & {"failure", "error"}) for tags in outcomes)
    skipped = sum("skipped" in tags for tags in outcomes)
    passed = len(cases) - failed - skipped
    return {"ok": code == 0 and passed > 0, "passed": passed, "failed": failed, "skipped": skipped}
