"""Tools made from typed functions, and the tasks that use them."""

from freeze.tools.asking import ask_user, is_ask_user
from freeze.tools.grants import Grants
from freeze.tools.rules import Budget
from freeze.tools.spec import ASK_USER, Effect, ToolSpec, is_built_in
from freeze.tools.task import Task, check_inputs, render, slots
from freeze.tools.tool import Tool, by_name, tool

__all__ = [
    "ASK_USER",
    "Budget",
    "Effect",
    "Grants",
    "Task",
    "Tool",
    "ToolSpec",
    "ask_user",
    "by_name",
    "check_inputs",
    "is_ask_user",
    "is_built_in",
    "render",
    "slots",
    "tool",
]
