"""freeze.json: what the graph was compiled from, and a hash of all that was generated."""

import ast
import hashlib
import json
from pathlib import Path
from typing import Any

from freeze.runtime import manifest
from freeze_compiler.emit.blueprint import Blueprint
from freeze_compiler.findings import Finding
from freeze_compiler.ir import statements as s
from freeze_compiler.report import Report

MANIFEST, DIAGRAM = "freeze.json", "graph.svg"
_LITTER = frozenset({"__pycache__", ".DS_Store", ".mypy_cache", ".pytest_cache", ".ruff_cache"})


def manifest_source(plan: Blueprint, report: Report, task: str | None, folder: Path) -> str:
    """`folder` holds every other file, as formatted."""
    evidence, names = plan.schedule.evidence, plan.names
    runs = (recording.run for recording in plan.schedule.recordings)
    described = manifest.Manifest(
        task=evidence.task,
        task_reference=task,
        traces=[manifest.UsedTrace(id=run.name, model_calls=run.trace.model_calls) for run in runs],
        left_out=[manifest.LeftOut(id=name, reason=why) for name, why in report.left_out.items()],
        decisions=[
            _finding(report.decisions[names.decisions[one]], names.steps[step])
            for step in plan.graph.steps
            for one in s.walk(step.body)
            if isinstance(one, s.Decide)
        ],
        findings=[_finding(one, None) for one in report.findings],
        functions=_function_hashes(folder),
        tools=[evidence.tools[name] for name in plan.types.results],
    )
    described.files = _file_hashes(folder, described.model_dump(exclude={"files"}))
    return described.to_json()


def changed_files(folder: Path) -> list[str] | None:
    """The files edited or added since a graph was generated; None if the folder holds no graph."""
    try:
        data = json.loads((folder / MANIFEST).read_bytes())
        generated = dict(data.pop("files"))
    except (AttributeError, KeyError, OSError, TypeError, ValueError):
        return None
    return [name for name, now in _file_hashes(folder, data).items() if generated.get(name) != now]


def contents(folder: Path) -> list[str]:
    """The files of a folder at any depth, less what tools leave behind."""
    paths = (
        path.relative_to(folder)
        for path in folder.rglob("*")
        if path.is_symlink() or not path.is_dir()
    )
    return sorted(path.as_posix() for path in paths if _LITTER.isdisjoint(path.parts))


def _file_hashes(folder: Path, described: dict[str, Any]) -> dict[str, str]:
    """The diagram has none, since its bytes depend on the version of Graphviz."""
    names = (name for name in contents(folder) if name not in (MANIFEST, DIAGRAM))
    hashes = {
        name: _hash((folder / name).read_bytes()) if (folder / name).is_file() else ""
        for name in names
    }
    return hashes | {MANIFEST: _hash(json.dumps(described, sort_keys=True).encode())}


def _function_hashes(folder: Path) -> dict[str, str]:
    hashes = {}
    for file in (folder / f"{name}.py" for name in ("decisions", "graph", "nodes")):
        source = file.read_bytes() if file.exists() else b""
        lines = source.splitlines(keepends=True)
        for one in ast.parse(source).body:
            if isinstance(one, ast.FunctionDef):
                code = b"".join(lines[one.lineno - 1 : one.end_lineno])
                hashes[f"{file.stem}.{one.name}"] = _hash(code)
    return hashes


def _hash(content: bytes) -> str:
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:12]


def _finding(finding: Finding, node: str | None) -> manifest.Finding:
    return manifest.Finding(code=finding.code, reason=finding.reason, hint=finding.hint, node=node)
