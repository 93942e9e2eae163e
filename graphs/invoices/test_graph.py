"""The recorded runs and variations on them, replayed with no live tool or model."""

from decimal import Decimal
from pathlib import Path

import pytest
from freeze.testing import Recording, replay

FOLDER = Path(__file__).parent
RUNS = [
    "01a2fecd6c63",
    "1ab9d649bec0",
    "1ed60c4c0d89",
    "39f48962712d",
    "477038d90f51",
    "944bc50812ed",
    "b2cd331bc317",
]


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
    varied = recording("1ab9d649bec0").renamed(
        {"PW-5530": "PW-95530", "GR-0419": "GR-90419"}
    )
    run = replay(FOLDER, varied)
    assert run.status == "done", run.reason
    assert run.calls == varied.calls
    assert run.output == varied.output


def test_stops_when_open_document_says_something_new() -> None:
    varied = recording("1ab9d649bec0").with_result(
        "open_document", "Something unexpected."
    )
    run = replay(FOLDER, varied)
    assert run.status == "needs_model"
    assert run.writes == []


def test_stops_when_find_delivery_lacks_a_key() -> None:
    varied = recording("1ab9d649bec0").without_key("find_delivery", "quantity")
    run = replay(FOLDER, varied)
    assert run.status == "needs_model"
    assert run.writes == []


def test_stops_when_post_payable_is_refused() -> None:
    varied = recording("1ab9d649bec0").with_result(
        "post_payable", "Error: that cannot be done."
    )
    run = replay(FOLDER, varied)
    assert run.tripped_a_guard, run.reason
    assert len(run.writes) == 1


def test_stops_when_book_variance_is_refused() -> None:
    varied = recording("1ab9d649bec0").with_result(
        "book_variance", "Error: that cannot be done."
    )
    run = replay(FOLDER, varied)
    assert run.tripped_a_guard, run.reason
    assert len(run.writes) == 2


def test_stops_when_choose_treatment_says_none_of_these() -> None:
    varied = recording("1ab9d649bec0").with_answer(
        "TreatmentAnswer", {"treatment": None}
    )
    run = replay(FOLDER, varied)
    assert run.status == "needs_model"
    assert run.writes == []


def test_copes_when_choose_treatment_says_absorb() -> None:
    varied = recording("1ab9d649bec0").with_answer(
        "TreatmentAnswer", {"treatment": "absorb"}
    )
    varied = varied.with_call(
        "book_variance",
        {"invoice": "PW-5530", "amount": Decimal("136.60"), "treatment": "absorb"},
        "booked",
    )
    run = replay(FOLDER, varied)
    assert run.status == "done", run.reason
    assert [call.arguments for call in run.writes] == [
        {"invoice": "PW-5530", "delivery": "GR-0419", "amount": Decimal("530.55")},
        {"invoice": "PW-5530", "amount": Decimal("136.60"), "treatment": "absorb"},
    ]
    assert run.output == Decimal("136.60")
