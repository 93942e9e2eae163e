"""The recorded runs and variations on them, replayed with no live tool or model."""

from decimal import Decimal
from pathlib import Path

import pytest
from freeze.testing import Recording, replay

FOLDER = Path(__file__).parent
RUNS = ["1ae90436b4c9", "63c0621f18a0", "7160321e77cd", "a2f9ca0b1a6b", "cdc23820ebdd"]


def recording(name: str) -> Recording:
    return Recording.read(FOLDER / "recordings" / f"{name}.json")


@pytest.mark.parametrize("name", RUNS)
def test_repeats_the_recorded_run(name: str) -> None:
    recorded = recording(name)
    run = replay(FOLDER, recorded)
    assert run.status == "done", run.reason
    assert run.calls == recorded.calls
    assert run.output == recorded.output


def test_stops_when_list_suppliers_finds_nothing() -> None:
    varied = recording("cdc23820ebdd").with_result("list_suppliers", [])
    run = replay(FOLDER, varied)
    assert run.tripped_a_guard, run.reason
    assert run.writes == []


def test_copes_when_list_suppliers_changes_its_order() -> None:
    recorded = recording("cdc23820ebdd")
    result = recorded.result_of("list_suppliers")
    varied = recorded.with_result("list_suppliers", result[::-1])
    run = replay(FOLDER, varied)
    assert run.status == "done", run.reason
    assert run.writes == []
    assert run.output == {
        "supplier": "fastco",
        "pack_size": 64,
        "unit_cost": Decimal("3.10"),
    }


def test_stops_when_read_prices_lacks_a_key() -> None:
    varied = recording("cdc23820ebdd").without_key("read_prices", "supplier")
    run = replay(FOLDER, varied)
    assert run.status == "needs_model"
    assert run.writes == []
