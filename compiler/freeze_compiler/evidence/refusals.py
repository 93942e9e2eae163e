"""Tells the writes that a tool refused from those that it accepted."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from typing import Any
from weakref import WeakKeyDictionary

from freeze.guards import is_refusal
from freeze.tools import ToolSpec
from freeze.trace.likeness import is_number
from freeze_compiler.evidence.events import Event

_outlines: WeakKeyDictionary[Event, str] = WeakKeyDictionary()


def refusals(runs: Iterable[list[Event]], tools: Mapping[str, ToolSpec]) -> set[Event]:
    """Words alone do not decide: "Claim rejected." is how a tool that rejects claims says yes."""
    runs = list(runs)
    acting = {name for name, it in tools.items() if it.effect == "write" and not it.asks_user}
    writes = [[call for call in calls if call.tool in acting] for calls in runs]
    refused: set[Event] = set()
    for tool in tools:
        by_run = [[c for c in calls if c.tool == tool and not c.error] for calls in writes]
        calls = [call for calls in by_run for call in calls]
        negative = {call for call in calls if is_refusal(_own_words(call))}
        refused |= negative if len(negative) < len(calls) else set()
        # A reply in words that we do not know is a refusal if it was always met with a retry.
        final = {form for calls in by_run for form in _final(calls)}
        usual = set.intersection(*({outline(call) for call in calls} for calls in by_run))
        refused |= {c for c in calls if outline(c) not in (final | usual if by_run[1:] else final)}
    forms = {outline(call) for call in refused if isinstance(call.result, str)}
    every = (call for calls in writes for call in calls)
    refused |= {c for calls in runs for c in calls if c.error and tools[c.tool].asks_user}
    return refused | {call for call in every if call.error or outline(call) in forms}


def outline(call: Event) -> str:
    """A reply's form: its text with `*` for the call's own arguments and `#` for numbers."""
    if not isinstance(call.result, str):
        return type(call.result).__name__
    if call not in _outlines:
        _outlines[call] = re.sub(r"(?:(?<!\S)-)?\d+(?:[.,]\d+)*", "#", _own_words(call))
    return _outlines[call]


def is_retry(call: Event, later: Event) -> bool:
    """Whether a later call is much the same one: half its arguments kept, or spelt more fully."""

    def kept(name: str) -> bool:
        old, new = (str(one.arguments.get(name)).casefold() for one in (call, later))
        return old == new or (len(call.arguments) == 1 and (old in new or new in old))

    return later.tool == call.tool and 2 * sum(map(kept, call.arguments)) >= len(call.arguments)


def _own_words(call: Event) -> Any:
    if not isinstance(call.result, str):
        return call.result
    text = call.result
    echoes = (str(value) for value in call.arguments.values() if not is_number(value))
    for echo in sorted(filter(str.strip, echoes), key=len, reverse=True):
        if echo in text:  # a pattern is slow to compile
            text = re.sub(rf"(?<![^\W_]){re.escape(echo)}(?![^\W_])", "*", text)
    return text


def _final(calls: Sequence[Event]) -> set[str]:
    """The forms of the replies that some call was left with."""
    forms, found = list(map(outline, calls)), set[str]()
    for place, (call, form) in enumerate(zip(calls, forms, strict=True)):
        later = (calls[n] for n in range(place + 1, len(calls)) if forms[n] != form)
        if form not in found and not _retried(call, later):
            found.add(form)
    return found


def _retried(call: Event, later: Iterable[Event]) -> bool:
    """Whether the call was made again. The `later` ones got replies in other words."""
    if not (isinstance(call.result, str) and " " in outline(call)):
        return False
    if (retry := next((one for one in later if is_retry(call, one)), None)) is None:
        return False
    before, after = (set(re.findall(r"[a-z]{4,}", outline(one).lower())) for one in (call, retry))
    # With no arguments, any later call looks like a retry: only wholly other words make it one.
    shared = len(before) // 2 if call.arguments else 0
    return bool(before) and len(before & after) <= shared


def reply_forms(accepted: Sequence[Event], handled: Sequence[Event]) -> list[str]:
    """Those that a write's reply may have. The code has a way to deal with the `handled` ones."""
    return [*(forms(accepted) or ["*"] * bool(handled)), *forms(handled)]


def forms(calls: Sequence[Event]) -> list[str]:
    """What the replies have in common, if anything."""
    outlines = sorted(set(map(outline, calls)))
    form = outlines[0] if outlines else ""
    if len(outlines) > 1:
        start = re.sub(r"[^\W_]+$|[#*]$", "", _shared_start(outlines))
        end = _shared_start([one[len(start) :][::-1] for one in outlines])[::-1]
        form = re.sub(r"\*[\W_]*\*", "*", start + "*" + re.sub(r"^[^\W_]+|^[#*]", "", end))
    # A reference of mixed letters and digits, seen too rarely to tell which of them are fixed.
    one_code = len(calls) < 3 and re.search(r"#[a-zA-Z]|[a-z]#", form)
    return [form] if re.search(r"[^\W_]|#", form) and not one_code else []


def _shared_start(texts: Sequence[str]) -> str:
    columns = takewhile(lambda column: len(set(column)) == 1, zip(*texts, strict=False))
    return "".join(column[0] for column in columns)
