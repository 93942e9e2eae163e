from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from typing import Annotated, Literal, NotRequired, TypedDict

import pytest
from pydantic import BaseModel, Field, SecretStr

from freeze import Task, tool
from freeze.errors import ArgumentError, DefinitionError, InputError
from freeze.values import decode, encode


@tool(approve=True)
def refund(order: str | int, amount: Decimal, rate: float = 0, *, idempotency_key: str) -> str:
    """Pay back."""
    return f"{order} {amount} {idempotency_key}"


def checked(made, *args, **kwargs):
    return made.validate(made.bind(args, kwargs))


def test_a_tool_is_a_write_and_hides_its_key():
    assert (refund.name, refund.effect, refund.approve) == ("refund", "write", True)
    assert refund.spec.description == "Pay back."
    assert list(refund.spec.parameters["properties"]) == ["order", "amount", "rate"]
    assert refund.spec.parameters["required"] == ["order", "amount"]
    assert refund.spec.parameters["properties"]["rate"] == {"type": "number", "default": 0}
    assert refund.invoke(checked(refund, 7, "1.50"), idempotency_key="k") == "7 1.50 k"


def test_methods_become_tools():
    class Shop:
        def __init__(self, count):
            self.count = count

        def plain(self) -> int:
            return self.count

        @tool(effect="read")
        def decorated(self, extra: int) -> int:
            return self.count + extra

    assert tool(Shop(1).plain, effect="read").invoke({}, idempotency_key="") == 1
    assert Shop(2).decorated.spec.parameters["required"] == ["extra"]
    assert Shop(2).decorated(3) == 5


def test_schemas_keep_formats_literals_and_unions():
    @tool
    def ship(
        a: Decimal, b: "date", c: datetime, d: time, speed: Literal["slow", "fast"]
    ) -> int | str: ...

    *formatted, speed = ship.spec.parameters["properties"].values()
    assert [each["format"] for each in formatted] == ["decimal", "date", "date-time", "time"]
    assert speed["enum"] == ["slow", "fast"]
    assert ship.spec.returns == {"anyOf": [{"type": "integer"}, {"type": "string"}]}


def test_an_unresolvable_annotation_costs_only_itself():
    def find(a: "Missing", b: "int") -> "Missing": ...  # noqa: F821

    assert tool(find).spec.parameters["properties"] == {"a": {}, "b": {"type": "integer"}}


def test_validation_does_not_mangle():
    assert repr(checked(refund, "7", 0.1)) == "{'order': '7', 'amount': Decimal('0.1')}"
    assert repr(list(checked(refund, 7, 1, rate=2).values())) == "[7, Decimal('1'), 2]"


def test_an_iterable_is_checked_before_the_call():
    def tag(ids: Iterable[int]): ...

    assert checked(tool(tag), (1, 2)) == {"ids": [1, 2]}
    with pytest.raises(ArgumentError, match="ids="):
        checked(tool(tag), [1, "x"])


class Row(TypedDict):
    day: date
    note: NotRequired[str]


class Page(TypedDict, total=False):
    rows: list[Row]


def test_typed_dicts_are_described_and_checked():
    @tool
    def turn(page: Page | None) -> list[Row]: ...

    assert turn.spec.returns["$defs"]["Row"]["required"] == ["day"]
    assert checked(turn, {}) == {"page": {}}
    page = checked(turn, {"rows": [{"day": "2024-01-02"}]})["page"]
    assert page == {"rows": [{"day": date(2024, 1, 2)}]}


def test_records_turn_back_into_their_classes():
    @dataclass
    class Line:
        price: Decimal

    class Order(BaseModel):
        items: list[Line]
        order_id: str = Field(alias="orderId")

    def save(order: Order, /, note: str = None): ...  # noqa: RUF013

    order = Order(items=[Line(Decimal(1))], orderId="A")
    arguments = checked(tool(save), order=decode(encode(order)), note=None)
    assert arguments == {"order": order, "note": None}
    assert tool(save).invoke(arguments, idempotency_key="") is None


@tool
def book(seats: Annotated[int, Field(gt=0)], day: date | None = None): ...


@pytest.mark.parametrize(
    ("args", "kwargs", "message"),
    [
        ([], {}, "missing a required argument: 'seats'"),
        ([1, None, 3], {}, "too many"),
        ([], {"seat": 1}, "no parameter 'seat'. Its parameters are: seats, day"),
        ([1], {"idempotency_key": "k"}, "no parameter"),
        ([0], {}, "seats=0: Input should be greater than 0"),
        ([1.5], {}, "seats=1.5"),
        ([True], {}, "seats=True"),
        ([1, 0], {}, "day=0"),
    ],
)
def test_bad_arguments_are_explained(args, kwargs, message):
    with pytest.raises(ArgumentError, match=message):
        checked(book, *args, **kwargs)


async def later():
    yield


def anything(**fields): ...
def opaque(thing: Task): ...
def final_answer(): ...


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: tool("read"), "not a function"),
        (lambda: tool(lambda: 1), "no name"),
        (lambda: tool(book, effect="reads"), "its effect is 'reads'"),
        (lambda: tool(book, approve="yes"), "approve="),
        (lambda: tool(later), "generator"),
        (lambda: tool(anything), "kwargs"),
        (lambda: tool(final_answer), "ends a run"),
        (lambda: tool(opaque).spec, "parameter thing"),
        (lambda: Task("Go.", tools=[book, tool(book)]), "Two tools are named book"),
        (lambda: Task("Go.", tools=book), "takes a list"),
        (lambda: Task("Go.", secrets="TOKEN"), "takes a list"),
        (lambda: Task(" "), "needs its text"),
    ],
)
def test_bad_definitions_are_explained(make, message):
    with pytest.raises(DefinitionError, match=message):
        make()


def test_a_template_fills_only_its_slots():
    task = Task('Send {a} and {b}, {a} as {"x": 1} or {{c}}.')
    assert task.slots == ("a", "b")
    assert task.render({"a": "{b}", "b": 2}) == 'Send {b} and 2, {b} as {"x": 1} or {c}.'


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({}, "'ticket_id' is missing"),
        ({"Tiket_id": 1}, "You gave 'Tiket_id': did you mean 'ticket_id'"),
        ({"ticket_id": 1, "from": 1}, "'from' cannot be a Python variable"),
        ({"ticket_id": 1, "book": 1}, "name of a tool"),
        ({"ticket_id": object()}, "'ticket_id' cannot be recorded"),
        ({"ticket_id": ['see hunter"2']}, "holds a secret"),
        ({"ticket_id": SecretStr("hunter")}, "holds a secret"),
        (["ticket_id"], "not a list"),
    ],
)
def test_bad_inputs_are_explained(monkeypatch, inputs, message):
    monkeypatch.setenv("SHOP_TOKEN", 'hunter"2')
    task = Task("Settle {ticket_id}.", tools=[book], secrets=["SHOP_TOKEN", "UNSET_TOKEN"])
    task.check_inputs({"ticket_id": 1, "today": date(2024, 1, 2)})
    with pytest.raises(InputError, match=message) as refusal:
        task.check_inputs(inputs)
    assert "hunter" not in str(refusal.value)
