"""Tools made from typed functions, and the tasks that use them."""

from freeze.tools.rules import Budget
from freeze.tools.spec import Effect, ToolSpec
from freeze.tools.task import Task, check_inputs, render, slots
from freeze.tools.tool import Tool, by_name, tool

__all__ = [
    "Budget",
    "Effect",
    "Task",
    "Tool",
    "ToolSpec",
    "by_name",
    "check_inputs",
    "render",
    "slots",
    "tool",
]
