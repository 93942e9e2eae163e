"""Two tasks, with their graphs, whose tools do next to nothing, so that only the runtime shows."""

import random

import freeze


@freeze.tool(effect="read")
def fetch_document(size: int) -> str:
    """A text of this many characters, which compresses badly."""
    return random.Random(size).randbytes(size // 2).hex()


@freeze.tool(effect="read")
def list_items(size: int) -> list[str]:
    """This many items."""
    return [f"item-{number:06}" for number in range(size)]


@freeze.tool(effect="write")
def tick_off(item: str, *, idempotency_key: str) -> str:
    """Mark an item as done."""
    return "done"


carry = freeze.Task("Carry {size} characters over 20 steps.", tools=[fetch_document, tick_off])
loop = freeze.Task("Tick off {size} items.", tools=[list_items, tick_off])
