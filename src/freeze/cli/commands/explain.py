"""`freeze explain`."""

import shutil
import textwrap
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from freeze.cli import console, options
from freeze.cli.trials import read_traces
from freeze.errors import FreezeError, TraceError

if TYPE_CHECKING:
    from freeze_compiler.review.workflow import Workflow
    from freeze_compiler.trial import Verdict

Traces = Annotated[
    list[Path] | None,
    typer.Option(
        "--traces", metavar="PATH", help="The graph's traces, to leave out each one in turn."
    ),
]
_COLOURS = {"high": "red", "medium": "yellow", "low": ""}
_MOST_LINES = 8  # of the code behind one argument


def explain(
    folder: options.Folder,
    traces: Traces = None,
    format: Annotated[
        Literal["text", "dot", "svg", "mermaid"],
        typer.Option(help="Other than text, this prints the diagram."),
    ] = "text",
    as_json: options.AsJson = False,
) -> None:
    """Say what a graph can touch, on what evidence, and what is still guessed. It is not run."""
    from freeze_compiler.review import explanation
    from freeze_compiler.review.reading import read_workflow

    with console.reporting(as_json) as report:
        if format != "text" and (as_json or traces):
            raise FreezeError(
                f"--format {format} prints the diagram alone. Drop the other options."
            )
        workflow = read_workflow(folder)
        if format != "text":
            _draw(workflow, format)
            return
        support = explanation.supported(workflow)
        report.update(explanation.explain(support, left_out_in_turn(workflow, traces)))
        if not as_json:
            _show(report)


def left_out_in_turn(workflow: "Workflow", paths: list[Path] | None) -> list["Verdict"] | None:
    from freeze_compiler.trial import leave_one_out

    if not paths:
        return None
    traces = read_traces(paths)
    if others := [trace.id for trace in traces if trace.task != workflow.manifest.task]:
        raise TraceError(
            f"Trace {others[0]} is of another task than {workflow.folder}, or of another wording "
            "of it. Give only this task's traces."
        )
    with console.working(f"Leaving out each of {console.counted(len(traces), 'trace')} in turn"):
        return leave_one_out(traces)


def _draw(workflow: "Workflow", format: str) -> None:
    from freeze_compiler.review import drawing

    if format == "mermaid":
        text = "".join(f"{line}\n" for line in drawing.mermaid(workflow))
    elif format == "dot":
        text = drawing.dot(workflow).source
    elif not (text := drawing.svg(drawing.dot(workflow)) or ""):
        raise FreezeError(f"{drawing.NO_DOT}, or use --format mermaid.")
    typer.echo(text.encode(), nl=False)


def _show(told: dict[str, Any]) -> None:
    counts = ((len(told[f"{noun}s"]), noun) for noun in ("node", "write", "decision", "guard"))
    size = ", ".join(console.counted(*count) for count in counts)
    console.say(
        f"{told['graph']}: {size}, from {console.counted(len(told['runs']), 'run')}", "bold"
    )
    _say(told["task"], 0, "dim")
    for title, name, show, otherwise in (
        ("Risks", "risks", _risk, "None was found."),
        ("Nodes", "nodes", _node, ""),
        ("Writes", "writes", _write, "None: no call of a write tool was found."),
        ("Guards", "guards", _guard, "None."),
        ("Decisions", "decisions", _decision, "None: a run like the recorded ones calls no model."),
        ("Branches that no run took", "untaken", _say, "None."),
        ("Runs left out", "left_out", lambda one: _say(f"{one['id']}: {one['reason']}"), "None."),
        ("Leave-one-out", "leave_one_out", _verdict, "Not computed. Add --traces PATH."),
        ("Explore next", "explore_next", _suggestion, "Nothing stands out."),
    ):
        console.say(f"\n{title}", "bold")
        for one in told[name] or ():
            show(one)
        if not told[name]:
            _say(otherwise)
        elif name == "leave_one_out":
            tally = sorted(Counter(one["outcome"] for one in told[name]).items())
            _say(f"In all: {', '.join(f'{outcome} on {count}' for outcome, count in tally)}.")


def _say(text: str, depth: int = 1, style: str = "") -> None:
    indent, width = "  " * depth, min(max(shutil.get_terminal_size((100, 24)).columns, 40), 120)
    hanging = indent + "  " * bool(depth)
    lines = textwrap.wrap(text, width, initial_indent=indent, subsequent_indent=hanging,
                          break_long_words=False, break_on_hyphens=False)  # fmt: skip
    console.say("\n".join(lines), style)


def _risk(risk: dict[str, Any]) -> None:
    _say(f"{risk['level']}: {risk['reason']} [{risk['code']}]", 1, _COLOURS[risk["level"]])
    _say(risk["hint"], 2, "dim")


def _node(node: dict[str, Any]) -> None:
    traits = [*node["does"], *["edited"] * node["edited"]]
    _say(f"{node['name']} ({', '.join(traits)}), {node['when']}. {node['summary']}")
    runs = node["runs"]
    _say(f"{console.counted(len(runs), 'run')}: {' '.join(runs)}" if runs else "no run", 2, "dim")


def _write(write: dict[str, Any]) -> None:
    from freeze_compiler.review import wording

    protected = wording.protections(write["protections"])
    _say(f"{write['tool']} ({write['place']}), {write['when']}. It {protected}.")
    for one in write["arguments"]:
        _say(f"{one['name']} = {wording.brief(one['code'])}  <- {one['from']}", 2)
        if (hidden := len(one["lines"]) - _MOST_LINES) > 0:
            _say(f"({hidden} earlier lines are in --json)", 4, "dim")
        for line in one["lines"][-_MOST_LINES:]:
            _say(f"{line['place']}  {wording.brief(line['code'], 160)}", 4, "dim")


def _guard(guard: dict[str, Any]) -> None:
    timing = "after a write" if guard["after_writes"] else "before any write"
    _say(f"{guard['node']} ({guard['place']}, {timing}) expects {guard['expects']}")


def _decision(decision: dict[str, Any]) -> None:
    _say(f"{decision['name']}, {decision['when']}: {decision['question']}")
    _say(f"{decision['reason']} [{decision['code']}]", 2)
    _say(decision["hint"], 2, "dim")


def _verdict(verdict: dict[str, Any]) -> None:
    colour = "red" if verdict["outcome"] == "differs" else ""
    _say(f"{verdict['trace']} {verdict['outcome']}. {verdict['reason']}", 1, colour)


def _suggestion(suggestion: dict[str, Any]) -> None:
    _say(suggestion["text"])
    for reason in suggestion["settles"]:
        _say(reason, 2, "dim")
