"""Finds what two versions of a list have in common, and what only one has."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

T = TypeVar("T")


def paired(
    old: Sequence[T], new: Sequence[T], likenesses: Iterable[Callable[[T], object]]
) -> Iterator[tuple[T | None, T | None]]:
    """Each old thing with its new self, found by the first likeness that holds between them."""
    left, partners = dict(enumerate(old)), {}
    for likeness in likenesses:
        looks = {index: likeness(one) for index, one in left.items()}
        for position, one in enumerate(new):
            if position not in partners:
                look = likeness(one)
                if (index := next((i for i in left if looks[i] == look), None)) is not None:
                    partners[position] = left.pop(index)
    yield from ((one, None) for one in left.values())
    yield from ((partners.get(position), one) for position, one in enumerate(new))


def by_name(old: Mapping[str, T], new: Mapping[str, T]) -> Iterator[tuple[str, T | None, T | None]]:
    return ((name, old.get(name), new.get(name)) for name in {**old, **new})


def unshared(*sides: Sequence[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    before, after = map(dict.fromkeys, sides)
    return tuple(x for x in before if x not in after), tuple(x for x in after if x not in before)
