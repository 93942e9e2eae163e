"""pandas' tables as plain data, which needs no pandas to be stored, compared or read.

The worker imports this module, so pandas is loaded only when a table of its own is asked for.
"""

import math
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from importlib import import_module
from itertools import chain, repeat
from typing import Any, Self

from freeze.errors import CodecError

__all__ = ["Frame", "Series", "from_columns", "from_pandas"]


class _Table:
    """`layout` is plain data: what pandas knows beyond the cells. Each key may be left out.

    dtypes    for each key of a row, in order, its dtype
    index     for each level of the index, its key in a row, its name and its frequency
    numbers   an index of unnamed whole numbers, which is in no row, unless it is 0, 1, 2...
    columns   for each level of the columns' labels, its name and its dtype
    series    for a Series, its name, in a list
    """

    layout: Mapping[str, Any]

    def __init__(self, cells: Iterable[Any] = (), layout: Mapping[str, Any] | None = None) -> None:
        super().__init__(cells)  # type: ignore[call-arg]
        self.layout = layout or {}

    def like(self, cells: Iterable[Any]) -> Self:
        """A table with this one's index and dtypes, and other cells."""
        return type(self)(cells, self.layout)

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> Any:
        from pydantic_core import core_schema

        cells: Any = core_schema.dict_schema()
        if issubclass(cls, list):
            cells = core_schema.list_schema(cells)
        from_json = core_schema.no_info_after_validator_function(cls, cells)
        return core_schema.json_or_python_schema(from_json, core_schema.is_instance_schema(cls))


class Frame(_Table, list[dict[Any, Any]]):
    """A DataFrame's data: a list of rows, with None for what is missing and the index in front.

    It is equal to any list of the same rows. Unnamed row numbers are mostly what a filter or a
    sort left behind, so they are kept beside the rows.
    """

    @property
    def columns(self) -> list[Any]:
        """The keys of a row, in order, even if there are no rows."""
        return list(self[0] if self else self.layout.get("dtypes", ()))

    def rows(self, numbered: bool = True) -> list[dict[Any, Any]]:
        """For code that sees nothing else: row numbers other than 0, 1, 2... are a field too."""
        if not (numbered and (numbers := _numbers(self.layout, len(self)))):
            return [dict(row) for row in self]
        key = _unused("index", self[0])
        return [{key: number} | row for number, row in zip(numbers, self, strict=True)]

    def to_pandas(self) -> Any:
        """The DataFrame itself; or the Series, if this holds one whose labels repeat."""
        keys = dict.fromkeys(chain.from_iterable(self)) if self else self.layout.get("dtypes", ())
        columns = {key: [row.get(key) for row in self] for key in keys}
        return from_columns(columns, len(self), self.layout)

    def changed(self, change: Callable[[Any], Any]) -> Self:
        """After a change that walks plain data, such as a renaming. The layout gets it too."""

        def field(key: Any, cell: Any = None) -> Any:
            return next(iter(change({key: cell}).items()), (key, cell))

        rows, dtypes = change(list(self)), {}
        for key, dtype in self.layout.get("dtypes", {}).items():
            name = field(key)[0]
            if isinstance(dtype, dict):
                new = [field(key, it)[1] for it in dtype["categories"]]
                if new != dtype["categories"]:  # a change may not know one that is in no row
                    used = {row.get(name) for row in rows}
                    dtype = dtype | {"categories": [it for it in new if it in used]}
            dtypes[name] = dtype
        index = [[field(key)[0], *change(rest)] for key, *rest in self.layout.get("index", ())]
        rest = {it: change(self.layout[it]) for it in ("numbers", "series") if it in self.layout}
        new_layout = {"dtypes": dtypes, "index": index, **rest}
        return type(self)(rows, {it: new_layout.get(it, old) for it, old in self.layout.items()})


class Series(_Table, dict[Any, Any]):
    """A Series' data: a dict from its labels to its values, with None for what is missing."""

    def rows(self, numbered: bool = True) -> dict[Any, Any]:
        return dict(self)

    def to_pandas(self) -> Any:
        return self._as_frame().to_pandas()

    def changed(self, change: Callable[[Any], Any]) -> Self:
        """As a frame's."""
        return type(self)(change(dict(self)), self._as_frame().changed(change).layout)

    def _as_frame(self) -> Frame:
        layout = {"index": [["index", None, None]], "series": [None], **self.layout}
        *levels, own = layout.get("dtypes", ("index", "value"))
        rows = (
            dict(zip(levels, label if levels[1:] else [label], strict=True)) | {own: value}
            for label, value in self.items()
        )
        return Frame(rows, layout)


def from_columns(columns: dict[Any, list[Any]], length: int, layout: Mapping[str, Any]) -> Any:
    """What a Frame of these cells gives pandas."""
    pandas = import_module("pandas")
    try:
        return _built(pandas, columns, length, layout)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise CodecError(f"These rows do not fit their frame's dtypes: {error}") from None


def _built(pandas: Any, cells: dict[Any, list[Any]], length: int, layout: Mapping[str, Any]) -> Any:
    dtypes = layout.get("dtypes", {})
    columns = {key: _column(it, dtypes.get(key)) for key, it in cells.items()}
    levels = []
    for key, name, frequency in layout.get("index", ()):
        levels.append(pandas.Index(columns.pop(key)).rename(name))
        if frequency:
            with suppress(ValueError):  # the rows are no longer evenly spaced
                levels[-1].freq = frequency
    frame = pandas.DataFrame(dict(enumerate(columns.values())), index=range(length))
    if levels or _numbers(layout, length):
        frame.index = _axis(levels or [pandas.Index(layout["numbers"])])
    if "series" in layout:
        return frame[0].rename(*layout["series"])
    kinds = layout.get("columns", [[None, None]])
    labels = [key if len(kinds) > 1 else (key,) for key in columns]
    frame.columns = _axis(
        [
            pandas.Index(_column([label[level] for label in labels], dtype)).rename(name)
            for level, (name, dtype) in enumerate(kinds)
        ]
    )
    return frame


def _numbers(layout: Mapping[str, Any], length: int) -> list[int] | None:
    numbers = layout.get("numbers")
    return numbers if isinstance(numbers, list) and len(numbers) == length else None


def from_pandas(value: Any) -> Any:
    """Plain data for a value of pandas'. Any other is given back, and nothing is imported."""
    if not sys.modules.get("pandas"):
        return value
    pandas = import_module("pandas")  # which waits, if another thread is loading it
    if value is pandas.NaT or value is pandas.NA:
        return None
    if isinstance(value, pandas.DataFrame):
        return _frame(value, numbered=value.index.name is None and value.index.dtype == "int64")
    if isinstance(value, pandas.Series):
        frame = _frame(value.to_frame("value"), numbered=False)
        layout = {it: frame.layout[it] for it in ("dtypes", "index")} | {"series": [value.name]}
        rows = (tuple(row.values()) for row in frame)
        series = Series(((row[:-1] if row[2:] else row[0], row[-1]) for row in rows), layout)
        return series if len(series) == len(frame) else Frame(frame, layout)
    if isinstance(value, pandas.MultiIndex):
        return _labels(value)
    if isinstance(value, pandas.Index | pandas.api.extensions.ExtensionArray):
        return _cells(value)
    return value


def _frame(frame: Any, *, numbered: bool) -> Frame:
    if not frame.columns.is_unique:
        twice = frame.columns[frame.columns.duplicated()][0]
        raise CodecError(f"Cannot carry a frame with two columns named {twice!r}. Rename one.")
    own = dict(zip(_labels(frame.columns), (it for _, it in frame.items()), strict=True))
    columns: dict[Any, Any] = {}
    layout: dict[str, Any] = {"columns": [[it.name, _dtype(it)] for it in _levels(frame.columns)]}
    if not numbered:
        for place, level in enumerate(levels := _levels(frame.index)):
            unnamed = f"level_{place}" if levels[1:] else "index"
            key = _unused(unnamed if level.name is None else level.name, own | columns)
            columns[key] = level
            frequency = level.freqstr if level.dtype.kind in "mM" else None
            layout.setdefault("index", []).append([key, level.name, frequency])
    elif (numbers := frame.index.tolist()) != list(range(len(frame))):
        layout["numbers"] = numbers
    columns |= own
    layout["dtypes"] = {key: _dtype(column) for key, column in columns.items()}
    rows = zip(*map(_cells, columns.values()), strict=True) if columns else [()] * len(frame)
    return Frame(map(dict, map(zip, repeat(list(columns)), rows)), layout)


def _unused(key: Any, taken: Mapping[Any, Any]) -> Any:
    return _unused(f"{key}_", taken) if key in taken else key


def _levels(axis: Any) -> list[Any]:
    return [axis.get_level_values(level) for level in range(axis.nlevels)]


def _labels(axis: Any) -> list[Any]:
    levels = list(map(_cells, _levels(axis)))
    return list(zip(*levels, strict=True)) if levels[1:] else levels[0]


def _axis(levels: list[Any]) -> Any:
    return sys.modules["pandas"].MultiIndex.from_arrays(levels) if levels[1:] else levels[0]


def _cells(column: Any) -> list[Any]:
    """A period is its text, and an interval is its two ends."""
    dtype = column.dtype.categories.dtype if column.dtype == "category" else column.dtype
    spellings: dict[str, Callable[[Any], Any]] = {
        "period": str,
        "interval": lambda cell: (cell.left, cell.right),
    }
    spell = spellings.get(str(dtype).partition("[")[0])
    cells: list[Any] = column.tolist()
    gaps = column.isna().tolist()
    if not (spell or any(gaps)):
        return cells
    pairs = zip(cells, gaps, strict=True)
    return [None if missing else spell(cell) if spell else cell for cell, missing in pairs]


def _dtype(column: Any) -> Any:
    dtype = column.dtype
    if dtype == "category":
        categories = dtype.categories
        return {
            "of": _dtype(categories),
            "categories": _cells(categories),
            "ordered": dtype.ordered,
        }
    if dtype == "object":
        missing = column[column.isna()].tolist()
        return (
            "object or nan"
            if missing and all(isinstance(it, float) for it in missing)
            else "object"
        )
    with suppress(TypeError, ValueError):
        sys.modules["pandas"].api.types.pandas_dtype(str(dtype))
        return str(dtype)
    return "object"  # it has no name to be found by, as with a time zone of dateutil's


def _column(cells: list[Any], dtype: Any) -> Any:
    """With no dtype, pandas infers one."""
    pandas = sys.modules["pandas"]
    if isinstance(dtype, dict):
        known = dict.fromkeys([*dtype["categories"], *(it for it in cells if it is not None)])
        codes = {cell: code for code, cell in enumerate(known)}
        categories = pandas.Index(_column(list(known), dtype["of"]))
        coded = [codes.get(cell, -1) for cell in cells]
        return pandas.Series(pandas.Categorical.from_codes(coded, categories, dtype["ordered"]))
    if dtype is None:
        return pandas.Series(cells)
    if dtype == "object or nan":
        return _column([math.nan if cell is None else cell for cell in cells], "object")
    kind = pandas.api.types.pandas_dtype(dtype)
    if isinstance(kind, pandas.IntervalDtype):
        return pandas.Series(
            pandas.arrays.IntervalArray.from_tuples(cells, kind.closed, dtype=kind)
        )
    # Before pandas 3, "str" is numpy's text, which would spell None out.
    return pandas.Series(cells, dtype=object if kind.kind in "SUV" else kind)
