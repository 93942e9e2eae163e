import shutil

import pytest
from tests.learning.worlds import Meters

import freeze

QUICK = {"explore": 3, "agreements": 3}


@pytest.fixture(scope="session")
def trusted_once(tmp_path_factory):
    """A store in which version 1 has just been trusted, after six runs."""
    world = Meters(folder := tmp_path_factory.mktemp("trusted"))
    world.stream(freeze.learn(world.task, world, folder / "runs.db", **QUICK), range(1, 7))
    return folder


@pytest.fixture
def trusted(trusted_once, tmp_path):
    """Opens a copy of that store, without the folders beside it."""
    for file in trusted_once.glob("runs.db*"):
        if file.is_file():
            shutil.copy(file, tmp_path)

    def opened(world=None, **rules):
        world = world or Meters(tmp_path)
        return world, freeze.learn(world.task, world, tmp_path / "runs.db", **QUICK | rules)

    return opened
