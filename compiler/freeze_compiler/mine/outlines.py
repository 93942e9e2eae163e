"""A request without its values, so that those of one task come out the same or nearly so."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import Any, NamedTuple

from freeze.adapters.logs.conversion import arguments_of
from freeze.adapters.logs.runs import LoggedRun

Sentence = tuple[str, ...]
Outline = tuple[Sentence, ...]

VALUE = "#"

_QUOTED = re.compile(
    r"(?<!\w)(?:'.{1,500}?'|\".{1,500}?\"|\u201c.{1,500}?\u201d|\u2018.{1,500}?\u2019|`.{1,500}?`)(?!\w)"
)
_BREAK = re.compile(r"(?<=[.!?:])\s+|\n")
_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"[^\W{_IDEOGRAPHS}]"
_WORD = re.compile(rf"[{_IDEOGRAPHS}]|{_LETTER}+(?:[-.,:/@+'\u2019]{_LETTER}+)*")
_LITERAL = re.compile(r"[\d@_/.]")
_LONGEST_VALUE = 12  # words
_LONGEST_REQUEST = 4000  # characters that count, at each end


class Difference(NamedTuple):
    """How two outlines differ, in the sentences that are not the same in both."""

    shared: float  # of their words
    swaps: int  # distinct short phrases that stand in each other's place, as a slot's values do
    others: int  # words that only one of them has, or longer phrases


def outlines(runs: Sequence[LoggedRun]) -> list[Outline]:
    """A value is quoted, is spelt like a number or a name, or is what runs give to their tools."""
    requests = [_sentences(run.request) for run in runs]
    said, passed, phrases = Counter[str](), Counter[str](), set[Sentence]()
    for run, sentences in zip(runs, requests, strict=True):
        texts = [*_texts([arguments_of(it) for it in run.calls if not it.is_question])]
        values = [tuple(map(_stem, _WORD.findall(it))) for it in texts if len(it) < 200]
        values = [it for it in values if len(it) <= _LONGEST_VALUE]
        phrases.update(it for it in values if len(it) > 1)
        # A word of a longer phrase is no value by itself, but "ada" of "ada.quill@..." is.
        parts = {part for it in values if len(it) <= 2 for part in re.split(r"[\W_]", " ".join(it))}
        words = {_stem(word) for sentence in sentences for word in sentence} if values else set()
        said.update(words)
        passed.update(words & parts)
    loose = {word for word, count in passed.items() if 2 * count >= said[word]}
    return [tuple(_masked(it, loose, phrases) for it in sentences) for sentences in requests]


def difference(ours: Outline, theirs: Outline) -> Difference:
    """Sentences that both have show nothing: every request may be wrapped in them."""
    a = [word for it in ours if it not in theirs for word in it]
    b = [word for it in theirs if it not in ours for word in it]
    openings = {it[0] for it in (*ours, *theirs)}
    shared, swaps, others = 0, set(), 0
    for kind, i, end_i, j, end_j in SequenceMatcher(None, a, b, autojunk=False).get_opcodes():
        left, right = (tuple(it for it in own if it != VALUE) for own in (a[i:end_i], b[j:end_j]))
        around = (*a[max(i - 1, 0) : end_i + 1], *b[max(j - 1, 0) : end_j + 1])
        is_rest_of_value = VALUE in around and len(left + right) <= 1
        if kind == "equal":
            shared += len(left)
        elif left and right and {a[i], b[j]} <= openings - {VALUE}:
            return Difference(0, 0, len(left + right))  # an order's first word says what to do
        elif is_rest_of_value or (kind == "replace" and max(len(left), len(right)) <= 3):
            swaps.add((left, right))
        else:
            others += sum(it not in a or it not in b for it in left + right)  # else it only moved
    words = sum(it != VALUE for it in (*a, *b))
    return Difference(2 * shared / words if words else 1, len(swaps - {((), ())}), others)


def _sentences(request: str) -> list[list[str]]:
    if len(request) > 2 * _LONGEST_REQUEST:
        request = f"{request[:_LONGEST_REQUEST]}\n{request[-_LONGEST_REQUEST:]}"
    return [*filter(None, map(_WORD.findall, _BREAK.split(_QUOTED.sub(" 0 ", request))))]


def _masked(words: list[str], loose: set[str], phrases: set[Sentence]) -> Sentence:
    stems = tuple(map(_stem, words))
    masked = [
        VALUE if _LITERAL.search(word) or stem in loose or (at and word.istitle() and word[1:])
        else word.lower()
        for at, (word, stem) in enumerate(zip(words, stems, strict=True))
    ]  # fmt: skip
    for start in range(len(words)):
        for end in range(start + 2, min(start + _LONGEST_VALUE, len(words)) + 1):
            if stems[start:end] in phrases:
                masked[start:end] = [VALUE] * (end - start)
    return tuple(word for word, _ in groupby(masked))


def _stem(word: str) -> str:
    return word.lower().removesuffix("'s").removesuffix("\u2019s")


def _texts(value: Any, depth: int = 6) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list) and depth:
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item, depth - 1)
