"""`freeze doctor`."""

import platform
import shutil
from importlib.util import find_spec
from pathlib import Path

import typer

from freeze.cli import console, options
from freeze.cli.exits import FAILED


def doctor(as_json: options.AsJson = False) -> None:
    """Say what this machine gives for running an agent's code."""
    from freeze.executor import E2B, Blaxel, Modal, probe
    from freeze.executor.backends.container import ENGINES

    with console.reporting(as_json) as report:
        problem = probe.confinement_problem()
        report.update(
            python=f"{platform.python_implementation()} {platform.python_version()}",
            system=f"{platform.system()} {platform.release()}, {platform.machine()}",
            confined=problem is None,
            problem=problem,
            grant_problem=None if problem else probe.grant_problem(Path.cwd()),
            watched=probe.can_watch(),
            engines=[name for name in ENGINES if shutil.which(name)],
            sdks=[each.sdk for each in (E2B(), Modal(), Blaxel()) if find_spec(each.sdk)],
            graphviz=shutil.which("dot") is not None,
        )
        means = "Landlock and seccomp" if platform.system() == "Linux" else "the system's sandbox"
        confined = f"yes, by {means}: no network, programs or files but those granted"
        watched = "memory, processes and threads"
        unwatched = "private memory at most, since /proc lists no children"
        rows = {
            "Python": report["python"],
            "System": report["system"],
            "Confinement": f"no: {problem}" if problem else confined,
            "Limits": watched if report["watched"] else unwatched,
            "Container engines": ", ".join(report["engines"]) or "none installed",
            "Hosted SDKs": ", ".join(report["sdks"]) or "none installed",
            "Diagrams": "yes" if report["graphviz"] else "no: install Graphviz",
        }
        console.table(["check", "found"], rows.items())
        if report["grant_problem"]:
            console.note(report["grant_problem"], "yellow")
        if problem:
            console.note(
                "To explore on this machine, give --executor container, or --unconfined to let "
                "the agent's code have all of your rights.",
                "yellow",
            )
    raise typer.Exit(FAILED if problem else 0)
