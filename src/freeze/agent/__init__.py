"""The agent that explores a task and records what it did.

`loop` asks the model and keeps the conversation. A `coder` or a `caller` carries out each reply,
through the `step` that journals it. `runs` keeps such runs in a store.
"""

from freeze.agent.agent import Agent, Interrupted
from freeze.agent.runs import AgentRuns

__all__ = ["Agent", "AgentRuns", "Interrupted"]
