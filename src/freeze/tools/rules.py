"""What a task allows its runs: a policy over calls, and a budget."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from freeze.errors import DefinitionError
from freeze.tools.calls.hooks import call_with
from freeze.tools.tool import Tool

Verdict = Literal["allow", "ask", "deny"]
Policy = Callable[[Tool, dict[str, Any]], Verdict]


@dataclass(frozen=True, kw_only=True)
class Budget:
    """The most that one run may use. `cost` is in the unit that the model reports: US dollars."""

    writes: int | None = None
    model_calls: int | None = None
    tokens: int | None = None
    cost: float | None = None

    def __post_init__(self) -> None:
        for name, limit in vars(self).items():
            if limit is not None and not (type(limit) in (int, float) and limit >= 0):
                raise DefinitionError(f"A budget's {name} is {limit!r}. Give a number, 0 or more.")


def verdict(tool: Tool, arguments: dict[str, Any], policy: Policy | None) -> Verdict:
    """The stricter of the policy and the tool's own rule. One that breaks waves nothing through."""
    try:
        ruled = policy(tool, tool.with_defaults(arguments)) if policy else "allow"
        if ruled != "allow":
            return "deny" if ruled == "deny" else "ask"
        if isinstance(tool.approve, bool):
            return "ask" if tool.approve else "allow"
        needed = call_with(tool.approve, tool.with_defaults(arguments))
        return "allow" if plainly(needed) is False else "ask"
    except Exception:
        return "ask"


def plainly(answer: object) -> bool | None:
    """A rule's yes or no, which may be numpy's. Anything else, such as None or "no", is neither."""
    return bool(answer) if type(answer).__name__ in ("bool", "bool_") else None
