"""Copies of a value, and what lies at its ends."""

from collections.abc import Callable, Iterator
from operator import itemgetter, methodcaller
from typing import Any

from freeze.values.decoding import decode
from freeze.values.encoding import encode, is_flat
from freeze.values.frames import Frame, Series, from_columns
from freeze.values.kinds import ATOMS, Record, are_rows, flat_copy

_COLUMNS = "$columns"  # a tag that is never stored


def carried(value: Any) -> Any:
    """A copy, as a worker, a trace or the store would give it back. Raises CodecError."""
    if is_flat(value):
        return value.copy() if type(value) is dict else value
    return decode(encode(value))


def plain(value: Any) -> Any:
    """A copy of a decoded value, in which each record is a plain dict."""
    return _copied(value, dict, lambda table: table)


def as_rows(value: Any, *, numbered: bool = True, record: type[dict[str, Any]] = dict) -> Any:
    """As `plain`, and each frame is a plain list of rows, and each series a plain dict.

    Unless they are `numbered`, the rows lack an index of unnamed whole numbers.
    """
    return _copied(value, record, methodcaller("rows", numbered))


def for_worker(value: Any) -> Any:
    """As `encode`, for `for_code` alone. A frame goes by the column, which is far quicker."""
    if type(value) is not Frame or not are_rows(value) or len(set(map(tuple, value))) > 1:
        return encode(value)
    columns = {key: list(map(itemgetter(key), value)) for key in value[0]}
    return {_COLUMNS: [encode(columns), len(value), encode(value.layout)]}


def for_code(data: Any, *, pandas: bool) -> Any:
    """Encoded data as an agent's code gets it: with pandas' own tables, or else with rows."""
    if type(data) is dict and data.keys() == {_COLUMNS}:
        columns, length, layout = for_code(data[_COLUMNS], pandas=pandas)
        if pandas:
            return from_columns(columns, length, layout)
        rows = zip(*columns.values(), strict=True)
        return Frame((dict(zip(columns, row, strict=True)) for row in rows), layout).rows()
    return _copied(decode(data), Record, methodcaller("to_pandas" if pandas else "rows"))


def _copied(value: Any, record: type[dict[str, Any]], table: Callable[[Any], Any]) -> Any:
    if type(value) in ATOMS:
        return value

    def copy(item: Any) -> Any:
        kind = type(item)
        if kind in ATOMS:
            return item
        if kind is dict and ATOMS.issuperset(map(type, item.values())):
            return item.copy()
        if isinstance(item, dict):
            members: Any = {key: copy(each) for key, each in dict.items(item)}
        elif isinstance(item, list):
            members = flat_copy(item) or map(copy, item)
        elif isinstance(item, tuple | set):
            members = map(copy, item)
        else:
            return item
        if isinstance(item, Frame | Series):
            return table(item.like(members))
        return record(members) if isinstance(item, Record) else kind(members)

    return copy(value)


def leaves(value: Any) -> Iterator[Any]:
    """All in a decoded value that is no collection, at any depth. Keys are left out."""
    if isinstance(value, dict | list | tuple | set | frozenset):
        for part in dict.values(value) if isinstance(value, dict) else value:
            yield from leaves(part)
    else:
        yield value
