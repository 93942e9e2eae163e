"""Records a smolagents agent's runs, and lends it freeze's executor."""

from freeze.adapters.smolagents.executor import SmolagentsExecutor
from freeze.adapters.smolagents.recording import record

__all__ = ["SmolagentsExecutor", "record"]
