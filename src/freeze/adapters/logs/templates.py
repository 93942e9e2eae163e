"""Between whole requests and a template: infers one from several, and reads a request by one."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import count, pairwise

from freeze.adapters.logs.runs import LogError
from freeze.tools.described import python_name
from freeze.tools.task import pieces

# A word keeps its inner punctuation, so that a date, an amount or an address is one.
_TOKEN = r"\w+(?:[-.,:/@+'\u2019]\w+)*|\s+|."
_FILLER = re.compile("|an?|and|as|at|by|for|from|i[nst]|its|my|o[fnr]|our|that|the|this|to|with")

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
    _join_neighbours(texts, slots, arguments)
    if all(_FILLER.fullmatch(word) for word in re.findall(r"\w+", " ".join(texts).lower())):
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
    """A value that reached a tool is one token, though it may share a word with the others."""
    own = [it for it in passed if it in request and not all(it in other for other in requests)]
    whole = [rf"(?<!\w){re.escape(it)}(?![-.,:/@]?\w)" for it in sorted(own, key=len, reverse=True)]
    return re.findall("|".join([*whole, _TOKEN]), request, re.DOTALL)


def _matches(ours: list[str], theirs: list[str]) -> Iterator[tuple[int, int]]:
    for i, j, size in SequenceMatcher(None, ours, theirs, autojunk=False).get_matching_blocks():
        yield from ((i + step, j + step) for step in range(size))


def _gaps(shared: list[str], tokens: list[str]) -> list[str]:
    """The request's own text before each shared token, and after the last."""
    places = [j for _, j in _matches(shared, tokens)]
    if len(places) < len(shared):  # the longest match misled; the earliest always serves
        rest = iter(enumerate(tokens))
        places = [next(j for j, it in rest if it == token) for token in shared]
    return ["".join(tokens[a + 1 : b]) for a, b in pairwise([-1, *places, len(tokens)])]


def _join_neighbours(texts: list[str], slots: list[list[str]], passed: Sequence[Arguments]) -> None:
    """Slots with only a space between them are one, unless tools took them as single words."""
    for index in range(len(slots) - 1, 0, -1):
        pair = slots[index - 1 : index + 1]
        apart = all(_parameter(it, passed) and " " not in "".join(it) for it in pair)
        if texts[index].isspace() and not apart:
            between = texts.pop(index)
            slots[index - 1 : index + 1] = [[between.join(it) for it in zip(*pair, strict=True)]]


def _names(texts: list[str], slots: list[list[str]], passed: Sequence[Arguments]) -> list[str]:
    named: dict[tuple[str, ...], str] = {}
    for before, values in zip(texts, slots, strict=False):
        word = "".join(re.findall(r"[^\W\d]+", before.lower())[-1:])
        stem = _parameter(values, passed) or ("value" if _FILLER.fullmatch(word) else word)
        options = (python_name(f"{stem}_{n}" if n > 1 else stem) for n in count(1))
        named.setdefault(tuple(values), next(it for it in options if it not in named.values()))
    return [named[tuple(values)] for values in slots]


def _parameter(values: list[str], passed: Sequence[Arguments]) -> str | None:
    """The parameter that took the slot's value in most runs."""
    votes = Counter(it[value] for value, it in zip(values, passed, strict=True) if value in it)
    return next((name for name, runs in votes.most_common(1) if 2 * runs > len(values)), None)
