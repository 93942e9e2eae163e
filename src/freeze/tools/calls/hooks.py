"""Calls a tool's `approve`, `reconcile` or `undo` with just those values that it names."""

import inspect
from collections.abc import Callable, Collection, Mapping
from typing import Any

from freeze.system.deadlines import awaited


def call_with(hook: Callable[..., Any], offered: Mapping[str, Any]) -> Any:
    wanted = parameters(hook)
    takes_all = any(each.kind is each.VAR_KEYWORD for each in wanted.values())
    outcome = hook(**{name: it for name, it in offered.items() if takes_all or name in wanted})
    return awaited(outcome) if inspect.isawaitable(outcome) else outcome


def parameters(hook: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    return inspect.signature(getattr(hook, "function", hook)).parameters  # it may be a Tool


def lacking(hook: Callable[..., Any], offered: Collection[str]) -> list[str]:
    """The parameters that the hook needs and would not get."""
    return [
        name
        for name, each in parameters(hook).items()
        if name not in offered
        and each.default is each.empty
        and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    ]
