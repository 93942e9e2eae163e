"""Graphs and learning tasks over HTTP and MCP, with an inbox for those who approve."""

from typing import TYPE_CHECKING

from freeze.system.extras import require

if TYPE_CHECKING:
    from freeze.serve.app import create_app
else:
    create_app = require("serve", "Serving", "freeze.serve.app").create_app

__all__ = ["create_app"]
