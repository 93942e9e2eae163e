import copy
import json
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from enum import Enum, IntEnum
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, Field, SecretStr

from freeze.errors import CodecError, LimitError
from freeze.limits import VALUE_DEPTH, VALUE_ITEMS, VALUE_TEXT
from freeze.values import Record, decode, digest, encode

PARIS = ZoneInfo("Europe/Paris")
tags = st.sampled_from(["$dict", "$set", "$date", "$record", "$ref"])
zones = st.sampled_from([None, UTC, PARIS, timezone(timedelta(hours=-3, minutes=-30))])
leaves = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.integers(2**53 - 1, 2**53 + 2)
    | st.integers(-(2**2100), 2**2100)
    | st.floats(allow_nan=False)
    | st.text(st.characters(), max_size=4)
    | tags
    | st.binary(max_size=4)
    | st.decimals(allow_nan=False)
    | st.dates()
    | st.times(timezones=zones)
    | st.datetimes(timezones=zones)
    | st.timedeltas()
    | st.uuids()
)
keys = st.recursive(leaves, lambda inner: st.tuples(inner) | st.frozensets(inner), max_leaves=3)
values = st.recursive(
    leaves
    | st.sampled_from([float("nan"), Decimal("NaN"), Decimal("-0.00"), Path("a/b")])
    | st.sets(keys, max_size=3)
    | st.dictionaries(keys, st.integers(), max_size=2).map(Counter),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.tuples(inner, inner)
        | st.dictionaries(tags | keys, inner, max_size=2)
        | st.dictionaries(tags, inner, max_size=2).map(Record)
    ),
    max_leaves=8,
)


def carried(value):
    return decode(json.loads(json.dumps(encode(value), allow_nan=False)))


def spelt(value):
    """Every type and every detail of a value, but for the order of a set's members."""
    if isinstance(value, dict):
        return f"{type(value)}{[(spelt(key), spelt(item)) for key, item in dict.items(value)]}"
    if isinstance(value, list | tuple):
        return f"{type(value)}{list(map(spelt, value))}"
    if isinstance(value, set | frozenset):
        return f"{type(value)}{sorted(map(spelt, value))}"
    return repr(value)


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(values)
def test_values_come_back_as_they_were(value):
    again = carried(value)
    assert spelt(again) == spelt(value)
    assert encode(again) == encode(value)
    assert digest(again) == digest(value)


@pytest.mark.parametrize(
    "value",
    [
        {(1, 2)},
        frozenset({1}),
        float("nan"),
        float("-inf"),
        Decimal("1.50"),
        2**80,
        Counter("aab"),
        Path("a/b"),
        {"$decimal": "1"},
        {1: "a", "1": "b"},
        time(9, tzinfo=PARIS),
        timedelta(days=-1, microseconds=1),
        datetime(2024, 10, 27, 2, 30, tzinfo=PARIS, fold=1),
    ],
    ids=repr,
)
def test_awkward_values_come_back(value):
    assert repr(carried(value)) == repr(value)


@pytest.mark.parametrize(
    "odd",
    [
        {"a": "x", "b": None},
        {"a": 1, "b": float("nan")},
        {"a": date(2026, 1, 2), "b": 2**53 + 1},
        {"a": [{"$set": 1}], "b": 10**400},
        {"b": 1, "a": "x"},
        {"$date": "x"},
        {1: "x", 2: 1},
    ],
)
def test_many_rows_cross_as_each_would_alone(odd):
    for rows in ([{"a": "x", "b": 1.5}] * 20 + [odd], [odd] * 20):
        assert json.dumps(encode(rows)) == json.dumps([encode(row) for row in rows])
        back = carried(rows)
        assert repr(back) == repr(rows)
        assert len(set(map(id, back))) == len(rows)


def test_many_rows_are_held_to_the_limits():
    with pytest.raises(LimitError, match="text"):
        encode([{"a": "x" * (VALUE_TEXT // 20), "b": 1}] * 20)
    with pytest.raises(LimitError, match="items"):
        encode([dict.fromkeys(map(str, range(VALUE_ITEMS // 1000)))] * 1000)


def test_an_int_too_long_to_print_comes_back():
    assert carried(-(10**5000)) == -(10**5000)


def test_the_form_is_readable():
    plain = {"rows": [{"id": 1, "ok": True, "price": 2.5, "note": None}]}
    assert encode(plain) == plain
    assert encode([date(2024, 1, 2), (1,)]) == [{"$date": "2024-01-02"}, {"$tuple": [1]}]


def test_enums_cross_as_their_values():
    assert repr(carried([Enum("Size", {"BIG": "big"}).BIG, IntEnum("N", "A").A])) == "['big', 1]"


@dataclass
class Line:
    price: Decimal


class Order(BaseModel):
    items: list[Line]
    internal: str = Field("x", exclude=True)


def test_models_and_dataclasses_become_records():
    order = carried(Order(items=[Line(Decimal(2))]))
    assert order == {"items": [{"price": Decimal(2)}]}
    assert order.items[0].price == order["items"][0]["price"] == 2
    assert carried(order).items == copy.deepcopy(order).items == order.items
    with pytest.raises(AttributeError, match="no field 'totl'; it has items"):
        _ = order.totl


@pytest.mark.parametrize("value", [object(), len, Line, 1j, SecretStr("hunter2")])
def test_other_values_are_refused_by_name(value):
    with pytest.raises(CodecError, match=f"of type {type(value).__name__}") as refusal:
        encode({"deep": [value]})
    assert "hunter2" not in str(refusal.value)


def test_a_cycle_is_refused():
    cycle = []
    cycle.append(cycle)
    with pytest.raises(CodecError, match="contains itself"):
        encode(cycle)


@pytest.mark.parametrize(
    "data",
    [{"$new": 1}, {"$date": 3}, {"$decimal": "x"}, {"$set": [[]]}, {"$time": "09:00[No/Zone]"}],
)
def test_foreign_data_is_refused(data):
    with pytest.raises(CodecError):
        decode(data)


def test_a_digest_ignores_order_but_not_type():
    assert digest({"a": {1: 1, 2: {0, 8}}, "b": 2}) == digest({"b": 2, "a": {2: {8, 0}, 1: 1}})
    distinct = [1, 1.0, True, "1", Decimal(1), [1], (1,), {1}, [1, 2], [2, 1]]
    assert len(set(map(digest, distinct))) == len(distinct)


@pytest.mark.parametrize(
    "wrap", [lambda v: [v], lambda v: (v,), lambda v: {1: v}, lambda v: Record({"$ref": v})]
)
def test_nesting_is_carried_up_to_the_limit_and_no_further(wrap):
    value = 0
    for _ in range(VALUE_DEPTH):
        value = wrap(value)
    assert carried(value) == value
    assert digest(encode(value)) != digest(encode(wrap(0)))  # as a trace's id takes it
    with pytest.raises(LimitError, match=f"more than {VALUE_DEPTH} deep"):
        encode([value])


@pytest.mark.parametrize("unit", ["s", b"s"])
def test_text_counts_each_time_that_it_appears(unit):
    with pytest.raises(LimitError, match="100 MB") as refusal:
        encode([unit * (VALUE_TEXT // 10)] * 10 + [unit])
    assert "sss" not in str(refusal.value)


def test_text_is_carried_up_to_the_limit():
    pages = ["s" * (VALUE_TEXT // 100)] * 100
    assert decode(encode(pages)) == pages


def test_items_count_at_every_level():
    with pytest.raises(LimitError, match="5,000,000 items"):
        encode([[None] * VALUE_ITEMS])
