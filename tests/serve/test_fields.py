"""The inbox's forms: what is typed is read exactly, or refused."""

from dataclasses import dataclass
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any, Literal

import pytest

import freeze
from freeze.errors import InputError
from freeze.serve.inbox.amounts import amount
from freeze.serve.inbox.fields import Misread, changes, fields_of


@dataclass
class Line:
    part: str
    price: Decimal


def order(
    count: int,
    weight: float,
    total: Decimal,
    letter: str,
    note: str | None,
    at: datetime,
    speed: Literal["slow", "fast"],
    flags: list[Literal["a", "b", "c"]],
    to: list[str],
    lines: list[Line],
    extra: Any,
    scan: bytes,
): ...


NOW = {
    "count": 2**60 + 1,
    "weight": 1e-7,
    "total": Decimal("1.250"),
    "letter": "\nDear\u200b Ada,\r\nhello",
    "note": None,
    "at": datetime(2025, 3, 4, 5, tzinfo=UTC),
    "speed": "slow",
    "flags": ["c", "a"],
    "to": ["ada", "bo"],
    "lines": [{"part": "nut", "price": Decimal("0.10")}, {"part": "bolt", "price": Decimal(2)}],
    "extra": {1: date(2025, 1, 1), 2: Decimal(5)},
    "scan": b"\xff",
}
FIELDS = fields_of(freeze.tool(order).spec.parameters, NOW)


def by_path(fields, prefix=""):
    for one in fields:
        if one.kind in ("object", "array"):
            yield from by_path(one.parts, f"{prefix}{one.name}.")
        else:
            yield prefix + one.name, one


def sent(typed, **more):
    """As a browser sends the whole form, with its own line ends."""
    posted = {}
    for path, one in by_path(FIELDS):
        texts = typed.get(path, one.shown)
        texts = [texts] if isinstance(texts, str) else texts
        posted[one.key] = [it.replace("\n", "\r\n") for it in texts]
    return changes(FIELDS, posted | more)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (" 1250 ", "1250"),
        ("12,50", "12.50"),
        ("0.125", "0.125"),
        ("1234.567", "1234.567"),
        ("1,250.50", "1250.50"),
        ("1.250,50", "1250.50"),
        ("\u22121\u202f250", "-1250"),
        ("1.250.000", "1250000"),
        ("9" * 40 + ".01", "9" * 40 + ".01"),
    ],
)
def test_an_amount_with_one_reading_is_read_exactly(typed, meant):
    assert str(amount(typed)) == meant


@pytest.mark.parametrize(
    "typed", ["1.250", "-1,250", "12,34,5", "1,250,5", "1 25", "1e3", "NaN", "5 €", "-", ".", "1_0"]
)
def test_any_other_amount_is_refused(typed):
    with pytest.raises(InputError):
        amount(typed)


def test_a_form_that_is_left_alone_changes_nothing():
    assert sent({}) == {}


@pytest.mark.parametrize(
    ("path", "typed", "meant"),
    [
        ("count", str(2**60 + 3), 2**60 + 3),
        ("weight", "0,1", 0.1),
        ("total", "12345678901234567890.10", Decimal("12345678901234567890.10")),
        ("letter", "\nDear\\u200b Bo,\nhello", "\r\nDear\u200b Bo,\r\nhello"),
        ("note", "one\ntwo", "one\ntwo"),
        ("at", "2025-03-05T06:00Z", datetime(2025, 3, 5, 6, tzinfo=UTC)),
        ("speed", "1", "fast"),
        ("flags", ["0", "1", "2"], ["c", "a", "b"]),
        ("flags", [], []),
        ("to", "ada\n\ncy\n", ["ada", "cy"]),
        ("lines.2.price", "2,5", [NOW["lines"][0], {"part": "bolt", "price": Decimal("2.5")}]),
        ("lines.3.part", "pin", [*NOW["lines"], {"part": "pin"}]),
        ("extra", '{"1": "2025-01-01", "2": "6"}', {1: date(2025, 1, 1), 2: Decimal(6)}),
    ],
)
def test_only_what_was_changed_is_sent_in_its_own_type(path, typed, meant):
    assert repr(sent({path: typed})) == repr({path.partition(".")[0]: meant})


def test_an_item_can_be_removed():
    assert sent({}, **{"f.9.0.drop": [""]}) == {"lines": NOW["lines"][1:]}


def test_each_field_that_would_be_misread_says_why():
    typed = {
        "count": ("2.5", "whole number"),
        "weight": (str(2**60 + 1), "would be rounded"),
        "total": ("1,255", "Write 1255 or 1.2550"),
        "at": ("2025-03-05T06:00", "time zone"),
        "speed": ("7", "what is offered"),
        "lines.1.price": ("", "empty"),
        "extra": ('{"2": 1.250}', "two ways"),
    }
    with pytest.raises(Misread) as raised:
        sent({path: text for path, (text, _) in typed.items()})
    for path, (_, fault) in typed.items():
        assert fault in raised.value.faults[dict(by_path(FIELDS))[path].key]
