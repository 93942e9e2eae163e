"""What every kind of input file comes to: rows of named values."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

from freeze.errors import InputError


@dataclass(frozen=True)
class Spelling:
    """How the user says that their file is written, if they said."""

    decimal_mark: Literal[".", ","] | None = None
    day_first: bool | None = None
    encoding: str | None = None
    sheet: str | None = None


@dataclass(frozen=True)
class Row:
    """One run's values, and where they stand. An empty cell is None."""

    where: str
    values: dict[str, Any]
    from_spreadsheet: bool = False


Rows = Callable[[], Iterable[Row]]  # each call starts again from the first


@lru_cache(maxsize=1024)
def bare(name: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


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
