import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

import freeze

NURSERY = Path(__file__).parent / "nursery.py"


@pytest.fixture
def nursery():
    return SimpleNamespace(**runpy.run_path(str(NURSERY)))


@pytest.fixture(scope="session")
def compiled(tmp_path_factory):
    """The folder of the nursery's graph, which no test may change."""
    traces = runpy.run_path(str(NURSERY))["explore"]([])
    return freeze.compile(traces, out=tmp_path_factory.mktemp("graphs") / "nursery").folder
