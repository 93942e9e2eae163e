"""The one way in which freeze asks a model."""

from collections.abc import Sequence
from typing import Any

from freeze.errors import ModelUnavailable
from freeze.model.naming import model_name
from freeze.model.protocol import Message, Model, Reply
from freeze.system import telemetry
from freeze.system.deadlines import Overdue, in_thread

DEADLINE = 300.0
_PROVIDERS = {"azure": "azure.ai.openai", "bedrock": "aws.bedrock", "gemini": "gcp.gemini"}


def ask(
    model: Model, messages: Sequence[Message], schema: dict[str, Any] | None, seconds: float
) -> Reply:
    """The model's reply, within our own deadline: some providers ignore theirs."""
    name, options = model_name(model), {} if schema is None else {"schema": schema}
    provider, _, own_name = name.partition("/") if "/" in name else ("unknown", "", name)
    request = {
        "gen_ai.provider.name": _PROVIDERS.get(provider, provider),
        "gen_ai.request.model": own_name,
        "gen_ai.output.type": "text" if schema is None else "json",
    }
    with telemetry.span("chat", own_name, request) as span:
        try:
            reply = in_thread(lambda: model.complete(list(messages), **options), seconds)
        except Overdue:
            raise ModelUnavailable(f"The model {name} did not answer in {seconds:g} s.") from None
        if not isinstance(reply, Reply):  # a user's model may answer with any object that has text
            reply = Reply(reply.text)
        span.note(
            {f"gen_ai.usage.{n}": getattr(reply, n) for n in ("input_tokens", "output_tokens")}
        )
        return reply
