"""Models: a litellm name, or any object with `complete`."""

from collections.abc import Sequence
from typing import Any

from freeze.errors import DefinitionError, ModelUnavailable
from freeze.model.lite import LiteLLMModel
from freeze.model.protocol import Message, Model, Reply
from freeze.model.scripted import ScriptedModel
from freeze.waiting import Overdue, in_thread

__all__ = [
    "LiteLLMModel",
    "Message",
    "Model",
    "Reply",
    "ScriptedModel",
    "ask",
    "model_name",
    "resolve_model",
]

DEADLINE = 300.0


def ask(
    model: Model, messages: Sequence[Message], schema: dict[str, Any] | None, seconds: float
) -> Reply:
    """The model's reply, within our own deadline: some providers ignore theirs."""
    options = {} if schema is None else {"schema": schema}
    try:
        return in_thread(lambda: model.complete(list(messages), **options), seconds)
    except Overdue:
        name = model_name(model)
        raise ModelUnavailable(f"The model {name} did not answer in {seconds:g} s.") from None


def resolve_model(model: str | Model) -> Model:
    """The model that a name or an object stands for. Nothing is loaded until it is asked."""
    if isinstance(model, str) and model.strip():
        return LiteLLMModel(model)
    if isinstance(model, Model):
        return model
    raise DefinitionError(
        f"{model!r} is not a model. Pass a litellm name, as in provider/model, or an object with "
        "complete(messages, *, schema=None)."
    )


def model_name(model: Model) -> str:
    """What records call this model: its `name` if it has one, else its class."""
    name = getattr(model, "name", None)
    return name if isinstance(name, str) else type(model).__name__
