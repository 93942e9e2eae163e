"""The steps of the task."""

from freeze.guards import GuardTripped, expect_range, expect_reply

from . import decisions
from .state import State, Update
from .tools import Tools


def ask_for_email(state: State, tools: Tools) -> Update:
    """Ask the user for their email, and wait for the reply."""
    reply = tools.ask_user("Which email address did you book with?")
    return {"reply": reply}


def find_email(state: State, tools: Tools) -> Update:
    """Ask the model 'Which email address does the guest give?'"""
    email = decisions.find_email(reply=state.reply).email
    return {"email": email}


def look_up_booking(state: State, tools: Tools) -> Update:
    """Look up the booking, work out the refund, and answer if that settles it."""
    booking = tools.get_booking(state.booking_id)
    if state.email.lower() != booking["email"].lower():
        return {"output": "not verified", "answered": True}
    if booking["rate"] == "saver":
        return {"output": "not allowed", "answered": True}

    refund = booking["paid"] if booking["days_to_arrival"] >= 7 else booking["paid"] / 2
    return {"refund": refund}


def ask_for_consent(state: State, tools: Tools) -> Update:
    """Ask the user for their consent, and wait for the reply."""
    reply = tools.ask_user(
        f"You would get {state.refund} back. Shall I cancel {state.booking_id}?"
    )
    return {"reply": reply}


def choose_consent(state: State, tools: Tools) -> Update:
    """Ask the model 'Does the guest agree to cancel?', then answer if that settles
    it.
    """
    consent = decisions.choose_consent(reply=state.reply).consent
    if consent == "only on a condition":
        raise GuardTripped("The guest sets a condition.")
    if consent == "no":
        return {"output": "kept", "answered": True}
    expect_range({"refund": state.refund}, above=0)
    return {}


def cancel_booking(state: State, tools: Tools) -> Update:
    """Cancel a booking and pay its refund, then give the answer."""
    outcome = tools.cancel_booking(state.booking_id, state.refund)
    expect_reply(outcome, "cancelled")
    return {"output": "cancelled"}
