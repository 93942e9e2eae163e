"""Binds a graph's folder to tools, a model and a store, unless it has gone stale."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from freeze.journal.gate import Gate
from freeze.journal.store import DEFAULT_PATH, Store
from freeze.model import Model, resolve_model
from freeze.runtime.folder import Folder
from freeze.runtime.graph import Graph
from freeze.runtime.manifest import GraphError
from freeze.tools import Task, Tool, ToolSpec, by_name
from freeze.tools.lookup import find_task


def load(
    folder: str | os.PathLike[str],
    tools: Task | Iterable[Callable[..., Any]] | None = None,
    model: str | Model | None = None,
    store: str | os.PathLike[str] | None = None,
) -> Graph:
    """The graph in this folder, ready to run. Loading a folder runs its code.

    `tools` is a list or a Task; left out, it is the task that freeze.json names. Without a `model`,
    a run stops at its first decision. `store` is a SQLite file, by default .freeze/runs.db.
    """
    compiled = Folder.read(Path(folder))
    if tools is None and compiled.manifest.task_reference:
        tools = find_task(compiled.manifest.task_reference).task
    elif tools is None and compiled.methods:
        raise GraphError(f"{folder} names no task to take its tools from. Pass tools= or --task.")
    task = tools if isinstance(tools, Task) else Task(compiled.manifest.task, tools or ())
    if task.template != compiled.manifest.task:
        raise _stale(compiled, f"the task was {compiled.manifest.task!r} and is {task.template!r}")
    allowed = _allowed_tools(compiled, by_name(task.tools))
    decider = None if model is None else resolve_model(model)
    return Graph(
        compiled,
        Store(store or DEFAULT_PATH),
        lambda visit: Gate(allowed, secrets=task.secrets, journal=visit),
        decider,
        task.secrets,
    )


def _allowed_tools(folder: Folder, given: dict[str, Tool]) -> list[Tool]:
    if missing := [name for name in folder.methods if name not in given]:
        raise GraphError(
            f"{folder.path} needs the tool {', '.join(missing)}, but was given "
            f"{', '.join(given) or 'none'}. Add what is missing, or explore and compile again."
        )
    called = [spec for spec in folder.manifest.tools if spec.name in folder.methods]
    if changes := [change for old in called for change in _changes(old, given[old.name].spec)]:
        raise _stale(folder, "; ".join(changes))
    return [given[name] for name in folder.methods]


def _stale(folder: Folder, how: str) -> GraphError:
    return GraphError(f"{folder.path} is stale: {how}. Undo that, or explore and compile again.")


def _changes(old: ToolSpec, new: ToolSpec) -> Iterator[str]:
    if old.effect != new.effect:
        yield f"{old.name} was a {old.effect} and is a {new.effect}"
    before, after = _bare(old.parameters), _bare(new.parameters)
    was, now = before.get("properties", {}), after.get("properties", {})
    if list(was) != list(now):
        yield f"{old.name} took ({', '.join(was)}) and takes ({', '.join(now)})"
    elif before != after:
        names = ", ".join(name for name in was if was[name] != now[name]) or "a parameter"
        yield f"{old.name} has another type or default for {names}"
    if _bare(old.returns) != _bare(new.returns):
        yield f"{old.name} has another return type"


def _bare(schema: Any, *, of_names: bool = False) -> Any:
    """A JSON Schema without its prose: a better docstring makes no graph stale."""
    if isinstance(schema, list):
        return [_bare(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        key: _bare(each, of_names=not of_names and key in ("properties", "$defs", "default"))
        for key, each in schema.items()
        if of_names or key not in ("description", "title", "examples")
    }
