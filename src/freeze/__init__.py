"""Turn a code agent's recorded runs into a typed, tested, checkpointed LangGraph graph."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from freeze.adapters import record
    from freeze.agent import Agent
    from freeze.errors import CompileError, FreezeError, ModelUnavailable, Refused
    from freeze.learning import learn
    from freeze.model import Reply, ScriptedModel
    from freeze.runtime import load
    from freeze.runtime.training import train
    from freeze.tools import Budget, Task, Tool, ask_user, tool
    from freeze.trace import Trace
    from freeze_compiler.pipeline import compile, draft
    from freeze_compiler.propose.model import ModelDrafts

__all__ = [
    "Agent",
    "Budget",
    "CompileError",
    "FreezeError",
    "ModelDrafts",
    "ModelUnavailable",
    "Refused",
    "Reply",
    "ScriptedModel",
    "Task",
    "Tool",
    "Trace",
    "ask_user",
    "compile",
    "draft",
    "learn",
    "load",
    "record",
    "tool",
    "train",
]

# Each name loads on first use, so a production process never imports the compiler.
_HOMES = {
    "Agent": "freeze.agent",
    "Budget": "freeze.tools",
    "CompileError": "freeze.errors",
    "FreezeError": "freeze.errors",
    "ModelDrafts": "freeze_compiler.propose.model",
    "ModelUnavailable": "freeze.errors",
    "Refused": "freeze.errors",
    "Reply": "freeze.model",
    "ScriptedModel": "freeze.model",
    "Task": "freeze.tools",
    "Tool": "freeze.tools",
    "Trace": "freeze.trace",
    "ask_user": "freeze.tools",
    "compile": "freeze_compiler.pipeline",
    "draft": "freeze_compiler.pipeline",
    "learn": "freeze.learning",
    "load": "freeze.runtime",
    "record": "freeze.adapters",
    "tool": "freeze.tools",
    "train": "freeze.runtime.training",
}

if not TYPE_CHECKING:  # else a type checker would accept any misspelt name

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'freeze' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)

    def __dir__() -> list[str]:
        return __all__
