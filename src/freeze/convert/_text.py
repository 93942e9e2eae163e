"""Picking an option by its name, and a piece out of a longer text."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TypeVar

from freeze.convert._reading import refusal, shown
from freeze.errors import ConversionError

T = TypeVar("T", bound=str)

# An option that adds one of these to the text means the opposite of it.
_NEGATIONS = frozenset({"no", "non", "not", "never", "without"})


def choose(text: str, options: Sequence[T], *, known: Mapping[str, T] | None = None) -> T:
    """The one option that `text` means: by a `known` alias, by its spelling or by its words."""
    if not isinstance(text, str):
        raise refusal(text, "an option", "it is not text")
    kind = f"one of {shown(list(options))}"
    found = list(dict.fromkeys(_matches(text, options, known or {})))
    if len(found) > 1:
        raise refusal(text, kind, f"it could be any of {shown(found)}")
    if not found or found[0] not in options:
        raise refusal(text, kind, "it matches none of them")
    return found[0]


def _matches(text: str, options: Sequence[T], known: Mapping[str, T]) -> list[T]:
    if text in known:
        return [known[text]]
    exact = [option for option in options if option == text]
    spelling, words = _spelling(text), _words(text)
    if exact or not words:
        return exact
    return (
        [option for alias, option in known.items() if _spelling(alias) == spelling]
        or [option for option in options if _spelling(option) == spelling]
        or [option for option in options if _words(option) == words]
        or [
            option
            for option in options
            if _words(option) > words and not (_words(option) - words) & _NEGATIONS
        ]
    )


@lru_cache(maxsize=1024)
def _tokens(text: str) -> tuple[str, ...]:
    """Words and numbers. Digits count, or "room 12" would be taken for "room 21"."""
    return tuple(re.findall(r"[^\W\d_]+[+#]*|\d+(?:[.,:/-]\d+)*", text.casefold()))


def _spelling(text: str) -> str:
    return "".join(_tokens(text))


@lru_cache(maxsize=1024)
def _words(text: str) -> frozenset[str]:
    return frozenset(map(_singular, _tokens(text)))


def _singular(word: str) -> str:
    if len(word) <= 3:
        return word
    if word.endswith("ies"):
        return f"{word[:-3]}y"
    if word.endswith(("sses", "xes", "ches", "shes")):
        return word[:-2]
    return word if word.endswith("ss") else word.removesuffix("s")


def extract(pattern: str, text: str, *, first: bool = False) -> str:
    """What the pattern's first group, or else the whole pattern, matches in `text`."""
    if not isinstance(text, str):
        raise refusal(text, "text", f"it is of type {type(text).__name__}")
    compiled = re.compile(pattern)
    pieces = (match[1 if compiled.groups else 0] for match in compiled.finditer(text))
    found: list[str] = list(dict.fromkeys(piece for piece in pieces if piece is not None))
    if not found:
        raise ConversionError(f"Nothing in {shown(text)} matches {pattern!r}.")
    if len(found) > 1 and not first:
        raise ConversionError(f"{pattern!r} matches each of {shown(found)} in {shown(text)}.")
    return found[0]
