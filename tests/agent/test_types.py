"""A tool's types, from its definition to the generated code."""

from typing import Literal

from tests.agent.till import coding

import freeze


def test_a_literal_and_a_union_are_kept(tmp_path):
    def ship(parcel: str, speed: Literal["slow", "fast"]) -> int | str:
        """Send a parcel, and give its slot."""
        return 4 if parcel == "P1" else "late"

    traces = [
        freeze.Agent([ship], model=coding("final_answer(ship(parcel, 'fast'))")).run(
            "Ship {parcel} fast.", {"parcel": parcel}
        )
        for parcel in ("P1", "P2", "P3")
    ]
    folder = freeze.compile(traces, out=tmp_path / "graph").folder
    assert 'speed: Literal["slow", "fast"]) -> int | str:' in (folder / "tools.py").read_text()
