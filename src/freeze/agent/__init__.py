"""The code agent that explores a task and records what it did."""

from freeze.agent.agent import Agent, Interrupted

__all__ = ["Agent", "Interrupted"]
