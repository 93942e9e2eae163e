"""The tools that code calls without naming them: those for files, the clock and chance."""

import secrets
from collections.abc import Callable
from datetime import datetime
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from freeze.tools.built_in.files import Files
from freeze.tools.grants import Grants
from freeze.tools.spec import Effect, ToolSpec
from freeze.tools.tool import Tool


def now(by: str) -> datetime:
    """Read the clock. `by` is the function that the code called."""
    return datetime.now().astimezone()


def seed(by: str) -> str:
    """Draw a seed for random numbers or an id. `by` is the function that the code called."""
    return secrets.token_hex(16)


def built_in_tools(grants: Grants, base: Path) -> dict[str, Tool]:
    """`base` is the working folder."""
    return dict(_tools(Files.of(grants, base)))


@lru_cache(maxsize=32)  # each node of a confined graph asks, and a tool is slow to make
def _tools(files: Files) -> dict[str, Tool]:
    kinds: list[tuple[str, Effect, list[Callable[..., Any]]]] = [
        ("clock", "read", [now]),
        ("chance", "read", [seed]),
        ("files", "read", [files.read, files.stat, files.list]),
        ("files", "write", [files.write, files.append, files.remove, files.make_folder]),
    ]
    tools = {
        f"{group}.{function.__name__}": Tool(function, effect, retries=0)
        for group, effect, functions in kinds
        for function in functions
    }
    for name, tool in tools.items():
        tool.name = name
    return tools


@cache
def built_in_spec(name: str) -> ToolSpec:
    return built_in_tools(Grants(), Path())[name].spec
