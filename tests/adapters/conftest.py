import os

import pytest
from tests.adapters import boathouse

import freeze


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    """No library reports home, whatever the developer's own environment says."""
    for name in os.environ:
        if name.startswith(("LANGSMITH_", "LANGCHAIN_", "OTEL_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")


@pytest.fixture(autouse=True)
def hires():
    boathouse.HIRES.clear()
    return boathouse.HIRES


@pytest.fixture
def right_on_unseen_input(tmp_path, hires):
    """Compiles the traces, and runs the graph with no model on inputs that no trace had."""

    def check(traces, tools):
        freeze.compile(traces, out=tmp_path / "graph")
        hires.clear()
        run = freeze.load(tmp_path / "graph", tools, store=tmp_path / "runs.db").run(
            boathouse.UNSEEN
        )
        assert (run.status, run.model_calls) == ("done", 0), run
        assert hires == [boathouse.UNSEEN_HIRE]
        assert run.output == boathouse.ticket(*boathouse.UNSEEN_HIRE[:2])

    return check
