"""Runs ruff over the generated code, under the folder's own settings and no others."""

import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import libcst as cst
from ruff import find_ruff_bin  # type: ignore[import-untyped]

from freeze.errors import CompileError
from freeze_compiler.backend.writing.module import LINE_LENGTH

SETTINGS = f"""\
# This folder is checked and formatted the same way in any project.
line-length = {LINE_LENGTH}
target-version = "py311"
"""
_MOST_ROUNDS = 4


def tidy(folder: Path, files: list[str], mark: Callable[[Path], None] = lambda _: None) -> None:
    """`mark` may add comments at the ends of lines. What style is left unmet gets a `noqa`."""
    _ruff(folder, "check", "--fix-only", files=files)
    _ruff(folder, "format", files=files)
    for file in (folder / name for name in files):
        if '"),\n' in (source := file.read_text(encoding="utf-8")):  # else it is not worth parsing
            source = cst.parse_module(source).visit(_BareStrings()).code
            file.write_text(source, encoding="utf-8", newline="\n")
    for _ in range(_MOST_ROUNDS):  # a comment can split its line, and then stands on the wrong part
        mark(folder)
        _ruff(folder, "check", "--add-noqa", "--ignore", "F821", files=files)
        marked = [(folder / name).read_bytes() for name in files]
        _ruff(folder, "format", files=files)
        if [(folder / name).read_bytes() for name in files] == marked:
            return


def sort_imports(folder: Path, files: list[str]) -> None:
    if files:
        _ruff(folder, "check", "--fix-only", "--select", "I001", files=files)


class _BareStrings(cst.CSTTransformer):
    """ruff joins a wrapped string that fits one line after all, but keeps its parentheses."""

    def on_leave(self, original_node: Any, updated_node: Any) -> Any:
        is_string = isinstance(updated_node, cst.SimpleString | cst.FormattedString)
        if is_string and updated_node.lpar and updated_node.lpar[0].whitespace_after.empty:
            return updated_node.with_changes(lpar=(), rpar=())
        return updated_node


def _ruff(folder: Path, *command: str, files: list[str]) -> None:
    options = ["--config", "ruff.toml", "--no-cache", "--quiet"]
    done = subprocess.run(
        [find_ruff_bin(), *command, *options, *files],
        cwd=folder,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    if done.returncode:
        raise CompileError(
            f"ruff could not format the generated code: {done.stderr.strip()}\n"
            "If ruff is missing, install freeze again; otherwise report this as a bug."
        )
