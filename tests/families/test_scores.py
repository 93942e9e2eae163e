"""No family is ever wrong, and none falls below its floor in floors.toml."""

import os
import tomllib

import pytest
from tests.families.family import HERE, load, paths
from tests.families.score import score

FLOORS = tomllib.loads((HERE / "floors.toml").read_text())
# All of them take minutes, so they are for `.ci/run --all`. The sample has some of each suite.
NAMES = list(paths()) if os.environ.get("SWEEP") else list(paths())[8::9]


@pytest.mark.parametrize("name", NAMES)
def test_a_family_is_never_wrong_and_holds_its_floor(name, tmp_path):
    tally = score(load(name), tmp_path, verbose=True)
    assert (tally["wrong"], tally["crashed"]) == (0, 0)
    measured = f'"{name}" = {{ right = {tally["right"]}, model_calls = {tally["model"]} }}'
    assert name in FLOORS, f"Add to floors.toml: {measured}"
    assert tally["right"] >= FLOORS[name]["right"], measured
    assert tally["model"] <= FLOORS[name]["model_calls"], measured


def test_every_floor_has_its_family():
    assert FLOORS.keys() <= paths().keys()
