"""freeze.json: what a graph was compiled from, and for which tools."""

import json
from pathlib import Path
from typing import Final, Literal, Self

from pydantic import BaseModel, Field, ValidationError

from freeze.errors import FreezeError
from freeze.tools import Grants, ToolSpec

FORMAT: Final = "freeze-graph"
VERSION: Final = 1
RESTORE = "Restore it, or compile again."
SECOND_OPINION = "second_opinion"  # a script among the modules, which nothing imports
_LITTER = frozenset(
    {"__pycache__", ".DS_Store", ".langgraph_api", ".mypy_cache", ".pytest_cache", ".ruff_cache"}
)


class GraphError(FreezeError):
    """A graph's folder cannot be loaded, or does not fit its task, its tools or a run."""


class UsedTrace(BaseModel):
    """A run that the graph reproduces, and what the explorer spent on its model."""

    id: str
    model_calls: int
    tokens: int = 0
    cost: float = 0.0


class LeftOut(BaseModel):
    """A run that the graph does not claim."""

    id: str
    reason: str


class Finding(BaseModel):
    """Something that a reviewer should know. `code` is stable; `node` is where it applies."""

    code: str
    reason: str
    hint: str
    node: str | None = None


class Manifest(BaseModel):
    """`task` is the template, and `task_reference` its home, as in "refunds:task".

    `tools` has those that the graph calls. `functions` maps each generated function, as in
    "nodes.refund", to a hash of its code. `decisions` says why each one stays with a model.
    `files` maps each generated file to a hash, and `parts` each statement of its code, by which
    `compile` knows what was edited. `pseudonyms` are those in the decisions' examples.

    `author` is "person" or "model" if the graph was made from a draft of theirs, and `held_back`
    has the runs that they were not shown. Otherwise `method` is "lift" or "induce".

    With `grants`, the graph is confined: its nodes run in the worker, and may use only these.
    """

    format: Literal["freeze-graph"] = FORMAT
    version: Literal[1] = VERSION
    task: str
    task_reference: str | None = None
    author: str | None = Field(default=None, exclude_if=lambda author: author is None)
    method: str | None = Field(default=None, exclude_if=lambda method: method is None)
    held_back: list[str] = Field(default=[], exclude_if=lambda runs: not runs)
    traces: list[UsedTrace] = []
    left_out: list[LeftOut] = []
    decisions: list[Finding] = []
    findings: list[Finding] = []
    sensitive: list[str] = []
    pseudonyms: list[str] = []
    functions: dict[str, str] = {}
    tools: list[ToolSpec]
    grants: Grants | None = None
    parts: dict[str, dict[str, str]] = {}
    files: dict[str, str] = {}

    def to_json(self) -> str:
        return json.dumps(self.model_dump(), indent=2) + "\n"

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / "freeze.json"
        if not path.is_file():
            cause = "has no freeze.json" if folder.is_dir() else "is not a folder"
            raise GraphError(f"{folder} {cause}. Name a folder that `freeze compile` wrote.")
        try:
            data = json.loads(path.read_bytes())
        except (OSError, ValueError) as error:
            raise GraphError(f"{path} cannot be read ({error}). {RESTORE}") from None
        if not isinstance(data, dict) or data.get("format") != FORMAT:
            raise GraphError(f"{path} does not describe a freeze graph. {RESTORE}")
        if isinstance(version := data.get("version"), int) and version > VERSION:
            raise GraphError(f"{path} has the newer format {version}. Upgrade freeze.")
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            fault = error.errors()[0]
            where = ".".join(map(str, fault["loc"]))
            raise GraphError(f"{path} is damaged ({where}: {fault['msg']}). {RESTORE}") from None


def code_files(folder: Path) -> list[Path]:
    """The files that a run can import. Raises GraphError if one that every graph has is missing."""
    files = {
        file.stem: file
        for file in sorted(folder.glob("*.py"))
        if file.stem.isidentifier() and not file.stem.startswith(("test_", "conftest"))
        if file.stem != SECOND_OPINION
    }
    for name in ("graph", "nodes", "state", "tools"):
        if name not in files:
            raise GraphError(f"{folder / name}.py is missing. {RESTORE}")
    return list(files.values())


def contents(folder: Path) -> list[str]:
    """The files of a folder at any depth, less what tools leave behind."""
    paths = (
        path.relative_to(folder)
        for path in folder.rglob("*")
        if path.is_symlink() or not path.is_dir()
    )
    return sorted(path.as_posix() for path in paths if _LITTER.isdisjoint(path.parts))
