"""Annotations for pandas' tables, which a graph's files can use without loading pandas."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:  # where pandas has no types, these are Any
    from pandas import DataFrame as Frame  # type: ignore[import-untyped, unused-ignore]
    from pandas import Series
else:
    from freeze.values.frames import Frame, Series

__all__ = ["Frame", "Series"]
