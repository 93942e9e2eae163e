"""A small task whose tools keep a list of their calls, and echo a secret when there is one."""

import os
from dataclasses import dataclass

import freeze

TEMPLATE = "Ship order {order_id} at the speed that its note calls for."
ORDERS = {
    "A1": (["fern", "ivy"], "Leave it by the door.", "standard"),
    "A2": (["oak"], "For a birthday tomorrow!", "express"),
    "A3": (["moss", "rose", "sage"], "No hurry at all.", "standard"),
    "A4": (["yew", "box"], "The wedding is this evening", "express"),
    "A5": (["mint", "dill"], "Quick as you can", "express"),
}
calls = []


@dataclass
class Order:
    """Its first four fields have the names of dict methods."""

    items: list[str]
    keys: int
    get: str
    values: list[int]
    note: str


@freeze.tool(effect="read")
def find_order(order_id: str) -> Order:
    """The order with this id."""
    calls.append(("find_order", order_id))
    token = os.environ.get("NURSERY_TOKEN")
    if order_id not in ORDERS:
        raise LookupError(f"There is no {order_id} for the token {token}")
    plants, note, _ = ORDERS[order_id]
    return Order(plants, 1, f"bay {order_id}", [5], f"{note} (read with {token})")


@freeze.tool(effect="write")
def ship(bay: str, speed: str) -> str:
    """Send what is in a bay, at the speed "standard" or "express"."""
    calls.append(("ship", bay, speed))
    return "Shipped."


task = freeze.Task(TEMPLATE, tools=[find_order, ship], secrets=["NURSERY_TOKEN"])


class Model(freeze.ScriptedModel):
    """Gives model-written replies, and keeps what it was shown."""

    def __init__(self, replies, shown):
        super().__init__(replies)
        self.shown = shown

    def complete(self, messages, *, schema=None):
        self.shown.append([messages, schema])
        return super().complete(messages, schema=schema)


def explore(shown):
    traces = []
    for order_id, (_, _, speed) in list(ORDERS.items())[:4]:
        steps = [
            *(["find_order('no such id')"] if order_id == "A2" else []),
            "order = find_order(order_id)\nprint(order)",
            f"ship(order.get, {speed!r})\nfinal_answer(len(order.items))",
        ]
        model = Model([f"```python\n{step}\n```" for step in steps], shown)
        traces.append(freeze.Agent(model=model).run(task, {"order_id": order_id}))
    return traces
