"""`freeze explain`."""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from freeze.cli import console, options
from freeze.cli.graphs.reviewing import Traces, left_out_in_turn, say, show_check
from freeze.cli.options import executors
from freeze.errors import FreezeError
from freeze.tools import ASK_USER

if TYPE_CHECKING:
    from freeze_review.workflow import Workflow

_COLOURS = {"high": "red", "medium": "yellow", "low": ""}
_MOST_LINES = 8  # of the code behind one argument


@executors.for_graphs
def explain(
    folder: options.Folder,
    traces: Traces = None,
    format: Annotated[
        Literal["text", "dot", "svg", "mermaid"],
        typer.Option(help="Other than text, this prints the diagram."),
    ] = "text",
    as_json: options.AsJson = False,
) -> None:
    """Say what a graph can touch, on what evidence, and what is still guessed."""
    from freeze_review import explanation
    from freeze_review.reading import read_workflow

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


def _draw(workflow: "Workflow", format: str) -> None:
    from freeze_review import drawing

    if format == "mermaid":
        text = "".join(f"{line}\n" for line in drawing.mermaid(workflow))
    elif format == "dot":
        text = drawing.dot(workflow).source
    elif not (text := drawing.svg(drawing.dot(workflow)) or ""):
        raise FreezeError(f"{drawing.NO_DOT}, or use --format mermaid.")
    typer.echo(text.encode(), nl=False)


def _show(told: dict[str, Any]) -> None:
    from freeze_review import wording

    nouns = ("node", "write", *["message"] * bool(told["messages"]), "decision", "guard")
    counts = ((len(told[f"{noun}s"]), noun) for noun in nouns)
    size = ", ".join(console.counted(*count) for count in counts)
    console.say(
        f"{told['graph']}: {size}, from {console.counted(len(told['runs']), 'run')}", "bold"
    )
    say(told["task"], 0, "dim")
    say(told["author"], 0, "dim")
    if told["sensitive"]:
        say(f"These have pseudonyms: {', '.join(told['sensitive'])}.", 0, "dim")
    if told["confined"]:
        granted = wording.listed(told["grants"]) or "only compute"
        say(f"Its nodes run in the sandbox. Besides calling their tools, they may {granted}.", 0)
    for one in told["files"]:
        say(f"In the runs, {one['node']} {one['did']} {wording.some(one['paths'])}.", 0)
    for title, name, show, otherwise in (
        ("Risks", "risks", _risk, "None was found."),
        ("Nodes", "nodes", partial(_node, total=len(told["runs"])), ""),
        ("Writes", "writes", _write, "None: no call of a write tool was found."),
        ("Messages to the user", "messages", _write, ""),
        ("Approvals", "approvals", _approval, "None: no tool waits for a person."),
        ("Guards", "guards", _guard, "None."),
        ("Doubts", "doubts", say, "None."),
        ("Decisions", "decisions", _decision, "None: a run like the recorded ones calls no model."),
        ("Runs", "runs", _run, "None is recorded."),
        ("Branches that no run took", "untaken", say, "None that leads to a node, call or option."),
        ("Runs left out", "left_out", lambda one: say(f"{one['id']}: {one['reason']}"), "None."),
        ("Leave-one-out", "leave_one_out", _verdict, (told["untried"] or "").replace("`", "")),
        ("Explore next", "explore_next", _suggestion, "Nothing stands out."),
    ):
        if name == "messages" and not told[name]:
            continue
        console.say(f"\n{title}", "bold")
        for one in told[name] or ():
            show(one)
        if not told[name]:
            say(otherwise)
        elif name == "leave_one_out":
            say(wording.left_out_in_turn([one["outcome"] for one in told[name]], len(told["runs"])))
    console.say("\nPromotion", "bold")
    say(told["promotion"]["reason"])
    for check in told["promotion"]["checks"]:
        show_check(check, 1)


def _risk(risk: dict[str, Any]) -> None:
    say(f"{risk['level']}: {risk['reason']} [{risk['code']}]", 1, _COLOURS[risk["level"]])
    say(f"{risk['hint']} {' '.join(risk['places'])}", 2, "dim")


def _approval(approval: dict[str, Any]) -> None:
    say(f"{approval['tool']} waits {approval['waits']}.")
    if (runs := approval["runs"]) is not None:
        say(f"{console.counted(len(runs), 'recorded run')} would wait. {' '.join(runs)}", 2, "dim")


def _node(node: dict[str, Any], total: int) -> None:
    traits = [*node["does"], *["edited"] * node["edited"]]
    say(f"{node['name']} ({', '.join(traits)}), {node['when']}. {node['summary']}")
    runs = node["runs"]
    some = f"{console.counted(len(runs), 'run')}: {' '.join(runs)}"
    say("no run" if not runs else f"all {total} runs" if len(runs) == total > 1 else some, 2, "dim")


def _run(run: dict[str, Any]) -> None:
    from freeze.web import showing
    from freeze_review import wording

    shown = {name: wording.brief(showing.on_one_line(it), 60) for name, it in run["inputs"].items()}
    now = f"  (the code as it is: {run['outcome']})" * (run["outcome"] != "repeats")
    say(f"{run['id']}  {', '.join(f'{name}={text}' for name, text in shown.items())}{now}")


def _write(write: dict[str, Any]) -> None:
    from freeze_review import wording

    protected = wording.protections(write["protections"])
    if write["tool"] == ASK_USER and not write["protections"]:
        protected = "is sent once"
    say(f"{write['tool']} ({write['place']}), {write['when']}. It {protected}.")
    for one in write["arguments"]:
        say(f"{one['name']} = {wording.brief(one['code'])}  <- {one['from']}", 2)
        if (hidden := len(one["lines"]) - _MOST_LINES) > 0:
            say(f"({hidden} earlier lines are in --json)", 4, "dim")
        for line in one["lines"][-_MOST_LINES:]:
            say(f"{line['place']}  {wording.brief(line['code'], 160)}", 4, "dim")


def _guard(guard: dict[str, Any]) -> None:
    timing = "after a write" if guard["after_writes"] else "before any write"
    say(f"{guard['node']} ({guard['place']}, {timing}) expects {guard['expects']}")
    if guard["explore"]:
        say(f"Explore an input where {guard['explore']}.", 2, "dim")


def _decision(decision: dict[str, Any]) -> None:
    say(f"{decision['name']}, {decision['when']}: {decision['question']}")
    say(f"{decision['reason']} [{decision['code']}]", 2)
    say(decision["hint"], 2, "dim")
    if classifier := decision["classifier"]:
        say(classifier["summary"], 2)


def _verdict(verdict: dict[str, Any]) -> None:
    if (outcome := verdict["outcome"]) != "agrees":
        say(f"{verdict['trace']} {outcome}. {verdict['reason']}", 1, "red" * (outcome == "differs"))


def _suggestion(suggestion: dict[str, Any]) -> None:
    say(suggestion["text"])
    for reason in suggestion["settles"]:
        say(reason, 2, "dim")
