import shutil
from pathlib import Path

import pytest

WARM = Path(__file__).parents[2] / ".mypy_cache"


@pytest.fixture(scope="session")
def mypy_cache(tmp_path_factory):
    """A copy of the project's, if it has one: with none, mypy is slow to read LangGraph."""
    cache = tmp_path_factory.mktemp("mypy") / "cache"
    return shutil.copytree(WARM, cache) if WARM.exists() else cache
