"""Starts from what people already have: smolagents agents, MCP servers, and logs of past runs.

Each package that an adapter needs is imported when the adapter is first used.
"""

from freeze.adapters.mcp import MCPTools
from freeze.adapters.smolagents import SmolagentsExecutor, record

__all__ = ["MCPTools", "SmolagentsExecutor", "record"]
