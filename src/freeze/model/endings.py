"""Whether a reply ended because the model had finished, by the provider's own word."""

from typing import Any

# Providers keep adding ways to stop early, so it is the good endings that are listed.
_FINISHED = {
    *("stop", "stop_sequence", "end", "end_turn", "eos", "eos_token", "normal"),
    *("complete", "completed", "finish", "finished", "success", "succeeded", "final_answer"),
    *("tool_call", "tool_calls", "tool_use", "function_call", "null"),
}
# The first that a record has counts: beside `finish_reason`, vLLM's `stop_reason` is a token.
_REASONS = ("finish_reason", "finishReason", "done_reason", "stop_reason", "stopReason")
_STATES = ("status", "phase")
_HOLDERS = (
    *("choices", "candidates", "message", "delta"),
    *("generations", "generation_info", "kwargs", "response_metadata"),  # LangChain's
)


def is_finished(record: Any) -> bool:
    """Of a response or a message, in any provider's form. One that does not say is finished."""
    if isinstance(record, list):
        return all(map(is_finished, record))
    if not isinstance(record, dict):
        return True
    reason = next(filter(None, map(record.get, _REASONS)), None)
    said = [it for it in (reason, *map(record.get, _STATES)) if it and isinstance(it, str)]
    return (
        all(it.lower() in _FINISHED for it in said)
        and not record.get("refusal")
        and record.get("done") is not False
        and is_finished([record[key] for key in _HOLDERS if key in record])
    )


def ending_of(record: Any) -> Any:
    """The reason that a piece of a stream gives for the reply's end, if it gives one."""
    if isinstance(record, dict):
        own = next(filter(None, map(record.get, _REASONS)), None)
        return own or ending_of([record[key] for key in _HOLDERS if key in record])
    return next(filter(None, map(ending_of, record)), None) if isinstance(record, list) else None
