"""Tells free text from ids, names and labels, by its shape alone."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Any

from freeze.guards import GuardTripped, expect_form
from freeze.guards._prose import is_in_prose
from freeze.guards._texts import wording_of

Cut = tuple[str, str]  # a piece, and the text that it stands in
_CODE = re.compile(r"\S+@\S+|\d{5,}|[^\W\d][\w/-]* ?\d[\w/-]*")

# A script without spaces has about a word in each two characters.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u4e00-\u9fff]{2}|[^\W\d_]{2,}")


def has_prose(value: Any) -> bool:
    if isinstance(value, str):
        ends_a_sentence = bool(re.search(r"[^\W\d]{3}[.!?。]$", value))
        words = len(_WORD.findall(value[:2000]))
        return words >= 4 if ends_a_sentence else words >= 6 and not _lists_names(value[:2000])
    parts = value.values() if isinstance(value, dict) else value
    return isinstance(value, dict | list | tuple) and any(map(has_prose, parts))


def _lists_names(text: str) -> bool:
    """As in "Oak Desk; Floor Lamp; Wall Mirror": short parts that all start alike."""
    parts = [it.strip() for it in re.split(r"[,;|]", text) if it.strip()]
    short = all(len(_WORD.findall(it)) <= 3 for it in parts)
    return short and len({it[0].isupper() for it in parts}) == 1


def in_sentences(cuts: Sequence[Cut]) -> bool:
    """An id does not count: a pattern knows it by its own shape, and stops if it finds two."""
    return any(is_in_prose(*cut) and not _CODE.fullmatch(cut[0]) for cut in cuts)


def form_of(cuts: Sequence[Cut]) -> str:
    """The wording that the texts share, with `*` for their values, or "" if people wrote them."""
    form: list[str] = []
    for piece, text in cuts:
        own = [
            "*" if re.search(r"\d", it) or it in piece.split() else it for it in wording_of(text)
        ]
        steps = SequenceMatcher(None, form or own, own, autojunk=False).get_opcodes()
        form = [it for tag, *_, a, b in steps for it in (own[a:b] if tag == "equal" else "*")]
        form = [it for at, it in enumerate(form) if it != "*" or form[at - 1 : at] != ["*"]]
    try:
        for _, text in cuts:
            expect_form(text, " ".join(form))
    except GuardTripped:
        return ""
    spelt = " ".join(form)
    return "" if re.search(r"(^|[.!?] )\*( [.!?]|$)", spelt) else spelt  # a whole sentence varies


def token(text: str) -> re.Pattern[str]:
    """Matches a text that stands by itself, and not as a part of a word, a number or a date."""
    return re.compile(rf"(?<!\w)(?<!\w[.:-]){re.escape(text)}(?!\w|[.:-]\w)")
