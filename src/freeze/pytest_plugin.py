"""Lets pytest collect a graph's tests whatever the folder's name. pytest loads it by itself.

Left alone, pytest imports a folder under its own name. A second graph of that name then gets the
first one's tests, and graphs/refunds hides the task's refunds.py.
"""

import sys
from collections.abc import Iterable
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path

import pytest

from freeze.values import digest


def pytest_collect_directory(path: Path, parent: pytest.Collector) -> pytest.Dir | None:
    return pytest.Dir.from_parent(parent, path=path) if _is_graph(path) else None


def pytest_pycollect_makemodule(
    module_path: Path, parent: pytest.Collector
) -> pytest.Module | None:
    if not _is_graph(module_path.parent):
        return None
    return GraphTests.from_parent(parent, path=module_path)


class GraphTests(pytest.Module):
    """A file of tests, imported into a package that is named after its folder's whole path."""

    def collect(self) -> Iterable[pytest.Item | pytest.Collector]:
        folder = str(self.path.parent)
        package = ModuleSpec(f"freeze_tests_{digest(folder)[:16]}", None)
        package.submodule_search_locations = [folder]
        sys.modules.setdefault(package.name, module_from_spec(package))
        with pytest.MonkeyPatch.context() as patch:
            # The folder stays clean, and an edit is never hidden by bytecode of the same second.
            patch.setattr(sys, "dont_write_bytecode", True)
            self.obj = import_module(f"{package.name}.{self.path.stem}")
        return super().collect()


def _is_graph(folder: Path) -> bool:
    return (folder / "freeze.json").is_file() and (folder / "test_graph.py").is_file()
