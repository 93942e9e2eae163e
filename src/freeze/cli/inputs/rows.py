"""What every kind of input file comes to: rows of named values."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from freeze.errors import InputError
from freeze.limits import INPUT_ROW_TEXT, MB


@dataclass(frozen=True)
class Row:
    """One run's values, and where they stand. An empty cell is None."""

    where: str
    values: dict[str, Any]
    delimiter: str | None = None  # of a table

    @property
    def semicolons(self) -> bool:
        """Such files mostly come from places that write 1.234,5."""
        return self.delimiter == ";"


@lru_cache(maxsize=1024)
def bare(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def name_for(given: str, names: Collection[str]) -> str:
    """The one of `names` that is meant, whatever its case and spacing, or else `given`."""
    if given in names:
        return given
    return next((name for name in names if bare(name) == bare(given)), given)


def named(where: str, pairs: Iterable[tuple[str, Any]], names: Collection[str]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for given, value in pairs:
        name = name_for(given, names)
        if name in values and name in names:
            raise InputError(f"{where} gives {name!r} twice. Remove or rename one of them.")
        values[name] = value
    return values


def too_long(where: str) -> InputError:
    return InputError(
        f"{where} is over the limit of {INPUT_ROW_TEXT // MB} MB for a row. Close "
        "any quote or bracket that is left open, or pass a large value as a file's path."
    )
