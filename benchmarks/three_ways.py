"""The examples done by smolagents' CodeAgent, a hand-written LangGraph graph and the frozen graph.

The inputs are the explored ones, since only they have an agent's replies. Both graphs get the
decisions that the agent made. They must make the recorded writes and give the recorded answer; a
run in which CodeAgent does not is named. The model's latency is added, not waited for.
"""

import argparse
import dataclasses
import functools
import importlib
import inspect
import json
import sys
import time
import tomllib
from collections.abc import Callable, Iterable, Iterator
from numbers import Number
from pathlib import Path
from typing import Any

from peers import code_agent
from peers.checkpointed import Checkpointed
from support.costs import Cost, add_latency_option, show_means
from support.examples import EXAMPLES, GRAPHS, opened
from support.models import Metered
from support.ratios import Ratio, report

import freeze
from freeze.testing.recording import Recording
from freeze.tools import Tool
from freeze.tools.task import altered

NAMES = ("invoices", "refunds", "suppliers", "weather")
PEERS = Path(__file__).resolve().parent / "peers"
REVIEWED = ("state", "nodes", "graph", "tools", "decisions")

Solve = Callable[[dict[str, Any]], Any]


def agent(name: str, task: freeze.Task, model: Metered, store: Path) -> Solve:
    return lambda inputs: code_agent.solve(task, inputs, model)


def hand_written(name: str, task: freeze.Task, model: Metered, store: Path) -> Solve:
    tools = {tool.name: tool.function for tool in task.tools}
    peer = Checkpointed(importlib.import_module(f"peers.{name}").graph(tools, model), store)
    return lambda inputs: peer.run(inputs, str(inputs))


def frozen(name: str, task: freeze.Task, model: Metered, store: Path) -> Solve:
    graph = freeze.load(GRAPHS / name, task, model, store)

    def solve(inputs: dict[str, Any]) -> Any:
        run = graph.run(inputs)
        return (graph.approve(run) if run.status == "waiting" else run).output

    return solve


def costs(name: str, way: Callable[..., Solve]) -> Iterator[Cost]:
    """Of each recorded run, done again in this way."""
    with opened(name) as (example, folder):
        explored = tomllib.loads((folder / "replies/explore.toml").read_text("utf-8"))["runs"]
        writes: list[tuple[str, dict[str, Any]]] = []
        tools = {tool.name: watched(tool, writes) for tool in example.task.tools}
        task, model = altered(example.task, tools=tools.values()), Metered(freeze.ScriptedModel([]))
        solve = way(name, task, model, folder / "runs.db")
        for recording in map(Recording.read, sorted(GRAPHS.glob(f"{name}/recordings/*.json"))):
            replies = next(it["replies"] for it in explored if it["inputs"] == recording.inputs)
            answers = [json.dumps(each.answer) for each in recording.answers]
            model.model = freeze.ScriptedModel(replies if way is agent else answers)
            model.calls.clear()
            writes.clear()
            began = time.perf_counter()
            output = solve(recording.inputs)
            seconds = time.perf_counter() - began
            wanted = [
                (call.tool, tools[call.tool].validate(call.arguments))
                for call in recording.calls
                if tools[call.tool].effect == "write" and call.error is None
            ]
            if writes != wanted or not same(output, recording.output):
                print(f"\n{way.__name__} on {recording.inputs}: {output!r}, with writes {writes}")
                if way is not agent:
                    sys.exit("That is not what was recorded.")
            yield Cost.of_run(model, seconds)


def watched(tool: Tool, writes: list[tuple[str, dict[str, Any]]]) -> Tool:
    signature = inspect.signature(tool.function)

    @functools.wraps(tool.function)
    def function(*args: Any, **kwargs: Any) -> Any:
        result = tool.function(*args, **kwargs)
        arguments = signature.bind(*args, **kwargs).arguments
        arguments.pop("idempotency_key", None)
        writes.append((tool.name, arguments))
        return result

    return dataclasses.replace(tool, function=function) if tool.effect == "write" else tool


def same(answer: Any, recorded: Any) -> bool:
    """An agent may type a float where a graph computes a Decimal."""
    return answer == recorded or (isinstance(answer, Number) and float(answer) == float(recorded))


def lines(files: Iterable[Path]) -> int:
    """Those that are neither blank nor a comment."""
    stripped = (line.strip() for file in files for line in file.read_text("utf-8").splitlines())
    return sum(bool(line) and not line.startswith("#") for line in stripped)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_latency_option(parser)
    latency = parser.parse_args().latency
    ways = {"CodeAgent": agent, "hand-written": hand_written, "frozen": frozen}
    runs: dict[str, list[Cost]] = {label: [] for label in ways}
    prompts = []
    for way in ways.values():
        list(costs(NAMES[0], way))  # whatever loads on first use
    for name in NAMES:
        measured = {label: list(costs(name, way)) for label, way in ways.items()}
        totals = {label: sum(each, Cost()) for label, each in measured.items()}
        show_means(f"{name}, mean of {len(measured['frozen'])} runs", totals, latency)
        generated = (file for file in GRAPHS.glob(f"{name}/*.py") if file.stem in REVIEWED)
        print(
            f"  lines: {lines([EXAMPLES / name / f'{name}.py'])} of tools and task for each way, "
            f"{lines([PEERS / f'{name}.py'])} more by hand, or {lines(generated)} generated"
        )
        if totals["frozen"].calls:
            ours, theirs = (
                [run.tokens / run.calls for run in measured[label] if run.calls]
                for label in ("frozen", "hand-written")
            )
            what = f"tokens for a decision of {name}, frozen to hand-written"
            prompts.append(Ratio(what, ours, theirs, 3))
        for label, each in measured.items():
            runs[label] += each
    print()
    times = {label: [run.time(latency) for run in each] for label, each in runs.items()}
    seconds = [
        Ratio(f"seconds a run, frozen to {peer}", times["frozen"], times[peer])
        for peer in ("CodeAgent", "hand-written")
    ]
    return report([*seconds, *prompts])


if __name__ == "__main__":
    sys.exit(main())
