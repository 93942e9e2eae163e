"""The tools of an MCP server."""

from freeze.adapters.mcp.tools import MCPTools

__all__ = ["MCPTools"]
