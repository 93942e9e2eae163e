"""Keeps the code that a run began on, so that it can finish on it. No code is in the database."""

import platform
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from importlib import metadata
from pathlib import Path

from freeze.classifier.stored import FOLDER
from freeze.journal.records import Run, Terms
from freeze.journal.runner import changed_tools
from freeze.journal.store import Store
from freeze.runtime.bindings import Bindings
from freeze.runtime.folder import Folder
from freeze.runtime.folder.manifest import GraphError
from freeze.system.private_files import write_folder
from freeze.tools import Task

_LIBRARIES = ("freeze-agents", "langgraph", "langgraph-checkpoint", "pydantic")


def keep(folder: Folder, store: Store) -> None:
    """Copy the folder's code to the store's versions, whole or not at all."""
    if store.versions is None or (home := store.versions / folder.version).exists():
        return
    files = {f"{name}.py": source for name, source in folder.sources.items()}
    files["freeze.json"] = folder.manifest.to_json().encode()
    files |= {f"{FOLDER}/{name}.json": it.to_json() for name, it in folder.classifiers.items()}
    try:
        recordings = folder.path.glob("recordings/*.json")
        files |= {f"recordings/{path.name}": path.read_bytes() for path in recordings}
        write_folder(home, files)
    except OSError as error:
        raise GraphError(
            f"Cannot keep a copy of the graph in {store.versions}: {error.strerror}."
        ) from None


def home_of(run: Run, store: Store) -> Path:
    """The folder with the code that this run began on: the store's copy, or else the project's."""
    if store.versions and run.version.isalnum() and (store.versions / run.version).is_dir():
        return store.versions / run.version
    with suppress(GraphError, ValueError):  # the run may have begun on another machine
        return Folder.read(Path("graphs", Path(run.graph).name), expected=run.version).path
    raise GraphError(
        f"Run {run.id} began on version {run.version} of {run.graph}, whose copy is not in "
        f"{store.versions}. Restore that folder, or load the graph as it then was."
    )


def terms_for(folder: Folder, bindings: Bindings) -> Terms:
    tools = [asdict(tool.spec) for tool in bindings.task.tools if tool.name in folder.methods]
    return Terms(bindings.switches, tools, _libraries(), list(bindings.task.secrets))


def check_tools(run: Run, terms: Terms, task: Task) -> None:
    """Raise GraphError if a tool is no longer what the run began with."""
    if changes := changed_tools(terms, task.tools):
        raise GraphError(
            f"Run {run.id} cannot go on, since its tools have changed: {'; '.join(changes)}. "
            "Put them back to finish it, or cancel it."
        )


@cache
def _libraries() -> dict[str, str]:
    found = {name: it.version for name in _LIBRARIES for it in metadata.distributions(name=name)}
    return {"python": platform.python_version(), **found}
