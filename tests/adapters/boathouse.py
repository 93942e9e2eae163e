"""A small world for the adapters' tests: boats to look up, and hires to make."""

from typing_extensions import TypedDict

TEMPLATE = "Hire the {kind} to {guest} for {hours} hours."
BOATS = {"punt": "B-71", "double scull": "B-18", "canoe": "B-43", "single scull": "B-95"}
BOATS |= {"skiff": "B-26", "dinghy": "B-59"}
SEEN = [
    {"kind": "punt", "guest": "Ada Quill", "hours": "2"},
    {"kind": "double scull", "guest": "Bram", "hours": "5"},
    {"kind": "canoe", "guest": "Cleo van Dam", "hours": "3"},
    {"kind": "single scull", "guest": "Dov Marsh", "hours": "4"},
]
UNSEEN = {"kind": "dinghy", "guest": "Edda O'Hare", "hours": "7"}
UNSEEN_HIRE = ("B-59", "Edda O'Hare", 7)
HIRES = []


class Boat(TypedDict):
    id: str
    kind: str


def find_boat(kind: str) -> Boat:
    """The free boat of this kind.

    Args:
        kind: Such as punt.
    """
    if kind not in BOATS:
        raise LookupError(f"There is no {kind}.")
    return {"id": BOATS[kind], "kind": kind}


def hire(boat_id: str, guest: str, hours: int) -> str:
    """Hire a boat out, and return the ticket.

    Args:
        boat_id: The boat.
        guest: Who takes it.
        hours: For how long.
    """
    HIRES.append((boat_id, guest, hours))
    return ticket(boat_id, guest)


def ticket(boat_id, guest):
    return f"T{sum(map(ord, boat_id + guest)) * 37}"


def script(inputs):
    """The calls that a model makes for these inputs, and its answer. All model-written."""
    boat = BOATS[inputs["kind"]]
    hiring = {"boat_id": boat, "guest": inputs["guest"], "hours": int(inputs["hours"])}
    calls = [("find_boat", {"kind": inputs["kind"]}), ("hire", hiring)]
    return calls, ticket(boat, inputs["guest"])
