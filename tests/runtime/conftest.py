import json
import runpy
import shutil
from pathlib import Path

import pytest

import freeze

HERE = Path(__file__).parent
WAREHOUSE = runpy.run_path(str(HERE / "warehouse.py"))


class Judge:
    """A model that gives these replies in order, and keeps what it was asked."""

    def __init__(self, *replies, ask_twice=False):
        self.ask_twice = ask_twice
        self.replies = [each if isinstance(each, str) else json.dumps(each) for each in replies]
        self.asked = []

    def complete(self, messages, *, schema=None):
        if not self.replies:
            raise freeze.ModelUnavailable("No reply is left.")
        self.asked.append((messages, schema))
        return freeze.Reply(self.replies.pop(0))


@pytest.fixture
def judge():
    return Judge


@pytest.fixture
def shelver():
    """Makes a model with the two answers that delivery D-101 needs."""
    return lambda: Judge({"shelf": "chilled"}, {"shelf": "dry"})


@pytest.fixture
def world(tmp_path):
    return WAREHOUSE["Warehouse"](tmp_path / "calls.log")


@pytest.fixture
def folder(tmp_path):
    litter = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(HERE / "receive_delivery", tmp_path / "graph", ignore=litter)


@pytest.fixture
def edit(folder):
    def edit(name, old, new):
        text = (folder / name).read_text()
        assert old in text
        (folder / name).write_text(text.replace(old, new))

    return edit


@pytest.fixture
def load(folder, world, store, tmp_path):
    def load(model=None, *, tools=None, approve=False, **settings):
        tools = world.tools(approve) if tools is None else tools
        settings = {"traces": tmp_path / "traces"} | settings
        return freeze.load(folder, tools, model, store, **settings)

    return load


@pytest.fixture
def shelving(world):
    """Makes the warehouse's task, with another way to shelve, or other rules."""

    def shelving(shelve=world.shelve_parcel, *, policy=None, budget=None, **safeguards):
        tools = [*world.tools()[:3], freeze.tool(shelve, **safeguards)]
        return freeze.Task(WAREHOUSE["TEMPLATE"], tools, policy=policy, budget=budget)

    return shelving
