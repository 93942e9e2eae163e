"""What a server offers, seen alike whether it is a frozen graph or a task that is learning."""

import inspect
import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from pydantic import PydanticUserError, TypeAdapter, ValidationError

from freeze.errors import DefinitionError
from freeze.inputs import Expected
from freeze.journal.records import Run
from freeze.learning import Learner
from freeze.runtime import Graph
from freeze.runtime.declarations.shapes import misfit
from freeze.tools import Task
from freeze.tools.schemas.annotations import parameters_schema
from freeze.tools.schemas.typed_dicts import backported


@dataclass(frozen=True)
class Workflow:
    runner: Graph | Learner

    @cached_property
    def name(self) -> str:
        runner = self.runner
        return runner.name if isinstance(runner, Learner) else runner._folder.path.name

    @property
    def task(self) -> Task:
        return self.runner._task

    @property
    def learner(self) -> Learner | None:
        return self.runner if isinstance(self.runner, Learner) else None

    @property
    def folder(self) -> Path:
        """A learning task's is its trusted or newest version's. Raises if it has none yet."""
        runner = self.runner
        return runner.folder() if isinstance(runner, Learner) else runner._folder.path

    @property
    def graphs(self) -> tuple[str, ...]:
        """The names that its runs have in the store. A learning task gains one a version."""
        return self.learner.graphs if self.learner else (self.name,)

    @cached_property
    def inputs(self) -> dict[str, Any]:
        """A JSON Schema."""
        intake, by_name = self.runner._target.intake, inspect.Parameter.KEYWORD_ONLY
        parameters = {
            name: inspect.Parameter("input", by_name, annotation=it.preferred or it.annotation)
            for name, it in intake.expected.items()
        }
        required = [name for name in parameters if name not in intake.optional]
        return parameters_schema(self.name, parameters) | {"required": required}

    def start(self, inputs: Mapping[str, Any], key: str | int | None) -> Run:
        expected = self.runner._target.intake.expected
        typed = {name: _typed(it, expected.get(name, Expected())) for name, it in inputs.items()}
        return self.runner.start(typed, key)


class Workflows(dict[str, Workflow]):
    """By name. They share one `store`."""

    def __init__(self, runners: Iterable[object]) -> None:
        for workflow in map(_workflow_of, runners):
            if {*workflow.name} & {*"{}"}:  # as a route, it would match other names too
                raise DefinitionError(f"An address cannot have braces. Rename {workflow.name}.")
            if self.setdefault(workflow.name, workflow) is not workflow:
                raise DefinitionError(f"Two of these are named {workflow.name}. Rename one.")
        if not self:
            raise DefinitionError("Give at least one graph or learning task to serve.")
        self.store, *others = (it.runner._store for it in self.values())
        if any(it.name != self.store.name for it in others):
            raise DefinitionError("A server has one store. Load each graph with the same store=.")
        self._by_graph: dict[str, Workflow] = {}

    def graphs(self) -> list[str]:
        """The names that their runs have in the store."""
        self._by_graph = {name: it for it in self.values() for name in it.graphs}
        return list(self._by_graph)

    def of(self, run: Run) -> Workflow | None:
        """The store may hold other graphs' runs too, which are not this server's."""
        if run.graph not in self._by_graph:
            self.graphs()
        return self._by_graph.get(run.graph)


def _workflow_of(given: object) -> Workflow:
    if not isinstance(given, Graph | Learner):
        raise DefinitionError(
            f"Cannot serve a {type(given).__name__}. Give what freeze.load or freeze.learn returns."
        )
    if isinstance(given, Learner):
        given._background = True  # no caller is to wait for a compile
    elif given._bindings.dry_run:
        raise DefinitionError("A dry run stores nothing, so it cannot be served.")
    return Workflow(given)


def _typed(value: Any, expected: Expected) -> Any:
    """JSON has no dates or exact amounts. What does not fit is left for `start` to refuse."""
    kind = expected.preferred or expected.annotation
    if kind is float and type(value) is Decimal:
        return float(value)
    if misfit(value, kind, ""):
        # With a long number, it is no JSON that pydantic would read exactly.
        with suppress(PydanticUserError, TypeError, ValidationError):
            return _adapter(kind).validate_json(json.dumps(value), strict=True)
    return value


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(backported(kind))
