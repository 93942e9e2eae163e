"""The steps of the task."""

from decimal import Decimal

from freeze.convert import extract, parse_amount
from freeze.guards import expect_reply

from . import decisions
from .state import State, Update
from .tools import Tools


def look_up_document_and_delivery(state: State, tools: Tools) -> Update:
    """Look up the document and the delivery."""
    document = tools.open_document(invoice=state.invoice)
    ref = extract(r"Against delivery (\S+)", document, first=True)
    please_pay = extract(r"Please pay\s+£([\d,.]+)", document, first=True)
    billed = parse_amount(please_pay)
    delivery = tools.find_delivery(number=ref)
    total = sum(
        (good["quantity"] * good["unit_price"] for good in delivery["goods"]),
        Decimal(0),
    )
    diff = billed - total
    return {
        "document": document,
        "ref": ref,
        "billed": billed,
        "delivery": delivery,
        "diff": diff,
    }


def choose_treatment(state: State, tools: Tools) -> Update:
    """Ask the model for the treatment."""
    treatment = decisions.choose_treatment(state.delivery, state.document).treatment
    return {"treatment": treatment}


def post_payable(state: State, tools: Tools) -> Update:
    """Enter what an invoice asks us to pay."""
    reply = tools.post_payable(
        invoice=state.invoice, delivery=state.ref, amount=state.billed
    )
    expect_reply(reply, "posted")
    return {}


def book_variance(state: State, tools: Tools) -> Update:
    """Account for a posted invoice's variance."""
    reply = tools.book_variance(
        invoice=state.invoice, amount=state.diff, treatment=state.treatment
    )
    expect_reply(reply, "booked")
    return {}


def finish(state: State, tools: Tools) -> Update:
    """Give the answer."""
    return {"output": state.diff}
