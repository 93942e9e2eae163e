"""Merges the two sides' versions of one part. `base` is the fingerprint of what was generated."""

from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher

from freeze_compiler.folder.edits.parts import Part, short_hash

_Change = tuple[int, int, Sequence[Part]]  # a range of the base, and what takes its place


class Clash(Exception):
    """Both sides changed the same thing."""


def merged(base: str, yours: Part, new: Part) -> Part:
    """Raises Clash."""
    hashes = base.split()
    if yours.kind != new.kind or yours.kind == "plain" or len(hashes) < 2:
        raise Clash
    head, doc, *body = hashes
    merge = _members if new.kind == "class" else _steps
    return Part(
        new.name,
        _either(head, yours.head, new.head),
        _either(doc, yours.doc, new.doc),
        tuple(merge(body, yours.body, new.body)),
        new.kind,
    )


def ordered(base: Iterable[str], yours: Sequence[str], new: Sequence[str]) -> list[str]:
    """Every name, in the new order unless you changed the order, each after what it followed."""
    shared = [name for name in base if name in yours]
    rearranged = shared != [name for name in yours if name in shared]
    order, others = (list(yours), new) if rearranged else (list(new), yours)
    place = 0
    for name in others:
        if name not in order:
            order.insert(place, name)
        place = order.index(name) + 1
    return order


def _either(base: str, yours: str, new: str) -> str:
    if short_hash(yours) == base:
        return new
    if short_hash(new) in (base, short_hash(yours)):
        return yours
    raise Clash


def _members(base: list[str], yours: Sequence[Part], new: Sequence[Part]) -> Iterable[Part]:
    hashes = dict(one.partition(":")[::2] for one in base)
    ours, theirs = ({one.name: one.text for one in side} for side in (yours, new))
    for name in ordered(hashes, list(ours), list(theirs)):
        if text := _either(hashes.get(name, "-"), ours.get(name, ""), theirs.get(name, "")):
            yield Part(name, text)


def _steps(base: list[str], yours: Sequence[Part], new: Sequence[Part]) -> Iterable[Part]:
    """As in git, changes to neighbouring statements clash: one may count on the other."""
    ours, theirs = _changes(base, yours), _changes(base, new)
    for start, end, parts in ours:
        for other in list(theirs):
            if parts and other[:2] == (start, end) and _hashes(other[2]) == _hashes(parts):
                theirs.remove(other)
            elif start <= other[1] and other[0] <= end:
                raise Clash
    unchanged = dict(zip(_hashes(yours), yours, strict=True))
    done = 0
    for start, end, parts in sorted([*ours, *theirs], key=lambda change: change[:2]):
        yield from map(unchanged.__getitem__, base[done:start])
        yield from parts
        done = end
    yield from map(unchanged.__getitem__, base[done:])


def _changes(base: list[str], side: Sequence[Part]) -> list[_Change]:
    opcodes = SequenceMatcher(None, base, _hashes(side), autojunk=False).get_opcodes()
    return [(a, b, side[c:d]) for tag, a, b, c, d in opcodes if tag != "equal"]


def _hashes(parts: Sequence[Part]) -> list[str]:
    return [short_hash(one.text) for one in parts]
