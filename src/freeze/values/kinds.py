"""The kinds of value that the codec's parts all know."""

from collections.abc import Collection
from itertools import chain
from typing import Any

ATOMS = frozenset({str, int, float, bool, type(None)})  # tried first, for speed
MANY = 16  # from this length, it pays to look at all of a list at once


class Record(dict[str, Any]):
    """The data of a pydantic model or a dataclass, read as `row.name` or as `row["name"]`.

    A field wins over a dict method of the same name, so that `order.items` is the order's items.
    Code that walks any record therefore calls `dict.items(record)`.
    """

    __slots__ = ()

    def __getattribute__(self, name: str) -> Any:
        if name in self and not name.startswith("__"):
            return self[name]
        return super().__getattribute__(name)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"this record has no field {name!r}; it has {', '.join(self)}")

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value

    def __reduce__(self) -> tuple[Any, ...]:
        return Record, (list(dict.items(self)),)


def are_rows(members: Collection[Any]) -> bool:
    """Whether they are many plain dicts, each with too many keys to be a tag."""
    return len(members) >= MANY and set(map(type, members)) == {dict} and min(map(len, members)) > 1


def flat_copy(members: list[Any]) -> list[Any] | None:
    """A quick copy of many atoms, or of many rows of them. None for any other list."""
    if len(members) >= MANY and ATOMS.issuperset(map(type, members)):
        return members.copy()
    cells = chain.from_iterable(map(dict.values, members))
    if are_rows(members) and ATOMS.issuperset(map(type, cells)):
        return list(map(dict.copy, members))
    return None


def looks_tagged(mapping: dict[str, Any]) -> bool:
    return len(mapping) == 1 and next(iter(mapping)).startswith("$")
