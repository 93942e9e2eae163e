"""`freeze demo`."""

import importlib
import tempfile
from contextlib import chdir
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from freeze.cli import console, options
from freeze.cli.commands import compile, explore, test
from freeze.cli.commands.demo.example import copy_example
from freeze.cli.exits import FAILED
from freeze.cli.graphs import drafting
from freeze.tools.lookup import find_task
from freeze.trace import Trace

if TYPE_CHECKING:
    from freeze.runtime import Run
    from freeze_compiler.report import Report

_TASK = "invoices.py"
_EXPLORE_REPLIES = Path("replies/explore.toml")
_UNSEEN = Path("unseen.csv")
_UNSEEN_REPLIES = Path("replies/unseen.toml")


def demo(
    folder: Annotated[
        Path | None, typer.Argument(help="A new folder to work in and keep, if not a scratch one.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Learn one example, and take another through each step, with no API key."""
    with console.reporting(as_json) as report, tempfile.TemporaryDirectory() as scratch:
        copy_example("invoices", home := folder or Path(scratch))
        copy_example("kegs", home / "kegs")
        _check_confinement()
        with chdir(home / "kegs"):
            report["learning"] = _learn()
        with chdir(home):
            _perform(report)
        if folder:
            console.say(f"\nThe generated code is in {folder / report['graph']['folder']}.")
        else:
            console.say("\nTo keep and read the generated code, give the demo a folder's name.")
    raise typer.Exit(0 if report["ok"] else FAILED)


def _check_confinement() -> None:
    from freeze.executor import probe

    if problem := probe.confinement_problem():
        console.note(
            f"This machine cannot confine an agent's code: {problem}. The demo goes on, since its "
            "replies come with freeze. See `freeze doctor`.",
            "yellow",
        )


def _learn() -> dict[str, Any]:
    from freeze.cli.commands.demo.learning import perform
    from freeze.executor import Local

    console.say("Part one: a task that learns by itself", "bold")
    return perform(Local(confinement="preferred"))


def _perform(report: dict[str, Any]) -> None:
    from freeze.cli.options.replay import Replay
    from freeze.cli.running.batch import jobs_for, run_batch
    from freeze.cli.running.runs import Setup
    from freeze.executor import Local
    from freeze.inputs import Spelling
    from freeze.journal.reports import summary

    console.say("\nPart two: the same steps, one by one", "bold")
    console.say("A bakery reconciles its suppliers' invoices with a SQLite ledger.")
    console.say(
        "Each run posts one invoice, and answers with its variance from what was delivered."
    )
    found = find_task(_TASK)

    _stage("1. Explore", "explore", _TASK, "--replay", _EXPLORE_REPLIES, "--yes")
    replies = Replay(_EXPLORE_REPLIES)
    replies.announce()
    trusting = Local(confinement="preferred")
    explored = explore.explore_each(
        found, replies.inputs, replies, consent="given", executor=trusting
    )
    traces = [trace for trace, _ in explored]
    drafted = report["drafting"] = drafting.after_exploring(found, replies, trusting)

    _stage("2. Compile", "compile", _TASK)
    graph = compile.compile_task(found)
    report["graph"] = compile.summary(graph)
    compile.show(graph)

    _stage("3. Run the generated tests", "test", graph.folder)
    tests = report["tests"] = test.run_tests(graph.folder)

    flags = ["--inputs", _UNSEEN, "--key", "invoice", "--replay", _UNSEEN_REPLIES]
    _stage("4. Run unseen invoices", "run", graph.folder, *flags)
    setup = Setup(graph.folder, replay=_UNSEEN_REPLIES)
    runs: list[Run] = []
    run_batch(setup, jobs_for(setup, [], _UNSEEN, "invoice", Spelling()), runs.append)
    report["runs"] = [summary(each) for each in runs]

    console.say("\n5. Check the ledger", "bold")
    faults = report["ledger_faults"] = importlib.import_module("ledger").audit()
    console.say("\n".join(faults) or "Every entry is as expected.csv has it.")

    all_done = report["learning"]["ok"] and all(each.status == "done" for each in runs)
    report["ok"] = tests["ok"] and not faults and all_done
    if report["ok"]:
        report["model_calls"] = _count_calls(traces, runs) | {
            "drafting": drafted["model_calls"] if drafted else 0
        }
        _conclude(graph, report["model_calls"])
    else:
        console.note("\nThe demo failed: see above.", "red")


def _stage(title: str, *command: object) -> None:
    console.say(f"\n{title}", "bold")
    console.say(f"$ {console.command(*command)}", "dim")


def _count_calls(traces: list[Trace], runs: "list[Run]") -> dict[str, int]:
    exploring = sum(trace.model_calls for trace in traces)
    frozen = sum(each.model_calls for each in runs)
    estimate = round(exploring / len(traces) * len(runs))
    return {
        "explored_runs": len(traces),
        "exploring": exploring,
        "unseen_runs": len(runs),
        "frozen": frozen,
        "agent_estimate": estimate,
        "saved_estimate": estimate - frozen,
    }


def _conclude(graph: "Report", calls: dict[str, int]) -> None:
    frozen = [node.name for node in graph.nodes if node.kind == "frozen"]
    console.say("\nThe result", "bold")
    console.say(f"Froze:        {', '.join(frozen) or 'no whole node'}")
    console.say(f"Stayed open:  {', '.join(graph.decisions) or 'nothing'}")
    console.say(
        "Model calls:  the agent made {exploring} for {explored_runs} invoices, and the graph "
        "{frozen} for {unseen_runs} unseen ones.".format_map(calls)
    )
    console.say(
        "Saved:        about {saved_estimate} of the {agent_estimate} that the agent would make "
        "for those {unseen_runs} at its average.".format_map(calls)
    )
    console.say(f"Drafting:     {calls['drafting']} more calls, made once.")
    console.say("A call is one answered request. Every reply here is model-written and replayed.")
