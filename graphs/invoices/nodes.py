"""The steps of the task."""

import re
from decimal import Decimal

from freeze.guards import GuardTripped, expect_reply

from . import decisions
from .state import State, Update
from .tools import Tools


def look_up_document_and_delivery(state: State, tools: Tools) -> Update:
    """Look up the document and the delivery."""
    document = tools.open_document(state.invoice)
    numbers = re.findall(r"Against delivery (\S+)", document)
    sums = re.findall(r"(?m)Please pay +£([\d,]+\.\d\d) *$", document)
    if len(numbers) != 1 or len(sums) != 1:
        raise GuardTripped(
            "The invoice does not name one delivery and one sum in pounds."
        )
    delivery_number = numbers[0]
    asked = Decimal(sums[0].replace(",", ""))

    delivery = tools.find_delivery(delivery_number)
    worth = sum(good["quantity"] * good["unit_price"] for good in delivery["goods"])
    variance = asked - worth
    return {
        "document": document,
        "delivery_number": delivery_number,
        "asked": asked,
        "variance": variance,
    }


def choose_treatment(state: State, tools: Tools) -> Update:
    """Ask the model to choose the treatment."""
    treatment = decisions.choose_treatment(document=state.document).treatment
    return {"treatment": treatment}


def post_payable(state: State, tools: Tools) -> Update:
    """Enter what an invoice asks us to pay."""
    reply = tools.post_payable(state.invoice, state.delivery_number, state.asked)
    expect_reply(reply, "posted")
    return {}


def book_variance(state: State, tools: Tools) -> Update:
    """Account for a posted invoice's variance."""
    reply = tools.book_variance(state.invoice, state.variance, state.treatment)
    expect_reply(reply, "booked")
    return {}


def finish(state: State, tools: Tools) -> Update:
    """Give the answer."""
    return {"output": state.variance}
