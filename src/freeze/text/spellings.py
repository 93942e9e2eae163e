"""Finds a value in text however it is spelt: escaped, quoted, encoded or spaced.

Rather than list the spellings of a value, this reads the text as a program would, layer by layer,
and lets a finder look at each reading. Secrets and sensitive fields both go through here.
"""

import base64
import html
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache, partial
from itertools import pairwise
from typing import NamedTuple


class Swap(NamedTuple):
    start: int
    end: int
    new: str


Finder = Callable[[str], Iterable[Swap]]

_DEEPEST = 4  # layers of escapes, as in a URL in JSON in a repr
_DISTINCT = 6  # so many characters in a row are not there by chance
_PHONE = 9  # the last digits of a number, which stay the same whatever prefix is dialled
_ESCAPE = re.compile(
    r"""(?P<byte>%|=|\\x)(?:  # one character's bytes, in a URL, a mail or a repr
        [c-dC-D]\w(?P=byte)[89abAB]\w | [eE]\w(?:(?P=byte)[89abAB]\w){2}
        | [fF][0-4](?:(?P=byte)[89abAB]\w){3} | [0-9a-fA-F]{2})
    | \\u[dD][89abAB]\w\w\\u[dD]\w{3} | \\u\w{4} | \\U\w{8} | \\[^xuU]
    | &\#?\w{1,31}; | =\r?\n | [A-Za-z\u0400-\u04ff][\u0300-\u036f]+""",
    re.VERBOSE | re.ASCII,
)
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f"}
_WORD, _HEX = re.compile("[A-Za-z][a-z]*"), re.compile("(?:[0-9a-fA-F]{2})+")
_LEGIBLE = r"[^\x00-\x08\x0e-\x1f\x7f-\x9f\udc80-\udcff]"
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_FIGURE = re.compile(r"(?<![\d.])\d+\.\d+(?!\.?\d)|\d+")  # a day such as 4.3.2025 is three
_LONGEST_PATH = 2000
_SEPARATORS, _PIECE = re.compile(r"[\W_]+"), re.compile(r"[^\W_]")


def swapped(text: str, find: Finder, *, shortest: int = 3, depth: int = 2) -> str:
    """The text with the swaps that `find` asks for in any reading of it. The rest keeps its form.

    `find` finds nothing of fewer than `shortest` characters.
    """
    new = _under_escapes(layers := unescaped(text), find)
    if not depth:
        return new
    inside = partial(swapped, find=find, shortest=shortest, depth=depth - 1)
    layers = layers if new == text else unescaped(new)
    return _under_escapes(layers, partial(_in_packed, inside, shortest))


def readings(text: str) -> list[str]:
    """The text, and all that it may stand for."""
    seen: dict[str, None] = {}

    def note(reading: str) -> list[Swap]:
        seen[reading] = None
        return []

    swapped(text, note)
    return list(seen)


def masked(text: str, masks: Mapping[str, str]) -> str:
    """The text with each of these values replaced by its mask."""
    find, shortest = _masker(tuple(masks.items()))
    return swapped(text, find, shortest=shortest) if len(text) >= shortest else text


def unescaped(text: str) -> list[str]:
    """The text, and what is under each layer of its escapes."""
    layers = [text]
    for _ in range(_DEEPEST):
        text = _ESCAPE.sub(lambda found: _meaning(found[0], found["byte"]), text)
        if text == layers[-1]:
            break
        layers.append(text)
    return layers


def figures(text: str) -> Counter[str]:
    """The numbers in a text, so that 1,250.50 is 1250.5, and 2025-03-04 has the 4 of 4 March."""
    numbers = _FIGURE.findall(_THOUSANDS.sub("", text))
    return Counter((it.rstrip("0").rstrip(".") if "." in it else it).lstrip("0") for it in numbers)


class Spaced:
    """Finds values by their letters and digits alone, however those are grouped."""

    def __init__(self, values: Iterable[str], *, any_case: bool = False) -> None:
        self._any_case = any_case
        self._by_head: dict[str, dict[str, str]] = defaultdict(dict)
        for value in values:
            bare = self._bare(value)
            for form in (bare, bare[-_PHONE:] if any_case and bare.isdigit() else bare):
                if len(form) >= _DISTINCT:
                    self._by_head[form[:_DISTINCT]][form] = value

    def find(self, text: str) -> Iterator[tuple[str, list[int]]]:
        """Each value that is there, with the places of its characters, or of its last ones."""
        bare = self._bare(text)
        heads: Iterable[str] = self._by_head
        if len(self._by_head) > len(bare):
            heads = dict.fromkeys(bare[at : at + _DISTINCT] for at in range(len(bare)))
        places: list[int] = []
        for head in (it for it in heads if it in self._by_head and it in bare):
            for form, value in self._by_head[head].items():
                at = bare.find(form)
                while at >= 0:
                    places = places or [one.start() for one in _PIECE.finditer(text)]
                    own = places[at : at + len(form)]
                    if _is_no_accident(text, own):
                        yield value, own
                    at = bare.find(form, at + 1)

    def _bare(self, text: str) -> str:
        bare = _SEPARATORS.sub("", text)
        return bare.replace("\u0130", "i").lower() if self._any_case else bare  # of one length


def _is_no_accident(text: str, places: list[int]) -> bool:
    """A value must not be strewn far apart, nor a short one be a part of a longer word."""
    start, end = places[0], places[-1] + 1
    beside = text[start - 1 : start] + text[end : end + 1]
    return end - start <= 2 * len(places) and (len(places) >= _PHONE or not _PIECE.search(beside))


@lru_cache(maxsize=32)
def _masker(pairs: tuple[tuple[str, str], ...]) -> tuple[Finder, int]:
    masks = {reading: mask for value, mask in pairs for reading in unescaped(value) if reading}
    # A form writes a space as a plus, and SQL and CSV double a quote.
    loose: dict[str, str] = {" ": "[ +]", "'": "'{1,4}", '"': '"{1,4}'}
    exact = {
        re.compile("".join(loose.get(it) or re.escape(it) for it in value)): mask
        for value, mask in masks.items()
    }
    spaced = Spaced(masks)

    def find(text: str) -> Iterator[Swap]:
        for pattern, mask in exact.items():
            yield from (Swap(*found.span(), mask) for found in pattern.finditer(text))
        yield from (Swap(at[0], at[-1] + 1, masks[value]) for value, at in spaced.find(text))

    lengths = (len(_SEPARATORS.sub("", value)) or len(value) for value in masks)
    return find, min(lengths, default=1)


def _applied(text: str, swaps: Iterable[Swap]) -> str:
    """Of two swaps that overlap, the one that covers the other wins; or else, both are made."""
    pieces, done = [], 0
    for start, end, new in sorted(swaps, key=lambda it: (it.start, -it.end)):
        if end > done:
            pieces += [text[done:start], new]
            done = end
    return "".join([*pieces, text[done:]])


def _under_escapes(layers: list[str], find: Finder) -> str:
    """The first layer, with the swaps that `find` asks for in any."""
    swaps = list(find(layers[-1]))
    for layer in reversed(layers[:-1]):
        swaps = [*(_before_unescaping(layer, swaps) if swaps else ()), *find(layer)]
    return _applied(layers[0], swaps)


def _before_unescaping(text: str, swaps: list[Swap]) -> Iterator[Swap]:
    """Swaps in the layer under this text, as swaps in this text."""
    sources: list[tuple[int, int]] = []  # for each character of that layer
    done = 0
    for found in _ESCAPE.finditer(text):
        if (meant := _meaning(found[0], found["byte"])) != found[0]:
            sources += pairwise(range(done, found.start() + 1))
            sources += [found.span()] * len(meant)
            done = found.end()
    sources += pairwise(range(done, len(text) + 1))
    return (Swap(sources[start][0], sources[end - 1][1], new) for start, end, new in swaps)


@lru_cache(maxsize=4096)
def _meaning(escape: str, before_byte: str | None) -> str:
    try:
        if before_byte:
            raw = bytes.fromhex(escape.replace(before_byte, ""))
            return raw.decode("latin-1" if len(raw) == 1 else "utf-8")
        if escape.startswith(("\\u", "\\U")):
            halves = escape.encode().decode("unicode_escape")
            return halves.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    except ValueError:
        return escape
    match escape[0]:
        case "\\":
            return _CONTROLS.get(escape[1], escape[1])
        case "&":
            return html.unescape(escape)
        case "=":
            return ""  # a mail's soft line break
    return unicodedata.normalize("NFC", escape)


def _in_packed(change: Callable[[str], str], shortest: int, text: str) -> Iterator[Swap]:
    """Swaps each stretch of base64 or hex for one that holds the changed text."""

    def changed(raw: bytes) -> bytes:
        content = raw.decode(errors="surrogateescape")
        # Amid other bytes, a few legible ones are there by chance.
        legible = _legible_from(max(shortest, min(_DISTINCT, len(content))))
        new = legible.sub(lambda found: change(found[0]), content)
        return new.encode(errors="surrogateescape")

    for found in _packed_from(shortest).finditer(text):
        if not _WORD.fullmatch(found[0]) and (new := _repacked(found[0], changed)) != found[0]:
            yield Swap(*found.span(), new)


def _repacked(token: str, change: Callable[[bytes], bytes]) -> str:
    if _HEX.fullmatch(token) and (new := change(raw := bytes.fromhex(token))) != raw:
        return new.hex()
    if "/" in token and len(token) <= _LONGEST_PATH:  # perhaps a URL's path
        token = "/".join(_repacked(part, change) for part in token.split("/"))
    digits = "".join(token.split()).rstrip("=")
    signs = b"-_" if re.search("[-_]", digits) else b"+/"
    for skipped in range(min(4, len(digits) - 3)):  # it may follow on a prefix
        body = digits[skipped:]
        body, spare = (body[:-1], body[-1]) if len(body) % 4 == 1 else (body, "")
        raw = base64.b64decode(body.replace("-", "+").replace("_", "/") + "==")
        if (new := change(raw)) != raw:
            body = base64.b64encode(new, signs).decode()
            is_bare = len(digits[skipped:]) % 4 and not token.endswith("=")
            return digits[:skipped] + (body.rstrip("=") if is_bare else body) + spare
    return token


@lru_cache
def _packed_from(length: int) -> re.Pattern[str]:
    digit = r"[\w+/-]"
    lines = rf"(?>(?:{digit}{{60,}}+\r?\n)+){digit}*+"  # as a mail wraps it
    return re.compile(rf"(?:{lines}|{digit}{{{max(length * 4 // 3, 4)},}}+)={{0,2}}", re.ASCII)


@lru_cache
def _legible_from(length: int) -> re.Pattern[str]:
    return re.compile(rf"{_LEGIBLE}{{{length},}}")
