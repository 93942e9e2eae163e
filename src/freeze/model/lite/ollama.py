"""Ollama drops the oldest messages, and so the task, from a chat that outgrows its window."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from freeze.model.lite.loading import load_litellm
from freeze.model.protocol import Message

_ROOM_TO_REPLY, _IMAGE = 4096, 1024  # tokens
_BYTES_A_TOKEN = 2  # as in tables of numbers; prose has twice as many


class Window:
    """It doubles as chats grow, and never shrinks, since each change loads the model again."""

    def __init__(self) -> None:
        self._tokens = 8192

    def settings(self, messages: Sequence[Message], given: Mapping[str, Any]) -> dict[str, Any]:
        """Where the user's window or the model's is too small, the server is to say so."""
        needed = sum(_tokens(it["content"]) for it in messages)
        while self._tokens < needed + (given.get("max_tokens") or _ROOM_TO_REPLY):
            self._tokens *= 2
        body = {"truncate": False, "shift": False} | given.get("extra_body", {})
        return {"num_ctx": given.get("num_ctx", self._tokens), "extra_body": body}


def client_telling(logger: Callable[[dict[str, Any]], None]) -> Any:
    """litellm's HTTP client, which gives each response to `logger` as litellm would."""
    handler = load_litellm().HTTPHandler()
    handler.client.event_hooks["response"].append(
        lambda response: logger({"original_response": response.read()})
    )
    return handler


def _tokens(content: str | list[dict[str, Any]]) -> int:
    if isinstance(content, str):
        return len(content.encode(errors="replace")) // _BYTES_A_TOKEN
    return sum(_tokens(part["text"]) if "text" in part else _IMAGE for part in content)
