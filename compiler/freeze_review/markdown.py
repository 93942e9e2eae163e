"""Users' text in Markdown, where it stays text."""

import re
import unicodedata

_MARKUP = re.compile(r"[\\`*\[\]<>|&~$]|(?<!\w)_|_(?!\w)")
_OPENS_A_BLOCK = re.compile(r"^(\d+(?=[.)]( |$))|(?=[-+#]))")
_WORD = re.compile(r"([\w#@:][\w.+/:#@?=%-]*(?<![.?]))")
# A forge acts on these even when they are escaped, but not in a code span: mentions, references,
# addresses and emoji.
_LIVE = re.compile(r"@\w|#\d|://|\bwww\.|\bgh-\d|:[a-z_+-][\w+-]*:", re.IGNORECASE)
_UNSEEN = ("Cc", "Cf", "Cs", "Zl", "Zp")
_NEEDED = "\n\t\u200c\u200d"  # the joiners spell words in Persian, and emoji


def text(words: str) -> str:
    """On one line, with nothing that Markdown, HTML or a forge would act on."""
    parts = _WORD.split(_visible(" ".join(words.split())))
    safe = (f"`{it}`" if _LIVE.search(it) else _MARKUP.sub(r"\\\g<0>", it) for it in parts)
    return _OPENS_A_BLOCK.sub(r"\1\\", "".join(safe))


def block(content: str, language: str) -> str:
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", content))])
    return f"{fence}{language}\n{_visible(content)}\n{fence}"


def _visible(content: str) -> str:
    """With escapes for the characters that steer a terminal, or that reorder or hide text."""
    return "".join(
        ascii(it)[1:-1] if unicodedata.category(it) in _UNSEEN and it not in _NEEDED else it
        for it in content.replace("\r\n", "\n")
    )
