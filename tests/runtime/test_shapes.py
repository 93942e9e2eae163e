from collections.abc import Sequence
from decimal import Decimal
from typing import Annotated, Any, Literal, NotRequired, TypedDict

import pytest

from freeze.runtime.declarations.shapes import misfit
from freeze.values import Record


class Row(TypedDict):
    id: int
    note: NotRequired[str]


class Tree(TypedDict):
    kids: list["Tree"]


@pytest.mark.parametrize(
    ("kind", "good", "bad", "fault"),
    [
        (float, 3, "3", "it is '3', not float"),
        (float, 10**400, Decimal(3), "it is Decimal('3'), not float"),
        (list[int] | list[str], ["\ud800"], [1, "a"], "it[1] is 'a', not int"),
        (Annotated[int, []], 1, "", "it is '', not int"),
        (Tree, {"kids": [{"kids": []}]}, {"kids": [{}]}, "it['kids'][0] has no 'kids'"),
        (Row, Record(id=1, get=2), Record(items=1), "it has no 'id'"),
        (dict[str, int], Record(items=1), Record(items=""), "it['items'] is '', not int"),
        (int, 3, 3.0, "it is 3.0, not int"),
        (Decimal, Decimal(1), 1.0, "it is 1.0, not Decimal"),
        (Literal[1, "a"], 1, True, "it is True, not 1 or 'a'"),
        (Row, {"id": 1, "more": 2}, {"note": "x"}, "it has no 'id'"),
        (Row, {"id": 1}, {"id": 1, "note": 2}, "it['note'] is 2, not str"),
        (list[Row] | str, "None found.", [{}], "it[0] has no 'id'"),
        (Row | None, None, [], "it is [], not Row or None"),
        (dict[str, None], {"a": None}, {"a": 1}, "it['a'] is 1, not None"),
        (dict[str, Any], {"a": [1]}, {1: 1}, "a key of it is 1, not str"),
        (tuple[int, str], (1, "a"), (1,), "it has 1 items, not 2"),
        (tuple[int, ...], (1, 2), (1, "a"), "it[1] is 'a', not int"),
        (Sequence[str], ["a"], "a", "it is 'a', not Sequence[str]"),
    ],
)
def test_a_misfit_is_named(kind, good, bad, fault):
    assert misfit(good, kind, "it") is None
    assert misfit(bad, kind, "it") == fault
