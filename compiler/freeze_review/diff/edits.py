"""Where two versions of a file differ, by the file's own lines."""

import ast
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from freeze_review.workflow import Line

Numbered = tuple[tuple[int, str], ...]
_STEERING = {"break", "continue", "except", "for", "global", "if", "raise", "try", "while", "with"}


@dataclass(frozen=True)
class Edit:
    """`old` and `new` are the lines that differ, and `spans` those of their whole statements.

    With nothing new, `at` is the line that now follows. `old` is None if it was not kept.
    """

    file: str
    at: int
    old: Numbered | None
    new: Numbered
    spans: tuple[range, range] = (range(0), range(0))
    within: str = ""  # the function, class or constant
    is_renaming: bool = False
    steers: bool = False  # whether it bears on which statements run
    texts: tuple[str, str] = field(default=("", ""), compare=False, repr=False)

    @property
    def place(self) -> str:
        return f"{self.file}:{self.at}"

    def touches(self, *sides: Iterable[Line]) -> bool:
        return any(
            line.file == self.file and line.number < span.stop and span.start <= line.last
            for span, lines in zip(self.spans, sides, strict=True)
            for line in (lines if span else ())
        )


class _Statement(NamedTuple):
    """A simple statement, or the head of a compound one. `scope` has the words around it."""

    code: str
    depth: str
    lines: range
    within: str
    scope: frozenset[str]


def of_code(
    file: str, old: str, new: str, bound: tuple[Collection[str], Collection[str]]
) -> Iterator[Edit]:
    """Comments, docstrings and layout make none. `bound` has the names that each side defines."""
    try:
        was, now = list(_statements(old)), list(_statements(new))
    except (RecursionError, SyntaxError, ValueError):
        yield from of_text(file, old, new)
        return
    keys = ([(one.depth, one.code) for one in side] for side in (was, now))
    texts = old.split("\n"), new.split("\n")
    for gone, come in _hunks(*keys):
        pairs = [(was[gone.start : gone.stop], now[come.start : come.stop])]
        if len(gone) == len(come):  # so that a renaming beside an edit is told from it
            pairs = [([was[i]], [now[j]]) for i, j in zip(gone, come, strict=True)]
        for before, after in pairs:
            spans = _span(before), _span(after)
            sides = [[(n, text[n - 1]) for n in it] for text, it in zip(texts, spans, strict=True)]
            removed, added = _differing(*sides)
            following = now[come.start].lines.start if come.start < len(now) else len(texts[1])
            yield Edit(
                file,
                added[0][0] if added else spans[1].start if after else following,
                *(removed, added, spans, (after or before)[0].within),
                is_renaming=len(before) == len(after) and _renames(before[0], after[0], bound),
                steers=any(_steers(one) for one in (*before, *after)),
                texts=(old, new),
            )


def of_text(file: str, old: str, new: str) -> Iterator[Edit]:
    was, now = (list(enumerate(text.split("\n"), 1)) if text else [] for text in (old, new))
    for gone, come in _hunks(*([line.strip() for _, line in side] for side in (was, now))):
        lines = tuple(was[gone.start : gone.stop]), tuple(now[come.start : come.stop])
        yield Edit(file, come.start + 1, *lines, texts=(old, new))


def of_outline(file: str, old: Sequence[str], new: Sequence[str], text: str) -> Iterator[Edit]:
    """Against a file of which only a hash of each line was kept."""
    lines = list(enumerate(text.split("\n"), 1))
    for _, come in _hunks(old, new):
        yield Edit(
            file, come.start + 1, None, tuple(lines[come.start : come.stop]), texts=("", text)
        )


def names_bound(texts: Iterable[str]) -> set[str]:
    found = set()
    for text in texts:
        with suppress(RecursionError, SyntaxError, ValueError):
            for one in ast.walk(ast.parse(text)):
                match one:
                    case ast.Name(name, ast.Store()) | ast.arg(name) | ast.FunctionDef(name):
                        found.add(name)
                    case ast.ClassDef(name) | ast.ExceptHandler(name=str(name)):
                        found.add(name)
    return found


def _hunks(old: Sequence[object], new: Sequence[object]) -> Iterator[tuple[range, range]]:
    """Common ends are taken off first, since a recording is long and repeats itself."""
    most = min(len(old), len(new))
    head = next((n for n in range(most) if old[n] != new[n]), most)
    tail = next((n for n in range(most - head) if old[~n] != new[~n]), most - head)
    was, now = (side[head : len(side) - tail] for side in (old, new))
    for how, a, b, c, d in SequenceMatcher(None, was, now, autojunk=most > 2000).get_opcodes():
        if how != "equal":
            yield range(head + a, head + b), range(head + c, head + d)


def _differing(old: list[tuple[int, str]], new: list[tuple[int, str]]) -> tuple[Numbered, Numbered]:
    hunks = list(_hunks(*([line for _, line in side] for side in (old, new))))
    if not hunks:  # the same lines, under another head
        return tuple(old), tuple(new)
    return tuple(old[n] for it, _ in hunks for n in it), tuple(
        new[n] for _, it in hunks for n in it
    )


def _span(statements: list[_Statement]) -> range:
    lines = [one.lines for one in statements]
    return range(min(it.start for it in lines), max(it.stop for it in lines)) if lines else range(0)


def _steers(statement: _Statement) -> bool:
    first = re.split(r"\W", statement.code)[0]
    is_early = first == "return" and statement.depth.count("/") > 1
    return is_early or first in _STEERING


def _renames(old: _Statement, new: _Statement, bound: tuple[Collection[str], ...]) -> bool:
    """Whether each word that differs is a name of the folder's own, which gave way to a new one."""
    before, after = (re.split(r"(\w+)", one.code) for one in (old, new))
    return (old.depth, len(before)) == (new.depth, len(after)) and all(
        was == now
        or (was in bound[0] and now in bound[1] and (now not in old.scope or was not in new.scope))
        for was, now in zip(before, after, strict=True)
    )


def _statements(text: str) -> Iterator[_Statement]:
    """Imports come first, a name each and sorted, since their order and grouping mean nothing."""
    tree = ast.parse(text)
    everywhere = frozenset(re.findall(r"\w+", text))
    imports = [one for one in tree.body if isinstance(one, ast.Import | ast.ImportFrom)]
    yield from sorted(
        (
            _Statement(f"{getattr(one, 'module', '')} {ast.unparse(it)}", "", lines, "", everywhere)
            for one in imports
            for lines in [range(one.lineno, (one.end_lineno or 0) + 1)]
            for it in one.names
        ),
        key=lambda one: one.code,
    )
    for top in (one for one in tree.body if one not in imports):
        is_function = isinstance(top, ast.FunctionDef)
        scope = frozenset(re.findall(r"\w+", ast.unparse(top))) if is_function else everywhere
        target = next(iter(getattr(top, "targets", ())), getattr(top, "target", top))
        within = getattr(target, "name", None) or getattr(target, "id", "")
        yield from (_Statement(*it, within, scope) for it in _flattened(top, ""))


def _flattened(node: Any, depth: str) -> Iterator[tuple[str, str, range]]:
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return
    names = ("body", "cases", "handlers", "orelse", "finalbody")
    blocks = {name: inner for name in names if (inner := getattr(node, name, None))}
    opening = [*getattr(node, "decorator_list", ()), getattr(node, "pattern", node)][0]
    code, last = ast.unparse(node), getattr(node, "end_lineno", 0)
    if blocks:
        inside = next(iter(blocks.values()))[0]
        code = "\n".join(code.strip().split("\n")[: 1 + len(getattr(node, "decorator_list", ()))])
        last = max(getattr(inside, "pattern", inside).lineno - 1, opening.lineno)
    yield code, depth, range(opening.lineno, last + 1)
    for name, inner in blocks.items():
        for one in inner:
            yield from _flattened(one, f"{depth}/{name}")
