"""Between whole requests and a template: infers one from several, and reads a request by one."""

import operator
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import count, pairwise, takewhile

from freeze.adapters.logs.runs import LogError
from freeze.tools.described import python_name
from freeze.tools.task import pieces

# A word keeps its inner punctuation, so that a date, an amount or an address is one.
_TOKEN = r"\w+(?:[-.,:/@+'\u2019]\w+)*|\s+|."
_FILLER = re.compile("|an?|and|as|at|by|for|from|i[nst]|its|my|o[fnr]|our|that|the|this|to|with")
_RELATIONS = {"about", "after", "before", "last", "next", "past", "since", "than", "until", "under"}
_LONGEST_NAME = 4  # words

Arguments = Mapping[str, str]  # each value that a run passed to a tool, and its parameter's name


def infer(requests: Sequence[str], arguments: Sequence[Arguments]) -> str:
    """The text that all requests share, with a slot wherever they differ."""
    if len(set(requests)) < 2:
        raise LogError(
            "A template cannot be inferred from one request. Give logs of several, or write the "
            "template in a task and name it with --task."
        )
    tokens = [
        _tokens(text, passed, requests) for text, passed in zip(requests, arguments, strict=True)
    ]
    shared = tokens[0]
    for other in tokens[1:]:
        shared = [shared[i] for i, _ in _matches(shared, other)]
    gaps = [_gaps(shared, each) for each in tokens]
    # Fixed text and slots take turns. A slot is its value in each request.
    texts, slots = [""], list[list[str]]()
    for values, token in zip(zip(*gaps, strict=True), [*shared, ""], strict=True):
        if any(values):
            slots.append(list(values))
            texts.append("")
        texts[-1] += token
    while _join_neighbours(texts, slots, arguments):
        pass
    if _is_filler(" ".join(texts)):
        raise LogError(
            f"These requests share too few words to be of one task, as with {requests[0]!r} and "
            f"{next(it for it in requests if it != requests[0])!r}. Import one task at a time."
        )
    names = _names(texts, slots, arguments)
    fixed = [text.replace("{", "{{").replace("}", "}}") for text in texts]
    return fixed[0] + "".join(f"{{{n}}}{text}" for n, text in zip(names, fixed[1:], strict=True))


def read(template: str, request: str) -> dict[str, str]:
    """The inputs with which the template gives this request. Raises LogError."""
    texts, names = pieces(template.strip())
    forwards = _cut(texts, request)
    backwards = _cut([text[::-1] for text in texts[::-1]], request[::-1])
    readings = []
    for values in (forwards, backwards and [value[::-1] for value in backwards[::-1]]):
        inputs = dict(zip(names, values or (), strict=False))
        if values == [inputs.get(name) for name in names] and inputs not in readings:
            readings.append(inputs)
    if not readings:
        raise LogError(f"has a request that does not fit the template: {request[:300]!r}.")
    if readings[1:]:
        raise LogError(
            f"has a request that fits the template both as {readings[0]} and as {readings[1]}. "
            "Make those slots one."
        )
    return readings[0]


def _cut(texts: list[str], request: str) -> list[str] | None:
    """What lies between the fixed texts, with each of them placed as early as it can be."""
    if len(texts) == 1:
        return [] if texts == [request] else None
    start, end = len(texts[0]), len(request) - len(texts[-1])
    if not (request.startswith(texts[0]) and request.endswith(texts[-1]) and start <= end):
        return None
    values = []
    for text in texts[1:-1]:
        if (found := request.find(text, start, end)) < 0:
            return None
        values.append(request[start:found])
        start = found + len(text)
    return [*values, request[start:end]]


def _tokens(request: str, passed: Arguments, requests: Sequence[str]) -> list[str]:
    """A value that reached a tool is one token, unless it is a text made from another such."""
    own = [it for it in passed if it in request and not all(it in other for other in requests)]
    own = [it for it in own if not any(f" {part} " in f" {it} " for part in own if part != it)]
    whole = [rf"(?<!\w){re.escape(it)}(?![-.,:/@]?\w)" for it in sorted(own, key=len, reverse=True)]
    return re.findall("|".join([*whole, _TOKEN]), request, re.DOTALL)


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


def _gaps(shared: list[str], tokens: list[str]) -> list[str]:
    """The request's own text before each shared token, and after the last."""
    places = [j for _, j in _matches(shared, tokens)]
    if len(places) < len(shared):  # the longest match misled; the earliest always serves
        rest = iter(enumerate(tokens))
        places = [next(j for j, it in rest if it == token) for token in shared]
    return ["".join(tokens[a + 1 : b]) for a, b in pairwise([-1, *places, len(tokens)])]


def _join_neighbours(texts: list[str], slots: list[list[str]], passed: Sequence[Arguments]) -> bool:
    """Slots are one if only a space parts them, or small words that long texts share by chance."""
    for index in range(1, len(slots)):
        pair = slots[index - 1 : index + 1]
        apart = all(_parameter(it, passed) and " " not in "".join(it) for it in pair)
        is_prose = not all(_parameter(it, passed) for it in pair) and any(
            len(value.split()) > _LONGEST_NAME for it in pair for value in it
        )
        if (texts[index].isspace() and not apart) or (is_prose and _is_filler(texts[index])):
            between = texts.pop(index)
            slots[index - 1 : index + 1] = [[between.join(it) for it in zip(*pair, strict=True)]]
            return True
    return False


def _is_filler(text: str) -> bool:
    return all(_FILLER.fullmatch(word) for word in re.findall(r"\w+", text.lower()))


def _names(texts: list[str], slots: list[list[str]], passed: Sequence[Arguments]) -> list[str]:
    named: dict[tuple[str, ...], str] = {}
    for (before, after), values in zip(pairwise(texts), slots, strict=True):
        near = re.findall(r"([^\W\d]+)\W*$", before[-50:]) + re.findall(r"^ ([^\W\d]+)", after)
        nouns = [it for it in map(str.lower, near) if not (_is_filler(it) or it in _RELATIONS)]
        stem = _parameter(values, passed) or (*nouns, "value")[0]
        options = (python_name(f"{stem}_{n}" if n > 1 else stem) for n in count(1))
        named.setdefault(tuple(values), next(it for it in options if it not in named.values()))
    return [named[tuple(values)] for values in slots]


def _parameter(values: list[str], passed: Sequence[Arguments]) -> str | None:
    """The parameter that took the slot's value in most runs."""
    votes = Counter(it[value] for value, it in zip(values, passed, strict=True) if value in it)
    return next((name for name, runs in votes.most_common(1) if 2 * runs > len(values)), None)
