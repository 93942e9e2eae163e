"""Infers a template from several requests, and from what their runs gave to tools."""

import calendar
import keyword
import operator
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import count, pairwise, takewhile

from freeze.adapters.logs.runs import LogError
from freeze.adapters.logs.templates import assembled, fits, fixed
from freeze.tools.foreign.described import python_name
from freeze.tools.task import pieces

Arguments = Mapping[str, str]  # each value that a run passed to a tool, and its parameter's name
Slot = list[str]  # its value in each request

# A word keeps its inner punctuation, so that a date, an amount or an address is one.
_TOKEN = re.compile(r"\w+(?:[-.,:/@+'\u2019]\w+)*?(?='s\b)|\w+(?:[-.,:/@+'\u2019]\w+)*|\S")
_FILLER = re.compile("|an?|and|as|at|by|for|from|i[nst]|its|my|o[fnr]|our|that|the|this|to|with")
_NO_NOUNS = re.compile(
    r"about|after|before|between|both|last|next|past|since|than|until|under|all|any|are|was|has"
    r"|have|me|them|s|\w+(ed|ing)"
)
_MONTH = f"(?:{'|'.join(calendar.month_name[1:])})"
_SHAPES = {
    "date": rf"{_MONTH} \d\d?\w*|\d\d?\w* {_MONTH}|\d{{4}}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{{2,4}}",
    "day": "|".join(calendar.day_name),
    "time": r"\d\d?:\d\d( ?[ap]m)?|\d\d? ?[ap]m",
    "email": r"\S+@\S+",
}
_LONGEST_NAME = 4  # words
_ENOUGH = 4  # requests, to show what a slot's values are like
_MOST = 0.7


def infer(requests: Sequence[str], arguments: Sequence[Arguments]) -> str:
    """The text that all requests share, with a slot wherever they differ."""
    if len(set(requests)) < 2:
        raise LogError(
            "A template cannot be inferred from one request. Give logs of several, or write the "
            "template in a task and name it with --task."
        )
    passed = [{value.lower(): name for value, name in it.items()} for it in arguments]
    texts, slots = _aligned(requests)  # fixed text and slots take turns
    for index in reversed(range(len(slots))):
        _part_at_word(texts, slots, index)
    while _join_neighbours(texts, slots, passed):
        pass
    if _is_filler(" ".join(texts)):
        raise LogError(
            f"These requests share too few words to be of one task, as with {requests[0]!r} and "
            f"{next(it for it in requests if it != requests[0])!r}. Find the tasks with "
            "`freeze mine`, or import one task at a time."
        )
    for index in reversed(range(len(slots))):
        if not _parameter(slots[index], passed):
            _widen(texts, slots, index, passed)
            _part_at_spaces(texts, slots, index, passed)
    return assembled(texts, _names(texts, slots, passed))


def infer_or_whole(requests: Sequence[str], arguments: Sequence[Arguments]) -> str:
    """A template that most of the requests fit. At worst, that is one slot for all of the text."""
    if len(set(requests)) == 1:
        return fixed(requests[0])
    with suppress(LogError):
        template = infer(requests, arguments)
        words = len(" ".join(pieces(template)[0]).split())
        is_chance = words < _LONGEST_NAME and any(len(it.split()) > 4 * words for it in requests)
        if not is_chance and sum(fits(template, it) for it in requests) >= _MOST * len(requests):
            return template
    return "{request}"


def _aligned(requests: Sequence[str]) -> tuple[list[str], list[Slot]]:
    found = [[*_TOKEN.finditer(it)] for it in requests]
    tokens = [[match[0] for match in each] for each in found]
    shared = tokens[0]
    for other in tokens[1:]:  # an empty token stands where some were dropped
        kept = {i for i, _ in _matches(shared, other)}
        shared = [it * (i in kept) for i, it in enumerate(shared) if kept & {i, i - 1}]
    gaps = []
    for request, own, matches in zip(requests, tokens, found, strict=True):
        edges = [0, *(it for j in _places(shared, own) for it in matches[j].span()), len(request)]
        gaps.append([request[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True)])
    texts, slots = [""], list[Slot]()
    for values, token in zip(zip(*gaps, strict=True), [*filter(None, shared), ""], strict=True):
        if len(set(values)) == 1:
            texts[-1] += values[0] + token
            continue
        before = _space(values)
        after = _space([it[len(before) :][::-1] for it in values])[::-1]
        slots.append([it[len(before) : len(it) - len(after)] for it in values])
        texts[-1] += before
        texts.append(after + token)
    return texts, slots


def _space(values: Sequence[str]) -> str:
    """That with which they all start."""
    columns = ("".join(set(it)) for it in zip(*values, strict=False))
    return "".join(takewhile(lambda it: len(it) == 1 and it.isspace(), columns))


def _matches(ours: list[str], theirs: list[str]) -> Iterator[tuple[int, int]]:
    """The common ends are set aside first, which keeps a long prompt quick."""
    head = _common(ours, theirs)
    tail = _common(ours[head:][::-1], theirs[head:][::-1])
    a, b = len(ours) - tail, len(theirs) - tail
    middle = SequenceMatcher(None, ours[head:a], theirs[head:b])
    blocks = [(head + i, head + j, size) for i, j, size in middle.get_matching_blocks()]
    for i, j, size in ((0, 0, head), *blocks, (a, b, tail)):
        yield from ((i + step, j + step) for step in range(size))


def _common(ours: list[str], theirs: list[str]) -> int:
    return sum(1 for _ in takewhile(bool, map(operator.eq, ours, theirs)))


def _places(shared: list[str], tokens: list[str]) -> list[int]:
    """Where each shared token is among a request's own."""
    places, wanted = [j for _, j in _matches(shared, tokens)], [*filter(None, shared)]
    if len(places) < len(wanted):  # the longest match misled; the earliest always serves
        rest = iter(enumerate(tokens))
        return [next(j for j, it in rest if it == token) for token in wanted]
    return places


def _part_at_word(texts: list[str], slots: list[Slot], index: int) -> None:
    """In "a and b" and "b and a", the longest match is a value, and hides the word between."""
    values = slots[index]
    for between in (f" {word} " for word in values[0].split()):
        if len(set(values)) >= _ENOUGH - 1 and all(it.count(between) == 1 for it in values):
            sides = zip(*(it.split(between) for it in values), strict=True)
            slots[index : index + 1] = map(list, sides)
            texts.insert(index + 1, between)
            return


def _join_neighbours(texts: list[str], slots: list[Slot], passed: Sequence[Arguments]) -> bool:
    """Slots are one if tools got them as one, or if small words part them only by chance."""
    for index in range(1, len(slots)):
        pair = slots[index - 1 : index + 1]
        whole = [texts[index].join(it) for it in zip(*pair, strict=True)]
        if any(_parameter(it, passed) or slots.count(it) > 1 for it in pair):
            continue
        longest = [max(len(value.split()) for value in it) for it in pair]
        is_prose = max(longest) > _LONGEST_NAME and (len(whole) < _ENOUGH or min(longest) > 2)
        if _parameter(whole, passed) or (is_prose and _is_filler(texts[index])):
            slots[index - 1 : index + 1] = [whole]
            del texts[index]
            return True
    return False


def _widen(texts: list[str], slots: list[Slot], index: int, passed: Sequence[Arguments]) -> None:
    """Values may share a part by chance: all dates a month, or all titles their first word."""
    before, values, after = texts[index], slots[index], texts[index + 1]
    if slots.count(values) > 1:
        return
    # A word is left between two slots, to tell them apart by.
    starts = [it.start() for it in _TOKEN.finditer(before)][index > 0 :][-_LONGEST_NAME:]
    ends = [it.end() for it in _TOKEN.finditer(after)][
        : len(after) if index + 1 == len(slots) else -1
    ]
    for start in (len(before), *starts[::-1]):
        for end in (0, *ends[:_LONGEST_NAME]):
            wider = [f"{before[start:]}{it}{after[:end]}" for it in values]
            if _parameter(wider, passed) or _shape(wider) == "date":
                texts[index : index + 2], slots[index] = [before[:start], after[end:]], wider
                return


def _part_at_spaces(
    texts: list[str], slots: list[Slot], index: int, passed: Sequence[Arguments]
) -> None:
    """Each word is a slot if tools got each, or if the middle one is a choice: "May before 2"."""
    words = [it.split(" ") for it in slots[index]]
    if len({*map(len, words)}) > 1 or _parameter(slots[index], passed):
        return
    parts = [[*column] for column in zip(*words, strict=True)]
    kinds = [len(set(it)) for it in parts]
    is_choice = len(parts) == 3 and kinds[1] == 2 < min(kinds[::2]) and "".join(parts[1]).islower()
    if is_choice or all(_parameter(it, passed) for it in parts):
        slots[index : index + 1] = parts
        texts[index + 1 : index + 1] = [" "] * (len(parts) - 1)


def _is_filler(text: str) -> bool:
    return all(_FILLER.fullmatch(word) for word in re.findall(r"\w+", text.lower()))


def _names(texts: list[str], slots: list[Slot], passed: Sequence[Arguments]) -> list[str]:
    named: dict[tuple[str, ...], str] = {}
    for (before, after), values in zip(pairwise(texts), slots, strict=True):
        near = re.findall(r"\b([^\W\d]+)[^\w.!?]*$", before[-50:])
        if re.search(r"\b(an?|the|my|our) $", before) or all(it[:1].isdigit() for it in values):
            near += re.findall(r"^ ([^\W\d]+)", after)
        words = (it for it in map(str.lower, near) if not keyword.iskeyword(it))
        nouns = [it for it in words if not (_is_filler(it) or _NO_NOUNS.fullmatch(it))]
        stem = _parameter(values, passed) or _shape(values) or (*nouns, "value")[0]
        options = (python_name(f"{stem}_{n}" if n > 1 else stem) for n in count(1))
        named.setdefault(tuple(values), next(it for it in options if it not in named.values()))
    return [named[tuple(values)] for values in slots]


def _shape(values: Slot) -> str | None:
    """A bare hour is a time only among others that show it."""
    if any(":" in it for it in values):
        values = [it for it in values if not it.isdigit()]
    forms = _SHAPES.items()
    return next(
        (name for name, form in forms if all(re.fullmatch(form, it) for it in values)), None
    )


def _parameter(values: Slot, passed: Sequence[Arguments]) -> str | None:
    """The parameter that took the slot's value, if one did in most runs that gave any."""
    pairs = zip(map(str.lower, values), passed, strict=True)
    votes = Counter(it[value] for value, it in pairs if value in it)
    return votes.most_common(1)[0][0] if 2 * votes.total() > sum(map(bool, passed)) else None
