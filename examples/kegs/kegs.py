"""A brewery pays back the deposits on the kegs that pubs return. The returns are made up."""

import random

import freeze

FIRST_STRAY = 31  # from this return on, some kegs are another brewery's
BOOKS: list[tuple[int, str, int]] = []


def delivery(number: int) -> dict[str, int | str]:
    chance = random.Random(number)
    is_stray = number >= FIRST_STRAY and number % 3 == 1
    return {
        "kegs": chance.randint(6, 40),
        "damaged": chance.randint(0, 6),
        "brand": "Fenwick" if is_stray else "ours",
    }


@freeze.tool(effect="read")
def read_return(number: int) -> dict[str, int | str]:
    """The kegs that came back."""
    return delivery(number)


@freeze.tool(effect="write")
def credit(number: int, amount: int) -> str:
    """Credit the pub's account."""
    BOOKS.append((number, "credit", amount))
    return "credited"


@freeze.tool(effect="write")
def forward(number: int, kegs: int) -> str:
    """Send kegs on to their owner, who pays their deposit."""
    BOOKS.append((number, "forward", kegs))
    return "forwarded"


task = freeze.Task(
    "Credit the deposit for return {number}: 30 for each keg, less 12 for each that is damaged. "
    "Answer with the amount credited.",
    tools=[read_return, credit, forward],
)


def expected(number: int) -> tuple[int, str, int]:
    """What the books should say of a return."""
    kegs, damaged, brand = delivery(number).values()
    if brand != "ours":
        return number, "forward", int(kegs)
    return number, "credit", 30 * int(kegs) - 12 * int(damaged)
