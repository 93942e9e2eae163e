"""Finds the task that a graph names."""

import sys
from importlib import import_module
from pathlib import Path

from freeze.runtime.manifest import GraphError
from freeze.tools import Task


def import_task(reference: str) -> Task:
    """The task at "module:name", looked for in the working folder and then on Python's path."""
    module, _, name = reference.partition(":")
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.insert(0, here)
    fix = "Run from the folder where it was compiled, or pass tools= or --task."
    try:
        task = getattr(import_module(module), name or "task")
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise GraphError(f"Cannot import the task {reference} ({cause}). {fix}") from error
    if not isinstance(task, Task):
        raise GraphError(f"{reference} is not a freeze.Task. {fix}")
    return task
