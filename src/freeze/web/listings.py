"""Code for a page, as lines of coloured tokens. The template escapes them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from pygments import token
from pygments.lexers.python import PythonLexer

Tokens = list[tuple[str, str]]  # a class of the style sheet's, and text
_LEXER = PythonLexer(stripnl=False)
_CLASSES: dict[Any, str] = {
    token.Comment: "c",
    token.String: "s",
    token.Number: "n",
    token.Keyword: "k",
}
_CLASSES |= {token.Operator.Word: "k"}


@dataclass(frozen=True)
class Row:
    """With no number, it stands for lines that are left out."""

    number: int | None
    tokens: Tokens
    mark: str = ""
    indent: str = ""  # kept apart, so that a line wraps under its own start


def tokens(code: str) -> Tokens:
    return [pair for line in _lines(code) for pair in line]


def rows(code: str, first: int = 1, marks: Mapping[int, str] | None = None) -> list[Row]:
    found = []
    for number, line in enumerate(_lines(code), first):
        (style, opening), *rest = line or [("", "")]
        indent = opening[: len(opening) - len(opening.lstrip(" \t"))]
        bare = [(style, opening.removeprefix(indent)), *rest]
        found.append(Row(number, bare, (marks or {}).get(number, ""), indent))
    return found


@lru_cache(maxsize=512)
def _lines(code: str) -> list[Tokens]:
    lines: list[Tokens] = [[]]
    for _, kind, text in _LEXER.get_tokens_unprocessed(code):
        style = next((name for family, name in _CLASSES.items() if kind in family), "")
        for index, piece in enumerate(text.split("\n")):
            if index:
                lines.append([])
            if lines[-1] and lines[-1][-1][0] == style:
                lines[-1][-1] = style, lines[-1][-1][1] + piece
            elif piece:
                lines[-1].append((style, piece))
    return lines
