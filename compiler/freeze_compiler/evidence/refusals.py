"""Tells the writes that a tool refused from those that it accepted."""

import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from freeze.guards import is_refusal
from freeze.tools import ToolSpec
from freeze_compiler.evidence.matching import is_number, same

if TYPE_CHECKING:
    from freeze_compiler.evidence.runs import Event


def refusals(runs: Iterable[list["Event"]], tools: Mapping[str, ToolSpec]) -> set["Event"]:
    """Words alone do not decide: "Claim rejected." is how a tool that rejects claims says yes."""
    writes = [[call for call in calls if tools[call.tool].effect == "write"] for calls in runs]
    refused = {call for calls in writes for call in calls if call.error}
    for tool in tools:
        calls_by_run = [[c for c in calls if c.tool == tool and not c.error] for calls in writes]
        calls = [call for calls in calls_by_run for call in calls]
        negative = {call for call in calls if is_refusal(_own_words(call))}
        if len(negative) < len(calls):
            refused |= negative
        # A reply in words that we do not know is a refusal if it was always met with a retry.
        final = {outline(c) for calls in calls_by_run for c in calls if not _retried(c, calls)}
        refused |= {call for call in calls if outline(call) not in final}
    return refused


def outline(call: "Event") -> str:
    """A reply's form: its text with `*` for the call's own arguments and `#` for numbers."""
    if not isinstance(call.result, str):
        return type(call.result).__name__
    return re.sub(r"(?:(?<!\S)-)?\d+(?:[.,]\d+)*", "#", _own_words(call))


def _own_words(call: "Event") -> Any:
    if not isinstance(call.result, str):
        return call.result
    text = call.result
    texts = (str(value) for value in call.arguments.values() if not is_number(value))
    for echo in sorted(texts, key=len, reverse=True):
        if echo.strip():
            text = re.sub(rf"(?<![^\W_]){re.escape(echo)}(?![^\W_])", "*", text)
    return text


def _retried(call: "Event", calls: list["Event"]) -> bool:
    """Whether the tool's next call was much the same, and got another kind of reply."""
    later = calls[calls.index(call) + 1 :]
    retry = next((one for one in later if outline(one) != outline(call)), None)
    if retry is None or not isinstance(call.result, str) or len(call.result.split()) < 2:
        return False
    kept = [same(retry.arguments.get(k), v, loosely=True) for k, v in call.arguments.items()]
    shared = set(outline(call).lower().split()) & set(outline(retry).lower().split())
    return all(kept) if len(kept) < 3 else sum(kept) * 2 > len(kept) and len(shared - {"*"}) < 2
