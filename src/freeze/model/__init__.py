"""Models: a name, or any object with `complete`."""

from freeze.model.asking import DEADLINE, ask
from freeze.model.lite import LiteLLMModel
from freeze.model.local import TransformersModel
from freeze.model.naming import model_name, resolve_model
from freeze.model.protocol import Message, Model, Reply, asks_twice, concurrency_of
from freeze.model.scripted import NoModel, ScriptedModel

__all__ = [
    "DEADLINE",
    "LiteLLMModel",
    "Message",
    "Model",
    "NoModel",
    "Reply",
    "ScriptedModel",
    "TransformersModel",
    "ask",
    "asks_twice",
    "concurrency_of",
    "model_name",
    "resolve_model",
]
