"""The recorded runs and variations on them, replayed with no live tool or model."""

from decimal import Decimal
from pathlib import Path

import pytest
from freeze.testing import Recording, replay

FOLDER = Path(__file__).parent
RUNS = ["0677440bf37c", "4b90e52e6a46", "6ce9a88fc1ee", "961e513d61ae", "b51594b189c3"]


def recording(name: str) -> Recording:
    return Recording.read(FOLDER / "recordings" / f"{name}.json")


@pytest.mark.parametrize("name", RUNS)
def test_repeats_the_recorded_run(name: str) -> None:
    recorded = recording(name)
    run = replay(FOLDER, recorded)
    assert run.status == "done", run.reason
    assert run.calls == recorded.calls
    assert run.output == recorded.output


def test_copes_when_ids_are_renamed() -> None:
    varied = recording("0677440bf37c").renamed({"B-2057": "B-92057"})
    run = replay(FOLDER, varied)
    assert run.status == "done", run.reason
    assert run.calls == varied.calls
    assert run.output == varied.output


def test_stops_when_choose_consent_says_none_of_these() -> None:
    varied = recording("0677440bf37c").with_answer("ConsentAnswer", {"consent": None})
    run = replay(FOLDER, varied)
    assert run.status == "needs_model"
    assert len(run.writes) == 2


def test_copes_when_choose_consent_says_no() -> None:
    varied = recording("0677440bf37c").with_answer("ConsentAnswer", {"consent": "no"})
    run = replay(FOLDER, varied)
    assert run.status == "done", run.reason
    assert [call.arguments for call in run.writes] == [
        {"message": "Which email address did you book with?"},
        {"message": "You would get 90.00 back. Shall I cancel B-2057?"},
    ]
    assert run.output == "kept"


def test_stops_when_choose_consent_says_only_on_a_condition() -> None:
    varied = recording("0677440bf37c").with_answer(
        "ConsentAnswer", {"consent": "only on a condition"}
    )
    run = replay(FOLDER, varied)
    assert run.tripped_a_guard, run.reason
    assert len(run.writes) == 2


def test_stops_when_find_email_says_none_of_these() -> None:
    varied = recording("0677440bf37c").with_answer("EmailAnswer", {"email": None})
    run = replay(FOLDER, varied)
    assert run.status == "needs_model"
    assert len(run.writes) == 1


def test_stops_when_get_booking_lacks_a_key() -> None:
    varied = recording("0677440bf37c").without_key("get_booking", "email")
    run = replay(FOLDER, varied)
    assert run.status == "needs_model"
    assert len(run.writes) == 1


def test_stops_when_cancel_booking_is_refused() -> None:
    varied = recording("0677440bf37c").with_result(
        "cancel_booking", "Error: that cannot be done."
    )
    run = replay(FOLDER, varied)
    assert run.tripped_a_guard, run.reason
    assert len(run.writes) == 3


def test_copes_when_email_is_something_else() -> None:
    recorded = recording("0677440bf37c")
    result = recorded.result_of("get_booking")
    result["email"] = "something else"
    varied = recorded.with_result("get_booking", result)
    run = replay(FOLDER, varied)
    assert run.status == "done", run.reason
    assert [call.arguments for call in run.writes] == [
        {"message": "Which email address did you book with?"}
    ]
    assert run.output == "not verified"


def test_copes_when_choose_consent_says_yes() -> None:
    varied = recording("961e513d61ae").with_answer("ConsentAnswer", {"consent": "yes"})
    varied = varied.with_call(
        "cancel_booking",
        {"booking_id": "B-2063", "refund": Decimal("260.00")},
        "cancelled",
    )
    run = replay(FOLDER, varied)
    assert run.status == "done", run.reason
    assert [call.arguments for call in run.writes] == [
        {"message": "Which email address did you book with?"},
        {"message": "You would get 260.00 back. Shall I cancel B-2063?"},
        {"booking_id": "B-2063", "refund": Decimal("260.00")},
    ]
    assert run.output == "cancelled"


def test_copes_when_days_to_arrival_is_on_its_limit() -> None:
    recorded = recording("961e513d61ae")
    result = recorded.result_of("get_booking")
    result["days_to_arrival"] = 7
    varied = recorded.with_result("get_booking", result)
    run = replay(FOLDER, varied)
    assert run.status == "done", run.reason
    assert [call.arguments for call in run.writes] == [
        {"message": "Which email address did you book with?"},
        {"message": "You would get 520.00 back. Shall I cancel B-2063?"},
    ]
    assert run.output == "kept"


def test_copes_when_days_to_arrival_is_past_its_limit() -> None:
    recorded = recording("961e513d61ae")
    result = recorded.result_of("get_booking")
    result["days_to_arrival"] = 6
    varied = recorded.with_result("get_booking", result)
    run = replay(FOLDER, varied)
    assert run.status == "done", run.reason
    assert [call.arguments for call in run.writes] == [
        {"message": "Which email address did you book with?"},
        {"message": "You would get 260.00 back. Shall I cancel B-2063?"},
    ]
    assert run.output == "kept"
