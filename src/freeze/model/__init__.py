"""Models: a litellm name, or any object with `complete`."""

from freeze.errors import DefinitionError
from freeze.model.lite import LiteLLMModel
from freeze.model.protocol import Message, Model, Reply
from freeze.model.scripted import ScriptedModel

__all__ = [
    "LiteLLMModel",
    "Message",
    "Model",
    "Reply",
    "ScriptedModel",
    "model_name",
    "resolve_model",
]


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
