"""An agent's runs at the command line: who is asked, and how a stored one is taken up again."""

import json
import sys
from functools import partial
from pathlib import Path
from typing import Any

from freeze.agent import Agent, AgentRuns
from freeze.agent.runs import SETUP
from freeze.agent.settings import options_from
from freeze.agent.step import finished_steps
from freeze.cli import console
from freeze.cli.options.replay import Replay, model_from
from freeze.cli.showing.steps import Narrator
from freeze.errors import FreezeError
from freeze.journal.gate import Confirm
from freeze.journal.records import AGENT, Run
from freeze.journal.store import Store
from freeze.model import NoModel
from freeze.tools import Tool
from freeze.tools.lookup import find_task


def has_terminal() -> bool:
    return bool(sys.stdin and sys.stdin.isatty())


def confirming(consent: str) -> Confirm | None:
    """`consent` is "asked" for each write, "given" for all, or "awaited" where a rule wants it."""
    if consent == "given" or (consent == "asked" and has_terminal()):
        return partial(_confirm, yes=consent == "given")
    return None


def user_for(model: str | Replay, message: str) -> str | None:
    """A recorded reply, or else the terminal's. With neither, the run waits."""
    if isinstance(model, Replay) and (reply := model.user()) is not None:
        console.note(f"  asks: {message}\n  user: {reply}", "yellow")
        return reply
    return console.ask(message) if has_terminal() else None


def taken_up(
    run: Run, folder: Path, task: str | None, model: str | Replay | None, store: Store
) -> AgentRuns:
    """Without a `model` it gets the one that it began with, which needs a key only if asked."""
    setup = setup_in(folder)
    if not (reference := task or setup.get("task")):
        raise FreezeError("This run began in Python. Say where its tools are, with --task FILE.")
    if model is None and (replies := Path(setup.get("replay") or "")).is_file():
        model = model_from(None, replies)
    own = [entry for entry in store.calls.entries(run.id) if entry.id.node == AGENT]
    if isinstance(model, Replay):
        model.cue(run.inputs, sum(it.kind == "reply" for it in own))
    agent = Agent(
        model=model or setup.get("model") or NoModel(),
        confirm=confirming(setup.get("consent", "awaited")),
        on_step=Narrator(finished=finished_steps(own)),
        **options_from(setup["settings"]),
    )
    found, traces = find_task(reference), Path(setup["traces"])
    return AgentRuns(agent._settings, found.task, store, setup["name"], traces)


def setup_in(folder: Path) -> dict[str, Any]:
    """What an agent's run began with, from the folder of its version."""
    file = folder / SETUP
    try:
        setup: dict[str, Any] = json.loads(file.read_bytes())
        if setup["version"] == 1:
            return setup
    except (KeyError, TypeError, ValueError):
        pass
    raise FreezeError(f"{file} is damaged, or of a newer format. Restore it, or upgrade freeze.")


def _confirm(tool: Tool, arguments: dict[str, Any], *, yes: bool) -> bool:
    console.note(f"  {tool.effect}: {console.call(tool.name, arguments)}", "yellow")
    return yes or console.confirm("  Make this call?")
