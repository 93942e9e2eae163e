"""A task that is being learned, at the command line."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from freeze.agent import Agent
from freeze.agent.runs import SETUP
from freeze.agent.settings import options_from
from freeze.cli import console
from freeze.cli.options.replay import Replay, model_from
from freeze.cli.running.agents import setup_in
from freeze.cli.running.runs import Setup
from freeze.cli.showing.records import existing_store
from freeze.errors import FreezeError, InputError
from freeze.journal.records import AGENT, Run
from freeze.journal.runner import Runner
from freeze.journal.store import Store
from freeze.learning import Learner, Status, learn
from freeze.learning.memory import Memory, home_of
from freeze.learning.workforce import MARK
from freeze.model import Model, NoModel
from freeze.tools.lookup import find_task

_MOST_REMARKS = 10


@dataclass
class Learning(Setup):
    """`folder` names the task. `agent` and `rules` are arguments of `Agent` and of `learn`."""

    drafter: str | None = None
    agent: dict[str, Any] = field(default_factory=dict)
    rules: dict[str, Any] = field(default_factory=dict)
    usual_model: str | None = None
    _standings: dict[int, str] = field(default_factory=dict)

    @cached_property
    def graph(self) -> Learner:
        model = self.decider or self.usual_model or NoModel()
        drafter: str | Model | None = model_from(self.drafter, None)
        if isinstance(model, Replay) and not drafter:
            drafter = model.drafter() or NoModel()
        agent = Agent(model=model, **self.agent)
        learner = learn(
            str(self.folder), model, self.store, drafter=drafter, agent=agent, **self.rules
        )
        self._standings = {it.number: it.standing for it in learner._memory.state().versions}
        return learner

    def cue(self, run: Run) -> None:
        if isinstance(self.decider, Replay):
            entries = self.graph._store.calls.entries(run.id)
            given = sum(it.kind == "reply" and it.id.node == AGENT for it in entries)
            self.decider.cue(run.inputs, given)

    def _agent_runs(self, run: Run) -> Runner:
        return self.graph

    def _show(self, run: Run) -> None:
        super()._show(run)
        for version in self.graph._memory.known.versions:
            if self._standings.get(version.number) != version.standing:
                self._standings[version.number] = version.standing
                console.note(version.news, "cyan")


def taken_up(run: Run, setup: Setup, store: Store) -> Learning:
    """A learner runs code that is in the store, so a file on this machine must vouch for it."""
    learner = store.runs.terms(run.id).settings[MARK]
    if not store.versions or not ((home := home_of(str(learner), store.versions)) / SETUP).exists():
        raise FreezeError(
            f"Run {run.id} is of a task that is being learned elsewhere. Carry it on there, or "
            "first run the task once here."
        )
    if setup.decision_models or setup.hand_off is False or setup.hand_off_model:
        raise InputError("A task that is being learned has one model, and always hands off.")
    began = setup_in(home)
    if not (reference := setup.task or began.get("task")):
        raise FreezeError("This run began in Python. Say where its tools are, with --task FILE.")
    return Learning(
        *(Path(reference), setup.task, setup.model, setup.replay, setup.store),
        agent=options_from(began["settings"]),
        rules=began["rules"],
        usual_model=began.get("model"),
    )


def memory_of(task: str, store: str | None) -> Memory:
    found = find_task(task)
    memory = Memory(existing_store(store), found.task, found.name)
    if not memory.has_begun:
        start = console.command("run", task, "--inputs", "FILE", "--model", "MODEL")
        raise FreezeError(
            f"{memory.store.name} has learned nothing of {task}, with its text and its tools' "
            f"signatures as they now are. To begin: {start}"
        )
    return memory


def show(status: Status) -> None:
    console.say(f"Learning {status.name}", "bold")
    for name, fact in status.facts.items():
        console.say(f"  {name.capitalize() + ':':13}{fact}")
    if status.versions:
        console.say("\nVersions", "bold")
    for version in status.versions:
        console.say(f"  {version.number}  {version}")
        is_near = version.folder.is_relative_to(Path.cwd())
        console.say(
            f"     {version.folder.relative_to(Path.cwd()) if is_near else version.folder}", "dim"
        )
    if status.to_look_at:
        console.say("\nTo look at", "bold")
    for remark in status.to_look_at[:_MOST_REMARKS]:
        console.say(f"  {remark.run}  {remark.kind}. {remark.text}")
    if (more := len(status.to_look_at) - _MOST_REMARKS) > 0:
        console.say(f"  --json has {more} more.", "dim")
