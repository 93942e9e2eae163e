"""What freeze asks of a model."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

# Its "content" is text or, where there are images, a list of parts in the form that OpenAI set.
Message = dict[str, Any]


@dataclass(frozen=True)
class Reply:
    """A model's answer, with what it used where the model says. `cost` is in US dollars."""

    text: str
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None
    cut_off: bool = False  # the model ran out of tokens, or a filter stopped it

    def __post_init__(self) -> None:
        """A figure such as NaN says nothing, and would turn a budget off."""
        for name, kind in (("input_tokens", int), ("output_tokens", int), ("cost", float)):
            if (figure := getattr(self, name)) is not None:
                is_sound = math.isfinite(figure) and figure >= 0
                object.__setattr__(self, name, kind(figure) if is_sound else None)


@runtime_checkable
class Model(Protocol):
    """It may also have `complete_in_pieces`, which takes one more keyword: `on_text`, a
    function to call with each piece of the text as it comes."""

    def complete(
        self, messages: Sequence[Message], *, schema: dict[str, Any] | None = None
    ) -> Reply:
        """Answer a chat of {"role", "content"} messages, or raise ModelUnavailable.

        With `schema`, the JSON Schema of an object, the reply's text should be such an object.
        """
        ...


def concurrency_of(model: Model) -> int:
    """How many of a loop's decisions it may be asked at once, as its `concurrency` may say.

    One that does not say may be unsafe on threads, or answer in order whatever it is asked.
    """
    return int(getattr(model, "concurrency", 1))


def asks_twice(model: Model) -> bool:
    """Whether a graph puts each decision to this model twice, as its `ask_twice` may say."""
    return bool(getattr(model, "ask_twice", False))
