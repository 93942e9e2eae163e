import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import freeze
from freeze.runtime import GraphError

D101 = {"delivery_id": "D-101"}


def test_folders_of_one_name_and_new_versions_stay_apart(load, folder, edit, world, shelver):
    twin = shutil.copytree(folder, folder.parent / "twin" / "graph")
    before = load(shelver())
    edit("nodes.py", "len(state.shelves)", "len('same length')")
    other = freeze.load(twin, tools=world.tools(), model=shelver(), store=twin.parent / "runs.db")
    assert [graph.run(D101).output for graph in (before, load(shelver()), other)] == [2, 11, 2]
    assert not list(folder.rglob("__pycache__"))


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("freeze.json", '"version": 1', '"version": 2', "newer format 2"),
        ("freeze.json", '"traces": [', '"traces": [[', "freeze.json cannot be read"),
        ("freeze.json", '"effect": "read"', '"effect": "peek"', "damaged .tools.0.effect"),
        ("freeze.json", "freeze-graph", "other", "does not describe a freeze graph"),
        ("nodes.py", "def read_delivery(", "def read_delivery((", "nodes.py:10 .SyntaxError"),
        ("nodes.py", "def read_delivery(", "def read(", "graph.py:.*read_delivery"),
        ("graph.py", '"shelve_parcels", END', '"shelve", END', "unknown node 'shelve'"),
        ("tools.py", "class Tools", "class Other", "tools.py has no valid `Tools`"),
    ],
)
def test_a_damaged_folder_is_named(load, edit, name, old, new, message):
    edit(name, old, new)
    with pytest.raises(GraphError, match=message):
        load()


@pytest.mark.parametrize("name", ["freeze.json", "state.py", "decisions.py"])
def test_a_missing_file_is_named(load, folder, name):
    (folder / name).unlink()
    with pytest.raises(GraphError, match=Path(name).stem):
        load()


def test_a_missing_tool_is_named(load, world):
    with pytest.raises(GraphError, match="needs the tool shelve_parcel"):
        load(tools=world.tools()[:3])


def renamed(parcel: str, shelf: str, weight: float) -> str: ...
def retyped(parcel_id: str, shelf: str, weight: int) -> str: ...
def returning(parcel_id: str, shelf: str, weight: float) -> bool: ...
def same(parcel_id: str, shelf: str, weight: float) -> str:
    """Other words."""


renamed.__name__ = retyped.__name__ = returning.__name__ = same.__name__ = "shelve_parcel"


@pytest.mark.parametrize(
    ("tool", "message"),
    [
        (renamed, r"took \(parcel_id, .* takes \(parcel, "),
        (retyped, "another type or default for weight"),
        (returning, "another return type"),
        (freeze.tool(same, effect="read"), "was a write and is a read"),
    ],
)
def test_a_changed_tool_makes_the_graph_stale(load, world, tool, message):
    load(tools=[*world.tools()[:3], same])
    with pytest.raises(GraphError, match=f"stale.*{message}"):
        load(tools=[*world.tools()[:3], tool])


def test_a_changed_task_makes_the_graph_stale(load, world):
    with pytest.raises(GraphError, match="stale: the task was"):
        load(tools=freeze.Task("Refuse delivery {delivery_id}.", world.tools()))


def test_the_named_task_gives_the_tools_and_no_heavy_package_loads(folder, edit, tmp_path):
    with pytest.raises(GraphError, match="names no task"):
        freeze.load(folder, store=tmp_path / "unused.db")
    edit("freeze.json", '"task_reference": null', '"task_reference": "depot:task"')
    world = (Path(__file__).parent / "warehouse.py").read_text()
    task = "task = freeze.Task(TEMPLATE, Warehouse('calls.log').tools())"
    (tmp_path / "depot.py").write_text(f"{world}\n{task}")
    script = """
import sys, freeze.journal.gate
print(sorted({"pydantic", "asyncio", "langgraph"} & sys.modules.keys()))
print(freeze.load("graph").run({"delivery_id": "D-101"}).status)
print(sorted({"litellm", "libcst", "networkx"} & sys.modules.keys()))
"""
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert printed.split() == ["[]", "needs_model", "[]"]
    assert (tmp_path / ".freeze" / "runs.db").exists()


def test_the_folders_tests_pass_under_plain_pytest_whatever_its_name(folder):
    moved = folder.rename(folder.with_name("my graph-2"))
    command = [sys.executable, "-m", "pytest", "-q", moved.name]
    done = subprocess.run(command, cwd=moved.parent, capture_output=True, text=True)
    assert "9 passed" in done.stdout
