"""A reply that comes in pieces, with the provider's own word on how it ended."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from freeze.model.endings import ending_of, is_finished
from freeze.model.lite.loading import load_litellm
from freeze.model.protocol import Reply

# Those whose own endings can be overheard. litellm says "stop" for a stream that merely breaks off.
STREAMING = {"anthropic", "azure", "gemini", "hosted_vllm", "ollama_chat", "openai", "openrouter"}


def streamed(request: dict[str, Any], on_text: Callable[[str], object]) -> Reply:
    litellm, endings = load_litellm(), list[bool]()
    stream = litellm.completion(**request, stream=True, stream_options={"include_usage": True})
    _overhear(stream, lambda it: endings.extend([is_finished(it)] * bool(ending_of(it))))
    chunks = []
    for chunk in stream:
        chunks.append(chunk)
        if chunk.choices and (text := chunk.choices[0].delta.content):
            on_text(text)
    if not (whole := litellm.stream_chunk_builder(chunks, request["messages"])):
        return Reply("", cut_off=True)
    cost = None
    with suppress(Exception):  # litellm does not know the model's price
        cost = litellm.completion_cost(whole, model=request["model"])
    return Reply(
        whole.choices[0].message.content or "",
        input_tokens=whole.usage.prompt_tokens or None,
        output_tokens=whole.usage.completion_tokens or None,
        cost=chunks[-1]._hidden_params.get("response_cost") or cost or None,
        cut_off=not (endings and all(endings)),
    )


def _overhear(stream: Any, hear: Callable[[Any], object]) -> None:
    """Each record as it was sent: to a provider's own parser, or from OpenAI's client."""
    if stream.completion_stream is None:
        stream.fetch_sync_stream()
    source = stream.completion_stream
    has_parser = hasattr(source, "chunk_parser")
    reader, name = (source, "chunk_parser") if has_parser else (stream, "chunk_creator")
    read = getattr(reader, name)

    def heard(chunk: Any) -> Any:
        hear(chunk if has_parser else chunk.model_dump(warnings=False))
        return read(chunk)

    setattr(reader, name, heard)
