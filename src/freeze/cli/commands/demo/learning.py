"""The first part of `freeze demo`: a stream of inputs, a graph that takes over, and a surprise."""

import importlib
from typing import Any

from freeze.agent import Agent
from freeze.cli import console
from freeze.cli.running.learning import show
from freeze.executor import Backend
from freeze.journal.databases.location import DEFAULT_PATH
from freeze.journal.records import Run
from freeze.learning import learn
from freeze.text.wording import counted
from freeze.tools.lookup import find_task

_TASK, _RUNS, _AGREEMENTS = "kegs.py", 80, 10


def perform(executor: Backend) -> dict[str, Any]:
    """In the example's folder."""
    console.say("A brewery pays back the deposits on returned kegs. Its returns come one by one.")
    console.say(f'>>> learner = freeze.learn("{_TASK}", model, agreements={_AGREEMENTS})', "dim")
    console.say('>>> learner.run({"number": number})', "dim")
    console.say(
        "A script stands in for the model. Each mark is a run: A took the agent, . did not."
    )
    find_task(_TASK)  # which lets its neighbours be imported
    clerk, kegs = importlib.import_module("stand_in").Clerk(), importlib.import_module("kegs")
    agent = Agent(model=clerk, executor=executor)
    learner = learn(_TASK, store=DEFAULT_PATH, agent=agent, agreements=_AGREEMENTS)
    runs: list[Run] = []
    told, standings = 0, dict[int, str]()
    for number in range(1, _RUNS + 1):
        runs.append(run := learner.run({"number": number}, key=number))
        versions = learner._memory.known.versions
        news = [it.news for it in versions if standings.get(it.number) != it.standing]
        standings = {it.number: it.standing for it in versions}
        if run.surprise and not any(it.surprise for it in runs[:-1]):
            news.append(f"A surprise, which goes to the agent: {run.surprise}")
        if news or number == _RUNS:
            marks = "".join("A" if it.is_an_agents or it.surprise else "." for it in runs[told:])
            calls = counted(sum(it.model_calls for it in runs[told:]), "model call")
            console.say(f"\n  Runs {told + 1} to {number}: {marks}  ({calls})")
            told = number
        for line in news:
            console.say(f"  {line}", "cyan")
    status = learner.status()
    console.say(f"\n$ {console.command('status', _TASK)}", "dim")
    show(status)
    is_right = [kegs.expected(number) for number in range(1, _RUNS + 1)] == kegs.BOOKS
    console.say(f"\nThe books {'have' if is_right else 'do not have'} each return once, and right.")
    return status.as_data() | {"ok": is_right and status.stage == "trusted"}
