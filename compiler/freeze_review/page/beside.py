"""An edit as rows of a table: each line beside its original, with the words that differ marked."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple

from freeze_review.diff import Edit

_AROUND = 2  # lines
_LONGEST = 400  # words of a line that are compared one by one


class Cell(NamedTuple):
    """`pieces` are its text, each with whether it differs. With no number, it is a gap."""

    number: int | None = None
    pieces: tuple[tuple[str, bool], ...] = ()
    differs: bool = False


def rows(edit: Edit) -> Iterator[tuple[Cell, Cell]]:
    old, new = (text.split("\n") if text else [] for text in edit.texts)
    gone, come = dict(edit.old or ()), dict(edit.new)
    start = min(gone) if gone else 0
    above = range(max(edit.at - _AROUND, 1), edit.at)
    yield from (_same(new, n, old, start and start - edit.at + n) for n in above if n <= len(new))
    last = 0, edit.at - 1
    for was, now in zip_longest(gone, come):
        if now and now > last[1] + 1:
            yield Cell(), Cell()
        marked = _marked(gone.get(was, ""), come.get(now, ""))
        yield Cell(was, marked[0], bool(was)), Cell(now, marked[1], bool(now))
        last = was or last[0], now or last[1]
    below = (step for step in range(1, _AROUND + 1) if last[1] + step <= len(new))
    yield from (_same(new, last[1] + n, old, last[0] and last[0] + n) for n in below)


def _same(new: list[str], number: int, old: list[str], was: int) -> tuple[Cell, Cell]:
    """A line that is around the edit, and on the left the old file's, if that is known."""
    left = Cell(was, ((old[was - 1], False),)) if 0 < was <= len(old) else Cell()
    return left, Cell(number, ((new[number - 1], False),))


def _marked(old: str, new: str) -> list[tuple[tuple[str, bool], ...]]:
    """A quoted text is one word, so that it keeps its direction."""
    sides = [re.findall(r'"[^"]*"|\w+|\s+|.', line) for line in (old, new)]
    if not (old and new) or max(map(len, sides)) > _LONGEST:
        return [((line, False),) for line in (old, new)]
    steps = SequenceMatcher(None, sides[0], sides[1], autojunk=False).get_opcodes()
    return [
        tuple(("".join(sides[0][a:b]), how != "equal") for how, a, b, _, _ in steps if a < b),
        tuple(("".join(sides[1][c:d]), how != "equal") for how, _, _, c, d in steps if c < d),
    ]
