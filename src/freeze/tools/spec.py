"""What a trace and a graph know of a tool."""

from dataclasses import dataclass
from typing import Any, Literal

Effect = Literal["read", "write"]
ASK_USER = "ask_user"
# What code that claims to repeat a run need not read as the run did.
CLOCK_AND_CHANCE = ("clock.now", "chance.seed")
BUILT_IN = (
    *CLOCK_AND_CHANCE,
    *("files.read", "files.stat", "files.list"),
    *("files.write", "files.append", "files.remove", "files.make_folder"),
)
# A tool's `approve` as code: the "rule", the "helpers" behind it, and the "values" that they read.
# No TypedDict, since pydantic would need typing_extensions' own, and this module loads no library.
Approval = dict[str, Any]


@dataclass(frozen=True)
class ToolSpec:
    """A tool's signature as data.

    `parameters` is the JSON Schema of an object whose properties are in signature order, and
    `returns` that of the result. Each holds its own "$defs". `protections` names those that the
    tool has of "approve", "key", "reconcile" and "undo".
    """

    name: str
    description: str
    effect: Effect
    parameters: dict[str, Any]
    returns: dict[str, Any]
    protections: tuple[str, ...] = ()
    approval: Approval | None = None  # also None where an earlier release recorded the tool
    concurrency: int = 1

    @property
    def asks_user(self) -> bool:
        """Whether its call is a message to the user, and its result their reply."""
        parameters = list(self.parameters.get("properties", ()))
        return (self.name, self.effect, parameters) == (ASK_USER, "write", ["message"])


def is_built_in(tool: str) -> bool:
    """Whether this is a tool for files, the clock or chance, which code calls without naming it.

    Such a name has a dot, as in "files.read", so it is never that of a user's tool.
    """
    return tool in BUILT_IN
