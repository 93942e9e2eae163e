"""The hashes in freeze.json, which tell what was generated from what was edited since."""

import ast
import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from freeze.runtime.folder.manifest import code_files, contents
from freeze_compiler.folder.edits.parts import fingerprints, is_divisible, split

MANIFEST, DIAGRAM = "freeze.json", "graph.svg"


@dataclass(frozen=True)
class Generated:
    """The hashes of a folder's files and parts as they were generated, and of its files now."""

    folder: Path
    files: dict[str, str]
    parts: dict[str, dict[str, str]]
    now: dict[str, str]

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        """None if the folder holds no graph."""
        try:
            data = json.loads((folder / MANIFEST).read_bytes())
            files = dict(data.pop("files"))
            parts = {name: dict(own) for name, own in data.get("parts", {}).items()}
        except (AttributeError, KeyError, OSError, TypeError, ValueError):
            return None
        return cls(folder, files, parts, file_hashes(folder, data))

    def edited(self) -> list[str]:
        """The files that were changed or added."""
        return [name for name, now in self.now.items() if self.files.get(name) != now]


def text_of(file: Path) -> str:
    return file.read_text("utf-8-sig", "surrogateescape") if file.is_file() else ""


def file_hashes(folder: Path, described: dict[str, Any]) -> dict[str, str]:
    """The diagram has none, since its bytes depend on the version of Graphviz."""
    names = (name for name in contents(folder) if name not in (MANIFEST, DIAGRAM))
    hashes = {name: file_hash(folder / name) for name in names}
    return hashes | {MANIFEST: _hash(json.dumps(described, sort_keys=True).encode())}


def file_hash(file: Path) -> str:
    return _hash(file.read_bytes()) if file.is_file() else ""


def function_hashes(folder: Path) -> dict[str, str]:
    hashes = {}
    for file in code_files(folder):
        source = file.read_bytes()
        lines = source.splitlines(keepends=True)
        for one in ast.parse(source).body:
            if isinstance(one, ast.FunctionDef):
                code = b"".join(lines[one.lineno - 1 : one.end_lineno])
                hashes[f"{file.stem}.{one.name}"] = _hash(code)
    return hashes


def part_hashes(folder: Path) -> dict[str, dict[str, str]]:
    names = filter(is_divisible, contents(folder))
    return {name: fingerprints(split(name, text_of(folder / name))) for name in names}


def _hash(content: bytes) -> str:
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:12]
