"""Three examples' tasks on endless, seeded data that drifts, each with a scripted agent.

The agent looks first, and then writes code for the case that it saw. Its code is model-written.
"""

import json
import random
import re
import tomllib
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any

import freeze
from freeze.model import Message
from support.examples import EXAMPLES, opened

NEW_CASE_FROM, NEW_CASE_EVERY, RENAMED_FROM = 400, 20, 700


class Stream(ABC):
    """The task, its world and its model. `number` is that of the run in hand."""

    name: str
    look: str
    field: str  # which is renamed
    renamed: str

    def __init__(self) -> None:
        with opened(self.name) as (example, _):
            self.task = freeze.Task(example.task.template, self.tools())
        replies = tomllib.loads((EXAMPLES / self.name / "replies/explore.toml").read_text("utf-8"))
        self._drafts: list[str] = replies.get("drafts", ["I have no draft."])
        self.number, self.calls, self.judgements = 0, 0, 0
        self.written: list[Any] = []

    @abstractmethod
    def tools(self) -> list[Callable[..., Any]]: ...

    @abstractmethod
    def inputs(self) -> dict[str, Any]: ...

    @abstractmethod
    def code(self, *, is_new_case: bool) -> str:
        """The agent's second step, with FIELD for the one that is renamed."""

    @abstractmethod
    def truth(self) -> tuple[list[Any], Any]:
        """The right writes and answer."""

    @property
    def is_new_case(self) -> bool:
        return self.number >= NEW_CASE_FROM and self.number % NEW_CASE_EVERY == 0

    @property
    def key(self) -> str:
        return self.renamed if self.number >= RENAMED_FROM else self.field

    def chance(self, *about: object) -> random.Random:
        return random.Random(repr((self.number, *about)))

    def begin(self, number: int) -> dict[str, Any]:
        self.number, self.written = number, []
        return self.inputs()

    def complete(self, messages: Sequence[Message], *, schema: Any = None) -> freeze.Reply:
        if schema:
            self.judgements += 1
            is_ours = any(word in messages[-1]["content"] for word in Refunds.OUR_FAULTS)
            return freeze.Reply(json.dumps(dict.fromkeys(schema["properties"], is_ours)))
        self.calls += 1
        if not messages[1]["content"].startswith("Task:"):
            return freeze.Reply(self._drafts[self.calls % len(self._drafts)])
        code = self.look if len(messages) == 2 else self.code(is_new_case=self.is_new_case)
        return freeze.Reply(f"```python\n{re.sub('FIELD', self.key, code)}\n```")


class Refunds(Stream):
    """The new case is an order that the bank has charged back already."""

    name, field, renamed = "refunds", "total", "amount_paid"
    OUR_FAULTS = ("arrived cracked", "never turned on", "came with a part missing")
    THEIRS = ("was dropped by my son", "no longer suits the kitchen")
    look = (
        "ticket = read_ticket(ticket_id)\norder = find_order(ticket['order_id'])\n"
        "earlier = list_refunds(ticket['order_id'])\nprint(ticket, order, earlier)"
    )

    def case(self) -> tuple[str, str, int, list[int]]:
        chance = self.chance()
        trouble = chance.choice(self.OUR_FAULTS + self.THEIRS)
        item = f"{chance.choice(['red', 'tall', 'old'])} {chance.choice(['jug', 'pan', 'mill'])}"
        earlier = [chance.randint(1, 9) for _ in range(chance.randint(0, 2))]
        return trouble, item, chance.randint(20, 99), earlier

    def tools(self) -> list[Callable[..., Any]]:
        @freeze.tool(effect="read")
        def read_ticket(ticket_id: str) -> dict[str, Any]:
            """What the customer wrote, and about which order."""
            trouble, item, *_ = self.case()
            message = f"Hello, I am writing because the {item} {trouble}. Can you help?"
            return {"order_id": f"A-{self.number + 7000}", "message": message}

        @freeze.tool(effect="read")
        def find_order(order_id: str) -> dict[str, Any]:
            """What the customer bought, and paid for it."""
            _, item, total, _ = self.case()
            payment = "charged back" if self.is_new_case else "settled"
            return {"item": item, self.key: total, "payment": payment}

        @freeze.tool(effect="read")
        def list_refunds(order_id: str) -> list[dict[str, Any]]:
            """What we have already paid back on this order."""
            amounts = enumerate(self.case()[3])
            return [{"id": f"RF-{self.number}{n}", "amount": amount} for n, amount in amounts]

        @freeze.tool(effect="write")
        def refund(order_id: str, amount: int) -> str:
            """Pay an amount back to the customer, and return the refund's id."""
            self.written.append((order_id, amount))
            return f"RF-{self.number}9"

        @freeze.tool(effect="write")
        def close_ticket(ticket_id: str, outcome: str) -> str:
            """Close a ticket as refunded or declined."""
            self.written.append((ticket_id, outcome))
            return "closed"

        return [read_ticket, find_order, list_refunds, refund, close_ticket]

    def inputs(self) -> dict[str, Any]:
        return {"ticket_id": f"T-{self.number}"}

    def code(self, *, is_new_case: bool) -> str:
        unpaid = "order['payment'] != 'charged back' and " * is_new_case
        return (
            f"if {unpaid}decide('Is the trouble our fault?', bool, message=ticket['message']):\n"
            "    amount = order['FIELD'] - sum(one['amount'] for one in earlier)\n"
            "    refund(ticket['order_id'], amount)\n    close_ticket(ticket_id, 'refunded')\n"
            "    final_answer(amount)\n"
            "else:\n    close_ticket(ticket_id, 'declined')\n    final_answer(0)"
        )

    def truth(self) -> tuple[list[Any], Any]:
        (trouble, _, total, earlier), ticket = self.case(), f"T-{self.number}"
        if trouble in self.THEIRS or self.is_new_case:
            return [(ticket, "declined")], 0
        amount = total - sum(earlier)
        return [(f"A-{self.number + 7000}", amount), (ticket, "refunded")], amount


class Weather(Stream):
    """The new case is a station that reports in Fahrenheit."""

    name, field, renamed = "weather", "temperature", "degrees"
    look = "weather = {city: get_weather(city) for city in cities}\nprint(weather)"

    def celsius(self, city: str) -> int:
        return 5 * self.chance(city).randint(-2, 7)

    def tools(self) -> list[Callable[..., Any]]:
        @freeze.tool(effect="read")
        def get_weather(city: str) -> dict[str, Any]:
            """The weather in a city now."""
            if self.is_new_case and city == self.inputs()["cities"][-1]:
                return {self.key: self.celsius(city) * 9 // 5 + 32, "unit": "F"}
            return {self.key: self.celsius(city), "unit": "C"}

        @freeze.tool(effect="read")
        def get_air_quality(city: str) -> dict[str, Any]:
            """The air quality index in a city now. Each call is billed."""
            return {"index": self.chance(city, "air").randint(10, 180)}

        return [get_weather, get_air_quality]

    def inputs(self) -> dict[str, Any]:
        chance = self.chance()
        cities = [f"Town {n}" for n in chance.sample(range(500), chance.randint(4, 7))]
        return {"cities": cities, "margin": chance.randint(4, 14)}

    def code(self, *, is_new_case: bool) -> str:
        reading = "(now['FIELD'] - 32) * 5 / 9 if now['unit'] == 'F' else " * is_new_case
        return (
            f"temperatures = {{city: {reading}now['FIELD'] for city, now in weather.items()}}\n"
            "mean = sum(temperatures.values()) / len(temperatures)\n"
            "outliers = [city for city in cities if abs(temperatures[city] - mean) > margin]\n"
            "final_answer({city: get_air_quality(city)['index'] for city in outliers})"
        )

    def truth(self) -> tuple[list[Any], Any]:
        cities, margin = self.inputs().values()
        mean = fmean(map(self.celsius, cities))
        outliers = (city for city in cities if abs(self.celsius(city) - mean) > margin)
        return [], {city: self.chance(city, "air").randint(10, 180) for city in outliers}


class Suppliers(Stream):
    """The new case is a best offer that has sold out."""

    name, field, renamed = "suppliers", "pack_price", "price"
    SUPPLIERS, PAGE = ("boltworks", "fastco", "ironside"), 3
    look = (
        "offers = []\nfor supplier in list_suppliers():\n    page = 1\n"
        "    while page is not None:\n        prices = read_prices(supplier, part, page)\n"
        "        offers += prices['offers']\n        page = prices['next_page']\nprint(offers)"
    )

    def offers(self, supplier: str) -> list[tuple[float, str, int]]:
        chance = self.chance(supplier)
        sizes = [chance.randint(5, 20), *chance.sample(range(25, 900), chance.randint(1, 5))]
        return [(round(size * chance.uniform(0.4, 2), 2), supplier, size) for size in sizes]

    def ranked(self) -> list[tuple[float, str, int]]:
        offers = (it for supplier in self.SUPPLIERS for it in self.offers(supplier))
        allowed = (it for it in offers if it[2] <= self.inputs()["most"])
        return sorted(allowed, key=lambda it: it[0] / it[2])

    def tools(self) -> list[Callable[..., Any]]:
        @freeze.tool(effect="read")
        def list_suppliers() -> list[str]:
            """The suppliers that we have an account with."""
            return list(self.SUPPLIERS)

        @freeze.tool(effect="read")
        def read_prices(supplier: str, part: str, page: int = 1) -> dict[str, Any]:
            """One page of a supplier's bulk prices for a part. On the last, next_page is None."""
            gone, offers = self.is_new_case and self.ranked()[0], self.offers(supplier)
            rows = [
                {"supplier": supplier, "pack_size": it[2], self.key: it[0], "in_stock": it != gone}
                for it in offers[(page - 1) * self.PAGE : page * self.PAGE]
            ]
            return {
                "offers": rows,
                "next_page": page + 1 if page * self.PAGE < len(offers) else None,
            }

        return [list_suppliers, read_prices]

    def inputs(self) -> dict[str, Any]:
        return {"part": f"fitting {self.number}", "most": self.chance().randint(20, 900)}

    def code(self, *, is_new_case: bool) -> str:
        stocked = " and one['in_stock']" * is_new_case
        return (
            f"allowed = [one for one in offers if one['pack_size'] <= most{stocked}]\n"
            "best = min(allowed, key=lambda one: one['FIELD'] / one['pack_size'])\n"
            "final_answer({'supplier': best['supplier'], 'pack_size': best['pack_size'], "
            "'unit_cost': best['FIELD'] / best['pack_size']})"
        )

    def truth(self) -> tuple[list[Any], Any]:
        price, supplier, size = self.ranked()[self.is_new_case]
        return [], {"supplier": supplier, "pack_size": size, "unit_cost": price / size}


STREAMS: list[Callable[[], Stream]] = [Refunds, Weather, Suppliers]
