"""From a model's name to the model, and back."""

import json
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl

from freeze.errors import DefinitionError
from freeze.model.lite import LiteLLMModel
from freeze.model.local import PREFIX, TransformersModel
from freeze.model.protocol import Model


def resolve_model(model: str | Model) -> Model:
    """The model that a name or an object stands for. Nothing is loaded until it is asked."""
    if isinstance(model, str) and model.strip():
        return named_model(model)
    if isinstance(model, Model):
        return model
    raise DefinitionError(
        f"{model!r} is not a model. Pass a litellm name, as in provider/model, or an object with "
        "complete(messages, *, schema=None)."
    )


def named_model(text: str) -> LiteLLMModel | TransformersModel:
    """A name may end in settings, as in "ollama_chat/llama3?temperature=0&seed=1"."""
    name, _, query = text.partition("?")
    try:
        pairs = parse_qsl(query, strict_parsing=True)
    except ValueError:
        raise DefinitionError(f"Write the settings of {name} as ?name=value&other=value.") from None
    settings = {setting: _value(value) for setting, value in pairs}
    if not isinstance(settings.get("ask_twice", False), bool):
        raise DefinitionError(f"Write ask_twice=true or ask_twice=false after {name}.")
    if name.startswith(PREFIX):
        return TransformersModel(name.removeprefix(PREFIX), **settings)
    return LiteLLMModel(name, **settings)


def model_name(model: Model) -> str:
    """What records call this model: its `name` if it has one, else its class."""
    name = getattr(model, "name", None)
    return name if isinstance(name, str) else type(model).__name__


def _value(text: str) -> Any:
    with suppress(ValueError):
        return json.loads(text)
    return text
