"""Binds a graph's folder to tools, models and a store, unless it has gone stale."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from freeze.errors import DefinitionError
from freeze.journal.store import IN_MEMORY, Store
from freeze.model import DEADLINE, Model, resolve_model
from freeze.runtime.bindings import Bindings
from freeze.runtime.folder import Folder
from freeze.runtime.folder.manifest import GraphError
from freeze.runtime.folder.promotion import Promotion
from freeze.runtime.graph import Graph
from freeze.tools import Task, by_name
from freeze.tools.lookup import find_task
from freeze.tools.signatures import differences

if TYPE_CHECKING:
    from freeze.agent import Agent
    from freeze.executor import Backend


def load(
    folder: str | os.PathLike[str],
    tools: Task | Iterable[Callable[..., Any]] | None = None,
    model: str | Model | None = None,
    store: str | os.PathLike[str] | None = None,
    *,
    models: Mapping[str, str | Model] | None = None,
    model_timeout: float = DEADLINE,
    hand_off: "bool | Agent | None" = None,
    traces: str | os.PathLike[str] | None = None,
    undo_on_failure: bool | None = None,
    dry_run: bool = False,
    promoted: bool = False,
    executor: "Backend | None" = None,
) -> Graph:
    """The graph in this folder, ready to run. Loading a folder runs its code.

    `tools` is a list or a Task; left out, it is the task that freeze.json names. `store` is a
    SQLite file or a PostgreSQL URL, by default $FREEZE_STORE or else .freeze/runs.db.

    `model` answers decisions, each within `model_timeout` seconds; `models` gives some of them
    another, by their function's name. Without any, a run stops at its first decision.

    A run that meets something new goes to an agent with that `model`, which leaves its trace in
    `traces`. `hand_off` may be another Agent, or False. With `undo_on_failure`, a run that fails
    takes back its writes. A run keeps these two as it began, unless they are given again.

    A `dry_run` makes the reads, only lists the writes, and stores nothing.

    With `promoted`, a folder is refused unless it is just what `freeze promote` passed, and each
    write of an agent that takes over needs approval.

    A confined graph's nodes run where `executor` says, as an agent's code does. Their libraries
    and folders are those in freeze.json, whatever `executor` grants.
    """
    promotion = Promotion.verified(Path(folder)) if promoted else None
    compiled = Folder.read(Path(folder))
    if not (type(model_timeout) in (int, float) and model_timeout > 0):
        raise DefinitionError(f"model_timeout is {model_timeout!r}. Give seconds, above 0.")
    bindings = Bindings(
        task=_task(compiled, tools),
        model=None if model is None else resolve_model(model),
        models=_by_answer(compiled, models or {}),
        model_timeout=model_timeout,
        hand_off=None if hand_off is None else bool(hand_off),
        agent=_agent(hand_off),
        traces=Path(traces) if traces else None,
        undo_on_failure=undo_on_failure,
        dry_run=dry_run,
        promoted=bool(promoted) or None,
        real_data=True,
        executor=_executor(executor),
    )
    if promotion:
        promotion.require(compiled.version, bindings.task)
    return Graph(compiled, Store(IN_MEMORY if dry_run else store), bindings)


def _task(folder: Folder, tools: Task | Iterable[Callable[..., Any]] | None) -> Task:
    manifest = folder.manifest
    if tools is None and manifest.task_reference:
        tools = find_task(manifest.task_reference).task
    elif tools is None and folder.methods:
        raise GraphError(
            f"{folder.path} names no task to take its tools from. Pass tools= or --task."
        )
    task = tools if isinstance(tools, Task) else Task(manifest.task, tools or ())
    if folder.path.name == folder.version:  # a store's copy, which each run checks for itself
        return task
    if task.template != manifest.task:
        raise _stale(folder, f"the task was {manifest.task!r} and is {task.template!r}")
    given = by_name(task.tools)
    if missing := [name for name in folder.methods if name not in given]:
        raise GraphError(
            f"{folder.path} needs the tool {', '.join(missing)}, but was given "
            f"{', '.join(given) or 'none'}. Add what is missing, or explore and compile again."
        )
    called = [spec for spec in manifest.tools if spec.name in folder.methods]
    if changes := "; ".join(differences(called, given)):
        raise _stale(folder, changes)
    return task


def _stale(folder: Folder, how: str) -> GraphError:
    return GraphError(f"{folder.path} is stale: {how}. Undo that, or explore and compile again.")


def _by_answer(folder: Folder, models: Mapping[str, str | Model]) -> dict[str, Model]:
    folder.require_decisions(models)
    return {folder.decisions[name]: resolve_model(model) for name, model in models.items()}


def _executor(executor: object) -> "Backend | None":
    if executor is None:
        return None
    from freeze.executor.choice import checked

    return checked(executor)


def _agent(hand_off: object) -> "Agent | None":
    if isinstance(hand_off, bool | None):
        return None
    from freeze.agent import Agent

    if not isinstance(hand_off, Agent):
        raise DefinitionError("hand_off= takes True, False or an agent: freeze.Agent(model=...).")
    return hand_off
