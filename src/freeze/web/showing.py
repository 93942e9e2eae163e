"""Recorded values as a reviewer reads them: short, and the same in every process."""

import json
import re
from collections.abc import Iterator
from datetime import date, time
from itertools import islice
from typing import Any

_MOST_ITEMS = 200
# Control characters, and those that reorder or hide text.
_UNSEEN = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)


def visible(text: str) -> str:
    return _UNSEEN.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def brief(text: str, most: int = 80) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def on_one_line(value: Any) -> str:
    if isinstance(value, dict | list | tuple | set | frozenset):
        opening, closing = "{}" if isinstance(value, dict) else "[]"
        return opening + ", ".join(key + on_one_line(one) for key, one in _items(value)) + closing
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, int) and value.bit_length() > 2000:  # which Python may refuse in base ten
        return hex(value)
    return value.isoformat() if isinstance(value, date | time) else str(value)


class _More(int):
    def __str__(self) -> str:
        return f"… {int(self):,} more"


def _items(value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        pairs = ((f"{on_one_line(key)}: ", one) for key, one in dict.items(value))
    else:
        is_ordered = isinstance(value, list | tuple)
        pairs = (("", one) for one in (value if is_ordered else sorted(value, key=on_one_line)))
    yield from islice(pairs, _MOST_ITEMS)
    if len(value) > _MOST_ITEMS:
        yield "", _More(len(value) - _MOST_ITEMS)
