"""An agent's settings."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from freeze.agent.heap import Heap
from freeze.errors import DefinitionError
from freeze.executor import Backend, Local, choice
from freeze.journal.gate import Confirm
from freeze.journal.gate.caller import Caller
from freeze.journal.gate.messages import User
from freeze.model import DEADLINE, Message, Model
from freeze.tools import Grants
from freeze.trace import Step

_LONGEST_TIMEOUT = 86_400
_PLAIN = ("step_timeout", "max_steps", "imports", "tool_calling", "parallel_calls", "plan_every")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """As `Agent` describes them. `questions` are those that earlier runs put to `decide`.

    In a dry run, a `stand_in` may answer every call in the gate's place. A `chat` holds what was
    said in a conversation's earlier runs.
    """

    model: Model
    step_timeout: float
    max_steps: int
    imports: tuple[str, ...]
    tool_calling: bool
    parallel_calls: int
    plan_every: int | None
    dry_run: bool
    confirm: Confirm | None
    on_step: Callable[[Step], object] | None
    instructions: str = ""
    user: User | None = None
    on_token: Callable[[str], object] | None = None
    executor: Backend = field(default_factory=Local)
    model_timeout: float = DEADLINE
    questions: tuple[str, ...] = ()
    heap: Heap | None = None
    chat: list[Message] | None = None
    stand_in: Caller | None = None

    def __post_init__(self) -> None:
        seconds = self.step_timeout
        if not isinstance(seconds, int | float) or not 0 < seconds <= _LONGEST_TIMEOUT:
            raise DefinitionError(
                f"step_timeout is {seconds!r}. Give seconds, above 0 and at most a day."
            )
        for name in ("max_steps", "parallel_calls", "plan_every"):
            count = getattr(self, name)
            if not (type(count) is int and count > 0) and (name, count) != ("plan_every", None):
                raise DefinitionError(f"{name} is {count!r}. Give a whole number, 1 or more.")
        if not isinstance(self.instructions, str):
            raise DefinitionError("instructions= takes text.")
        for name in ("user", "on_token"):
            if not (getattr(self, name) is None or callable(getattr(self, name))):
                raise DefinitionError(f"{name}= takes a function of one text.")
        choice.checked(self.executor)
        if self.tool_calling and (self.imports or self.executor != Local()):
            raise DefinitionError(
                "A tool-calling agent runs no code, so it takes no imports and no executor."
            )

    def grants(self, base: Path) -> Grants:
        """What the code may use, with its folders named from this working folder."""

        def named(folders: tuple[str, ...]) -> tuple[str, ...]:
            paths = map(Path, folders)
            return tuple(
                str(it.relative_to(base) if it.is_relative_to(base) else it) for it in paths
            )

        return Grants(self.imports, named(self.executor.readable), named(self.executor.writable))

    def as_data(self) -> dict[str, Any]:
        """The settings that another process can take up: all but the model and the functions."""
        backend = choice.as_data(self.executor)
        told = {"instructions": self.instructions} if self.instructions else {}
        return {name: getattr(self, name) for name in _PLAIN} | {"executor": backend, **told}


def options_from(data: dict[str, Any]) -> dict[str, Any]:
    """`Agent`'s arguments, from what `as_data` gave."""
    return {name: data[name] for name in _PLAIN} | {
        "executor": choice.from_data(data["executor"]),
        "instructions": data.get("instructions", ""),
    }
