"""The steps of the task."""

from freeze.guards import expect_reply

from . import decisions
from .state import State, Update
from .tools import Tools


def read_delivery(state: State, tools: Tools) -> Update:
    """Look up the delivery."""
    return {"delivery": tools.get_delivery(delivery_id=state.delivery_id)}


def judge_remark(state: State, tools: Tools) -> Update:
    """Decide whether the driver's remark means that goods are damaged."""
    answer = decisions.judge_remark(state.delivery["remark"])
    return {"next": answer.next, "message": answer.message}


def refuse_delivery(state: State, tools: Tools) -> Update:
    """Send the delivery back."""
    reply = tools.refuse_delivery(delivery_id=state.delivery_id, message=state.message)
    expect_reply(reply, "Refused.")
    return {"output": 0}


def choose_shelves(state: State, tools: Tools) -> Update:
    """Choose a shelf for every parcel, before any is booked."""
    with_room = tools.list_shelves()
    shelves = [
        decisions.choose_shelf(parcel["contents"], with_room).shelf
        for parcel in state.delivery["parcels"]
    ]
    return {"shelves": shelves}


def shelve_parcels(state: State, tools: Tools) -> Update:
    """Book each parcel onto its shelf."""
    for parcel, shelf in zip(state.delivery["parcels"], state.shelves, strict=True):
        reply = tools.shelve_parcel(
            parcel_id=parcel["parcel_id"], shelf=shelf, weight=parcel["weight"]
        )
        expect_reply(reply, "Shelved.")
    return {"output": len(state.shelves)}
