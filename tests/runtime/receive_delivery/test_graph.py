"""The recorded runs and variations on them, replayed with no live tool or model."""

from pathlib import Path

import pytest

from freeze.testing import Recording, replay

FOLDER = Path(__file__).parent


def recording(name: str) -> Recording:
    return Recording.read(FOLDER / "recordings" / f"{name}.json")


@pytest.mark.parametrize("name", ["d-101", "d-102", "d-103"])
def test_repeats_the_recorded_run(name: str) -> None:
    recorded = recording(name)
    run = replay(FOLDER, recorded)
    assert run.status == "done", run.reason
    assert run.calls == recorded.calls
    assert run.output == recorded.output


def test_follows_renamed_ids() -> None:
    renamed = recording("d-101").renamed({"D-101": "D-901", "P-1": "P-91", "P-2": "P-92"})
    run = replay(FOLDER, renamed)
    assert run.status == "done", run.reason
    assert run.calls == renamed.calls


def test_writes_nothing_when_get_delivery_changes_shape() -> None:
    run = replay(FOLDER, recording("d-101").without_key("get_delivery", "weight"))
    assert run.status == "needs_model"
    assert run.writes == []


def test_writes_nothing_when_list_shelves_fails() -> None:
    run = replay(FOLDER, recording("d-101").with_error("list_shelves", "Service unavailable"))
    assert run.status == "needs_model"
    assert run.writes == []


def test_stops_when_shelve_parcel_is_refused() -> None:
    run = replay(FOLDER, recording("d-101").with_result("shelve_parcel", "Something else."))
    assert run.status == "needs_model"
    assert len(run.writes) == 1


def test_writes_nothing_when_no_action_fits_the_remark() -> None:
    run = replay(FOLDER, recording("d-102").with_answer("RemarkAnswer", {"next": None}))
    assert run.status == "needs_model"
    assert run.writes == []


def test_follows_the_other_answer_about_the_remark() -> None:
    answer = {"next": "refuse_delivery", "message": "Damaged."}
    refusal = {"delivery_id": "D-103", "message": "Damaged."}
    varied = recording("d-103").with_answer("RemarkAnswer", answer)
    run = replay(FOLDER, varied.with_call("refuse_delivery", refusal, "Refused."))
    assert run.status == "done", run.reason
    assert [call.tool for call in run.writes] == ["refuse_delivery"]
