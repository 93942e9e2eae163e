"""Ways to take recorded values apart."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import Any

from freeze.guards import fields

Path = tuple[Hashable, ...]


def atoms(value: Any) -> Iterator[Any]:
    """The values in a value that hold no others."""
    return (cell for _, cell in cells(value))


def cells(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Its atoms, each with the keys that lead to it."""
    if not isinstance(value, dict | list | tuple | set):
        yield path, value
        return
    for key, part in dict.items(value) if isinstance(value, dict) else enumerate(value):
        if isinstance(part, dict | list | tuple | set):
            yield from cells(part, (*path, key))
        else:
            yield (*path, key), part


def columns_of(rows: Any) -> dict[str, list[Any]]:
    """The values of each field, at any depth, by its name."""
    columns = defaultdict(list)
    for name, value in fields(rows):
        columns[name].append(value)
    return dict(columns)


def distinct(values: Iterable[Any]) -> list[Any]:
    """Each once, in their order. They need not be hashable."""
    return list({repr(value): value for value in values}.values())
