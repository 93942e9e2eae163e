import pytest
from tests.agent.till import Till

import freeze


@pytest.fixture
def till(tmp_path):
    return Till(tmp_path)


@pytest.fixture
def durable(till, store, tmp_path):
    """Opens the till's runs afresh, as a new process would."""

    def opened(model, task=None, **settings):
        agent = freeze.Agent(model=model, **settings)
        return agent.durable(task or till.task(), store, traces=tmp_path / "traces")

    return opened
