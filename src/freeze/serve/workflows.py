"""What a server offers, seen alike whether it is a frozen graph or a task that is learning."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import PydanticUserError, TypeAdapter, ValidationError

from freeze.errors import DefinitionError
from freeze.inputs import Expected
from freeze.journal.records import Run
from freeze.journal.store import Store
from freeze.runtime import Graph
from freeze.runtime.shapes import misfit
from freeze.tools import Task


@dataclass(frozen=True)
class Workflow:
    """`inputs` is a JSON Schema. `graphs` are the names that its runs have in the store."""

    name: str
    runner: Graph
    inputs: dict[str, Any]
    graphs: tuple[str, ...]
    folder: Path

    @property
    def task(self) -> Task:
        return self.runner._task

    @property
    def store(self) -> Store:
        return self.runner._store

    def start(self, inputs: Mapping[str, Any], key: str | int | None) -> Run:
        expected = self.runner._target.intake.expected
        typed = {name: _typed(it, expected.get(name, Expected())) for name, it in inputs.items()}
        return self.runner.start(typed, key)


def workflow_of(given: object) -> Workflow:
    if not isinstance(given, Graph):
        raise DefinitionError(
            f"Cannot serve a {type(given).__name__}. Give what freeze.load or freeze.learn returns."
        )
    if given._bindings.dry_run:
        raise DefinitionError("A dry run stores nothing, so it cannot be served.")
    folder = given._folder.path
    inputs = given.as_tool("graph").spec.parameters
    return Workflow(folder.name, given, inputs, (folder.name,), folder)


def _typed(value: Any, expected: Expected) -> Any:
    """JSON has no dates or exact amounts. What does not fit is left for `start` to refuse."""
    kind = expected.preferred or expected.annotation
    if misfit(value, kind, ""):
        with suppress(PydanticUserError, ValidationError):
            return _adapter(kind).validate_json(json.dumps(value), strict=True)
    return value


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
