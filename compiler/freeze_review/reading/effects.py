"""The calls, guards and decisions that the reader meets in one node."""

import ast
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from freeze_review.reading import syntax
from freeze_review.reading.modules import Module
from freeze_review.workflow import Act, Definition, Line, Origin, Tool


@dataclass(frozen=True)
class Package:
    """`parameters` names those of each tool, in order. `folders` are the granted ones."""

    modules: Mapping[str, Module]
    tools: Mapping[str, Tool]
    parameters: Mapping[str, list[str]]
    folders: tuple[str, ...]


@dataclass
class Effects:
    """Each is kept under the calls that led to it, so a loop that is read twice counts once."""

    met: dict[tuple[ast.AST, ...], Act] = field(default_factory=dict)
    code: dict[str, Definition] = field(default_factory=dict)
    unread: list[Line] = field(default_factory=list)
    entered: Counter[ast.AST] = field(default_factory=Counter)
    results: dict[ast.AST, Origin] = field(default_factory=dict)  # the last of each function
    queries: dict[Line, Origin] = field(default_factory=dict)

    def uses(self, module: Module, name: str) -> None:
        definition = module.definitions[name]
        self.code.setdefault(definition.key, definition)


def examples(module: Module, given: ast.expr | None) -> Iterator[str]:
    if isinstance(given, ast.Name):
        given = getattr(module.declared.get(given.id), "value", given)
    if given:
        listed = given.elts if isinstance(given, ast.List | ast.Tuple) else [given]
        yield from map(syntax.printed, listed)
