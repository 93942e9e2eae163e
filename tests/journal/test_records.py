from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypedDict

import pytest
from pydantic import BaseModel

from freeze import Budget, Task
from freeze.journal.gate import Gate
from freeze.journal.history import History, Visit
from freeze.values import Record

FIELDS = {"items": [1], "keys": 2, "get": 3, "values": 4}
TYPES = {"__annotations__": {name: type(value) for name, value in FIELDS.items()}}


@pytest.mark.parametrize(
    "kind",
    [
        dataclass(type("Order", (), TYPES)),
        type("Order", (BaseModel,), {"__module__": __name__, **TYPES}),
        TypedDict("Order", TYPES["__annotations__"]),
        dict,
        Mapping[str, Any],
        Any,
    ],
)
def test_a_tool_takes_a_record_whose_fields_hide_dict_methods(kind):
    def echo(orders: list[kind]):
        return orders

    visit = Visit(History.in_memory(Budget()), "node", 1)
    call = Gate(Task("Echo.", [echo]), visit).call("echo", [[Record(FIELDS)]], {})
    assert (call.error, call.result) == (None, [FIELDS])
