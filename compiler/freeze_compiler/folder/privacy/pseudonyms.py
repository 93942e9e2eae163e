"""One made-up word for each sensitive one, wherever it stands.

Going word by word keeps what a graph derives: "Dear Ann" still follows from "Ann Lee". A pseudonym
is drawn from where its word first stands, not from the word, so guesses cannot be tried against it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, time
from decimal import Decimal
from pathlib import PurePath
from random import Random
from typing import Any
from uuid import UUID

from freeze.text.spellings import Spaced, Swap, readings, swapped, unescaped
from freeze.values import Frame, Record, Series
from freeze_compiler.evidence.sensitive import Marks, Path, leaves
from freeze_compiler.folder.privacy.words import (
    WEEKDAYS,
    WORD,
    cased_like,
    folded,
    is_in_date,
    made_up,
    telling,
    words,
)

_PHRASE = 3  # so many words of a sensitive text in a row give it away, however common each is
_GROUPED = r"\d{1,3}(?:[,_'\u00a0\u202f ]\d{3})+"  # as in 63,980
_NUMBER = re.compile(rf"(?<!\d)(?:{_GROUPED}|\d+)(?!\d)")

Fields = Mapping[str, Sequence[tuple[Path, Any]]]  # the leaves of each trace, by its id


@dataclass(frozen=True)
class Secret:
    mark: str
    text: str
    trace: str


def field_names(fields: Fields) -> set[str]:
    """The keys that name a field, where others are data, such as a person's name."""
    seen = Counter(key for own in fields.values() for key in {k for path, _ in own for k in path})
    return {key for key, runs in seen.items() if key.isidentifier() and (runs > 1 or key.islower())}


def secrets_in(fields: Fields, marks: Marks, names: set[str]) -> list[Secret]:
    """Each marked value, and the keys under a mark that are data rather than `names`."""

    def at(path: Path, value: Any, trace: str) -> Iterator[Secret]:
        for depth, part in enumerate([*path, as_text(value)]):
            if part and (depth == len(path) or part not in names):
                for mark in marks.covering(path[:depth])[:1]:
                    yield from (Secret(mark, reading, trace) for reading in unescaped(part))

    found = (one for trace, own in fields.items() for leaf in own for one in at(*leaf, trace))
    return list(dict.fromkeys(found))


class Pseudonyms:
    """`public` is text that goes into the folder anyway, and `constants` are the program's."""

    def __init__(
        self,
        marks: Marks,
        secrets: Iterable[Secret],
        public: Sequence[str],
        constants: Sequence[str],
        field_names: set[str],
    ) -> None:
        self.marks, self._field_names = marks, field_names
        self._public = "|".join(map(_spaced, public))
        self.secrets = [one for one in secrets if not self._is_public(one.text)]
        self._in_public = {word for text in (*public, *field_names) for word in words(text)}
        self._in_code = {word for text in constants for word in words(text)}
        self._telling = {word for one in self.secrets for word in telling(one.text)}
        self._shared = _shared(self.secrets)
        personal = {w.casefold() for w in self._telling - self._in_code} - self._shared
        self._kept = ({word.casefold() for word in self._in_code} - personal) | WEEKDAYS
        self._public_keys = {word.casefold() for word in self._in_public}
        self._in_any_case = {word.casefold() for word in self._telling} - self._public_keys
        self._phrases = {one for secret in self.secrets for one in _phrases(folded(secret.text))}
        numbers = (number for one in self.secrets for number in _NUMBER.findall(one.text))
        self._long_numbers = {
            "".join(pieces): pieces
            for pieces in map(words, numbers)
            if len(pieces) > 1 or pieces[0] in self._telling
        }
        self._regrouping = Spaced((one.text for one in self.secrets), any_case=True)
        self._fakes: dict[str, str] = {}
        self._taken = {word for one in self.secrets for word in folded(one.text)} | self._kept

    def needed_by(self, constant: str) -> Secret | None:
        """A secret that one of the program's constants holds, or a word that only it has."""
        for reading in readings(constant):
            own = set(words(reading)) & self._telling - self._in_public
            own = {word for word in own if word.casefold() not in self._shared}
            spaced, regrouped = _spaced(reading), dict(self._regrouping.find(reading))
            for secret in self.secrets:
                is_whole = len(secret.text) > 3 and _spaced(secret.text) in spaced
                if is_whole or secret.text in regrouped or own & set(words(secret.text)):
                    return secret
        return None

    def found_in(self, text: str) -> bool:
        found = {value for one in readings(text) for value, _ in self._regrouping.find(one)}
        return any(self.text(one) != one for one in found)

    def would_change(self, value: Any) -> bool:
        """Whether a value, or a key in it, still holds a sensitive word."""
        found = (text for path, leaf in leaves(value, ()) for text in (*path, as_text(leaf)))
        return any(self.text(text) != text for text in set(found) - self._field_names if text)

    def draw(self, trace: str, attempt: int, *, near: bool) -> list[str]:
        """Make up the words that this trace is the first to have, and list them."""
        own = (word for one in self.secrets if one.trace == trace for word in words(one.text))
        drawn = []
        for number, word in enumerate(own):
            if (key := word.casefold()) not in self._fakes and key not in self._kept:
                random = Random(f"{trace} {number} {attempt}")
                tries = [made_up(word, random, near=near) for _ in range(20)]
                unused = (fake for fake in tries if fake not in self._taken)
                self._fakes[key] = next(unused, None) or max(tries, key=key.__ne__)
                self._taken.add(self._fakes[key])
                drawn.append(key)
        return drawn

    def forget(self, drawn: list[str]) -> None:
        self._taken -= {self._fakes.pop(word) for word in drawn}
        self._taken |= {word for one in self.secrets for word in folded(one.text)}

    def shown_in(self, text: str) -> list[str]:
        """The pseudonyms in a text that would stand out in a real run's data."""
        texts = {one.text for one in self.secrets if 3 <= len(one.text) <= 60} | self._telling
        spaced, fakes = _spaced(text), {self.text(one, whole=True) for one in texts} - texts
        return sorted(fake for fake in fakes if _spaced(fake) in spaced)

    def made_up_in(self, text: str) -> list[str]:
        """The made-up words in a text. A short one is as likely there by chance."""
        own = set(folded(text)) - self._public_keys
        return sorted(word for word in own & set(self._fakes.values()) if len(word) > 2)

    def value(self, value: Any, path: Path = ()) -> Any:
        """With pseudonyms for all of a marked field, and for what is known of one elsewhere."""
        if isinstance(value, Frame | Series):
            return value.changed(lambda cells: self.value(cells, path))
        if isinstance(value, dict):
            return (Record if isinstance(value, Record) else dict)(
                (self._key(key, path), self.value(item, (*path, str(key))))
                for key, item in dict.items(value)
            )
        if isinstance(value, list | tuple | set | frozenset):
            return type(value)(self.value(item, path) for item in value)
        if (text := as_text(value)) is None:
            return value
        whole = bool(self.marks.covering(path)) and not self._is_public(text)
        fake = self.text(text, whole=whole)
        return value if fake == text else _like(value, fake)

    def text(self, text: str, *, whole: bool = False) -> str:
        """`whole` says that all of it is sensitive, and not only what is known to be."""

        def find(reading: str) -> Iterator[Swap]:
            yield from self._regrouped_values(reading)
            yield from self._words(reading, whole=whole and reading in plainly)

        plainly = unescaped(text)[-1:] if whole else []
        return _NUMBER.sub(self._regrouped, swapped(text, find))

    def _regrouped_values(self, text: str) -> Iterator[Swap]:
        """Values that stand in other groups than their own, as a phone number often does."""
        for value, places in self._regrouping.find(text):
            if folded(text[places[0] : places[-1] + 1]) != folded(value):
                fake = "".join(self._fakes.get(word, word) for word in folded(value))
                new = dict(zip(reversed(places), reversed(fake), strict=False))
                for word in WORD.finditer(text, places[0], places[-1] + 1):
                    letters = "".join(new.get(at, text[at]) for at in range(*word.span()))
                    yield Swap(*word.span(), cased_like(letters, word[0]))

    def _words(self, text: str, *, whole: bool) -> Iterator[Swap]:
        found = [one for one in WORD.finditer(text) if one[1]]
        keys = tuple(one[1].casefold() for one in found)
        covered = {
            place
            for size in range(2, _PHRASE + 1)
            for start in range(len(keys) - size + 1)
            if keys[start : start + size] in self._phrases
            for place in range(start, start + size)
        }
        for place, (one, key) in enumerate(zip(found, keys, strict=True)):
            tells = one[1] in self._telling and one[1] not in self._in_public
            is_secret = whole or tells or key in self._in_any_case or place in covered
            if is_secret and key in self._fakes and not is_in_date(keys, place):
                yield Swap(*one.span(), cased_like(self._fakes[key], one[1]))

    def call(self, call: Any) -> Any:
        """Of any dataclass that has a call's tool, arguments, result and error."""
        arguments, result = self.value([call.arguments, call.result], (call.tool,))
        return replace(call, arguments=arguments, result=result, error=self.value(call.error))

    def short_numbers(self, trace: str) -> dict[str, str]:
        """A run's marked numbers that `text` leaves, as too common to tell anything in prose."""
        own = (one.text for one in self.secrets if one.trace == trace)
        short = (text for text in own if re.fullmatch(r"\d{2,3}", text))
        return {text: self.text(text, whole=True) for text in short}

    def _regrouped(self, number: re.Match[str]) -> str:
        """The pseudonym of a number that is written with other separators than it had."""
        written = words(number[0])
        if (pieces := self._long_numbers.get("".join(written), written)) == written:
            return number[0]
        digits = iter("".join(self._fakes.get(piece, piece) for piece in pieces))
        return re.sub(r"\d", lambda _: next(digits), number[0])

    def _key(self, key: Any, path: Path) -> Any:
        return key if key in self._field_names else self.value(key, path)

    def _is_public(self, text: str) -> bool:
        return _spaced(text) in self._public and (len(text) > 3 or not text.isdigit())


def as_text(value: Any) -> str | None:
    """None for what has too few values to be given another, such as True."""
    if isinstance(value, bool | None):
        return None
    if isinstance(value, bytes):
        return value.decode("latin-1")
    if isinstance(value, date | time):
        return value.isoformat()[:19]
    return str(value) if isinstance(value, str | int | float | Decimal | PurePath | UUID) else None


def _like(value: Any, text: str) -> Any:
    """The text as a value of the same type."""
    if isinstance(value, bytes):
        return text.encode("latin-1", "replace")
    if isinstance(value, UUID):
        return UUID(int=Random(text).getrandbits(128), version=4)
    try:
        if not isinstance(value, date | time):
            return type(value)(text)
        moment = type(value).fromisoformat(text)
    except (ArithmeticError, ValueError):  # such as 1e-07 with another letter
        return type(value).min if isinstance(value, date | time) else type(value)(1)
    zone = getattr(value, "tzinfo", None)
    return moment.replace(tzinfo=zone) if zone else moment  # type: ignore[call-arg]


def _spaced(text: str) -> str:
    return f" {' '.join(folded(text))} "


def _phrases(keys: tuple[str, ...]) -> list[tuple[str, ...]]:
    return [keys[start : start + _PHRASE] for start in range(max(len(keys) - _PHRASE, 0) + 1)]


def _shared(secrets: list[Secret]) -> set[str]:
    """Words that several values of one field have, such as a mail domain, and so name nobody."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for mark, keys in {(one.mark, folded(one.text)) for one in secrets}:
        counts[mark].update(set(keys))
    return {word for count in counts.values() for word, times in count.items() if times > 1}
