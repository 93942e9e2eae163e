"""Tells a choice among a few labels from an open value. It reads no word of any language."""

import re
from collections.abc import Sequence
from typing import Any

from freeze_compiler.evidence.numbers import numbers_in
from freeze_compiler.evidence.prose import has_prose
from freeze_compiler.evidence.runs import Evidence
from freeze_compiler.evidence.values import distinct

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u4e00-\u9fff"  # scripts in which a word has no edges
_LETTER = rf"[^\W_{_UNSPACED}]"
_QUOTE = "[\"'`\u2018-\u201e\u00ab\u00bb]"
_ITEM = rf"{_QUOTE}\w[\w -]*{_QUOTE}|\w[\w-]*"
# "a, b, c" or "a, b or c", up to the end of its clause. The short word may be any.
_LISTING = re.compile(
    rf"((?:{_ITEM})(?:\s*[,/|\u3001]\s*(?:{_ITEM}))+?)(?:,? \w{{1,5}} ({_ITEM}))?"
    r"(?=\s*(?:[.;:)!?\u3002\n]|$))"
)


def labels(values: Sequence[Any], tool: str | None, evidence: Evidence) -> tuple[Any, ...]:
    """The options, if what the runs gave to this tool, or answered, is one of a few. Else none."""
    seen = distinct(values)
    told = f"{evidence.task}\n{evidence.tools[tool].description if tool else ''}"
    if {type(one) for one in seen} == {int}:
        offered = [it for it in _listed(list(map(str, seen)), told) if it.isdecimal()]
        is_named = len(seen) > 1 and set(seen) <= set(numbers_in(told))
        return tuple(sorted({*seen, *map(int, offered)})) if offered or is_named else ()
    if {type(one) for one in seen} != {str} or has_prose(seen) or not all(map(str.strip, seen)):
        return ()
    text = f"{told}\n{evidence.brief}"
    places = {one: found.start() for one in seen if (found := _spelt(one).search(text))}
    if len(places) == len(seen):
        return _listed(seen, told) or tuple(sorted(seen, key=places.__getitem__))
    return tuple(sorted(seen)) if _recur(seen, len(values), evidence) else ()


def _spelt(label: str) -> re.Pattern[str]:
    """As whole words, in any case, and with spaces for underscores."""
    words = r"[\s_-]+".join(map(re.escape, re.split(r"[\s_-]+", label)))
    return re.compile(rf"(?<!{_LETTER}){words}(?!{_LETTER})", re.IGNORECASE)


def _listed(seen: Sequence[str], text: str) -> tuple[str, ...]:
    """A list in the text that has these, and so also those that no run chose."""
    for found in _LISTING.finditer(text):
        items = [re.sub(_QUOTE, "", it) for it in re.findall(_ITEM, f"{found[1]},{found[2] or ''}")]
        if set(seen) <= set(items):
            return tuple(dict.fromkeys(items))
    return ()


def _recur(seen: Sequence[str], times: int, evidence: Evidence) -> bool:
    """A few words that came again and again, from no run's data, as when the task inflects them."""
    if not 1 < len(seen) <= times / 2 or any(run.trace.sensitive for run in evidence.runs):
        return False
    data = repr([(run.inputs, [it.result for it in run.reads]) for run in evidence.runs])
    are_words = not any(map(str.isdigit, "".join(seen)))
    return are_words and not all(_spelt(one).search(data) for one in seen)
