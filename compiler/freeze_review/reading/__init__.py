"""Reads a graph's folder without running it, so that code from a pull request stays text.

Engineers edit generated code, so nothing here leans on what the compiler knew. Values are followed
through variables, helpers, branches, loops and the state, in `expressions`, `statements`, `routes`.
"""

import ast
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from freeze.runtime.folder.manifest import RESTORE, GraphError, Manifest, code_files
from freeze.runtime.folder.promotion import POLICY
from freeze_compiler.folder.edits.generated import text_of
from freeze_review.reading import rules, syntax
from freeze_review.reading.effects import Package
from freeze_review.reading.modules import Module, linked
from freeze_review.reading.originals import Originals
from freeze_review.reading.routes import Routes
from freeze_review.reading.wiring import read_wiring
from freeze_review.workflow import Tool, Workflow

__all__ = ["read_original", "read_workflow"]


def read_workflow(folder: str | os.PathLike[str]) -> Workflow:
    """Raises GraphError, which names the damaged file and the fix."""
    folder = Path(folder)
    manifest = Manifest.read(folder)
    found = [Module.read(file) for file in code_files(folder)]
    texts = {file.name: text_of(file) for file in sorted(folder.glob("*.py"))}
    kept = Originals.read(folder, manifest)
    written = rules.written(folder, manifest)
    policy = written.get(POLICY, {})
    return replace(
        _read(folder, manifest, found, texts),
        rewritten=dict(rules.rewritten(written, kept.rules if kept else {})),
        policy=tuple(policy.values()) if rules.is_given(policy) else (),
    )


def read_original(folder: Path, kept: Originals) -> Workflow:
    """The graph as it was generated."""
    running = (name for name in kept.code if name not in ("test_graph.py", "second_opinion.py"))
    found = [Module(folder / name, kept.code[name]) for name in running]
    return _read(folder, kept.manifest, found, kept.code)


def _read(folder: Path, manifest: Manifest, found: list[Module], texts: dict[str, str]) -> Workflow:
    modules = linked(folder, found, is_confined=manifest.grants is not None)
    _require_class(modules["state"], "Inputs")
    methods = {
        one.name: one
        for one in _require_class(modules["tools"], "Tools").body
        if isinstance(one, ast.FunctionDef)
    }
    tools = {name: _tool(method, manifest) for name, method in methods.items()}
    parameters = {
        name: [one.arg for one in (*takes.posonlyargs, *takes.args, *takes.kwonlyargs)][1:]
        for name, takes in ((name, method.args) for name, method in methods.items())
    }
    try:
        types = dict(_types(modules))
        folders = (*manifest.grants.read, *manifest.grants.write) if manifest.grants else ()
        package = Package(modules, tools, parameters, folders)
        routes = Routes(package, read_wiring(modules["graph"]), types)
        definitions = [
            d for m in modules.values() for d in (*m.definitions.values(), m.loose_code())
        ]
    except RecursionError:
        raise GraphError(
            f"The code in {folder} is nested too deeply to read. Flatten it."
        ) from None
    on_import = (m.head(one) for m in modules.values() if m.name != "graph" for one in m.loose)
    return Workflow(
        folder=folder,
        manifest=manifest,
        nodes=routes.nodes,
        edges=routes.edges,
        tools=tools,
        types=types,
        definitions={one.key: one for one in definitions if one.essence},
        outside=tuple(sorted({line for one in modules.values() for line in one.outside()})),
        unread=tuple(sorted({*routes.unread, *on_import})),
        texts=texts,
        rewritten={},
    )


def _require_class(module: Module, name: str) -> ast.ClassDef:
    if not isinstance(found := module.declared.get(name), ast.ClassDef):
        raise GraphError(f"{module.path} has no valid `{name}`. {RESTORE}")
    return found


def _tool(method: ast.FunctionDef, manifest: Manifest) -> Tool:
    spec = next((one for one in manifest.tools if one.name == method.name), None)
    takes = syntax.printed(method.args).partition(",")[2].strip()
    takes = re.sub(r"""("[^"]*"|'[^']*')|=""", lambda found: found[1] or " = ", takes)
    returns = f" -> {syntax.printed(method.returns)}" if method.returns else ""
    return Tool(
        name=method.name,
        effect=spec.effect if spec else "write",
        protections=tuple(spec.protections) if spec else (),
        signature=f"({takes}){returns}",
        description=syntax.docstring(method),
        approval=spec.approval if spec else None,
    )


def _types(modules: Mapping[str, Module]) -> Iterator[tuple[str, dict[str, str]]]:
    for module in (modules["state"], modules["tools"]):
        for name, declared in module.declared.items():
            if fields := syntax.fields(declared):
                yield name, {field: syntax.printed(kind) for field, kind in fields.items()}
