"""Models that answer at once, and one that counts what another is asked."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import freeze
from freeze.model import Message, Model


@dataclass
class Always:
    text: str

    def complete(self, messages: Sequence[Message], *, schema: Any = None) -> freeze.Reply:
        return freeze.Reply(self.text)


@dataclass
class Metered:
    """Keeps the texts of each answered call, so that counting their tokens is not timed."""

    model: Model
    calls: list[list[str]] = field(default_factory=list)

    def complete(self, messages: Sequence[Message], *, schema: Any = None) -> freeze.Reply:
        reply = self.model.complete(messages, schema=schema)
        self.calls.append([*(message["content"] for message in messages), reply.text])
        return reply

    def tokens(self) -> int:
        """In and out, by the cl100k_base tokenizer that comes with litellm."""
        os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"  # or it goes to the network
        from litellm import token_counter

        return sum(token_counter(text=text) for call in self.calls for text in call if text)
