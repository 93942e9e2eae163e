"""No run is dropped in silence, and the traces alone settle the bytes."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from tests.compiler.workshop import Compiled, World, explore, read, write

import freeze
from freeze_compiler.findings import KINDS, RISKS

TASK = "Water every dry bed in {garden}."
BEDS = {
    "north": {"B11": "dry", "B12": "wet", "B13": "dry"},
    "south": {"B21": "wet", "B22": "dry"},
    "east": {"B31": "dry", "B32": "dry", "B33": "wet", "B34": "dry"},
    "west": {"B41": "wet", "B42": "dry", "B43": "dry"},
}
LOOP = """\
for bed in list_beds(garden):
    if bed['soil'] == 'dry':
        water(bed['bed_id'])
final_answer('done')"""


class Garden(World):
    @read
    def list_beds(self, garden: str) -> list[dict]:
        """All beds of a garden."""
        return [{"bed_id": bed, "soil": soil} for bed, soil in BEDS[garden].items()]

    @write
    def water(self, bed_id: str) -> str:
        """Water a bed."""
        return "Watered."


def run_in(garden, *steps, task=TASK, status="done"):
    return explore(task, Garden(), {"garden": garden}, *steps, status=status)


@pytest.fixture(scope="module")
def traces():
    by_hand = "print(list_beds('south'))", "water('B22')", "final_answer('done')"
    return [run_in("north", LOOP), run_in("south", *by_hand), run_in("east", LOOP)]


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}


def test_order_repeats_and_the_hash_seed_change_no_byte(traces, tmp_path):
    expected = files(freeze.compile(traces, out=tmp_path / "here" / "graph").folder)
    assert Path("nodes.py") in expected
    a, b, c = (str(trace.save(tmp_path / "traces")) for trace in traces)
    script = (
        "import sys, freeze; freeze.compile(map(freeze.Trace.load, sys.argv[2:]), out=sys.argv[1])"
    )
    for seed, order in {"1": [c, b, a], "2": [b, a, c, a]}.items():
        out = tmp_path / seed / "graph"
        environment = os.environ | {"PYTHONHASHSEED": seed}
        subprocess.run([sys.executable, "-c", script, out, *order], env=environment, check=True)
        assert files(out) == expected


@pytest.mark.parametrize(
    "deeds",
    ["water('B12')\nfinal_answer('done')", "water('B11')\nwater('B13')\nfinal_answer('failed')"],
    ids=["another write", "another answer"],
)
def test_runs_that_contradict_each_other_are_named(traces, tmp_path, deeds):
    odd = run_in("north", "print(list_beds(garden))", deeds)
    with pytest.raises(freeze.CompileError, match="contradict") as refusal:
        freeze.compile([*traces, odd], out=tmp_path / "graph")
    named = [trace for trace in (*traces, odd) if trace.id in str(refusal.value)]
    assert named == [traces[0], odd]
    assert "water(bed_id='B11')" in str(refusal.value)
    assert not (tmp_path / "graph").exists()


@pytest.fixture(scope="module")
def lucky():
    return run_in("west", "water('B42')\nwater('B43')\nfinal_answer('done')")


def test_a_run_that_cannot_be_reproduced_is_named_with_the_reason(traces, lucky, tmp_path):
    graph = Compiled([*traces, lucky], tmp_path)
    assert graph.report.left_out == {lucky.id: "the run did not look up list_beds(garden='west')"}
    assert set(graph.report.reproduced) == {trace.id for trace in traces}
    assert lucky.id in (graph.report.folder / "README.md").read_text()


def test_a_run_that_is_left_out_does_not_shape_the_graph(traces, lucky, tmp_path):
    graph, garden = Compiled([*traces, lucky], tmp_path), Garden()
    assert graph.run(garden, garden="west").status == "done"
    assert garden.written == [("water", "B42"), ("water", "B43")]


def test_an_unfinished_trace_is_left_out_and_named(traces, tmp_path):
    unfinished = run_in("west", "water('B41')", status="failed")
    graph, garden = Compiled([unfinished, *traces], tmp_path), Garden()
    assert list(graph.report.left_out) == [unfinished.id]
    assert "'failed'" in graph.report.left_out[unfinished.id]
    assert graph.run(garden, garden="west").status == "done"
    assert garden.written == [("water", "B42"), ("water", "B43")]


def test_with_no_finished_trace_the_others_are_named(tmp_path):
    unfinished = run_in("west", "water('B41')", status="failed")
    with pytest.raises(freeze.CompileError, match=f"{unfinished.id}.*failed"):
        freeze.compile([unfinished], out=tmp_path / "graph")
    with pytest.raises(freeze.CompileError, match="no traces"):
        freeze.compile([], out=tmp_path / "graph")


def test_a_trace_of_another_wording_is_named(traces, tmp_path):
    other = run_in("west", LOOP, task="Water the dry beds of {garden}.")
    with pytest.raises(freeze.CompileError, match=f"{other.id}: 'Water the dry beds"):
        freeze.compile([*traces, other], out=tmp_path / "graph")


@pytest.mark.parametrize(("page", "codes"), [("compiling.md", KINDS), ("reviewing.md", RISKS)])
def test_the_manual_lists_every_finding(page, codes):
    text = (Path(__file__).parents[2] / "docs" / page).read_text()
    assert [code for code in codes if f"`{code}`" not in text] == []


class Hoist(World):
    load = ""

    @write
    def lift(self, crate: str) -> str:
        """Lift a crate."""
        self.load = crate
        return "Up."

    @write
    def lower(self) -> str:
        """Set down what is on the hook."""
        return f"You lower {self.load}."


def test_a_call_without_arguments_is_not_taken_for_refused_because_it_comes_again(tmp_path):
    task, step = "Move {a}, then {b}.", "lift(a)\nlower()\nlift(b)\nlower()\nfinal_answer('done')"
    pairs = ("flour", "sugar"), ("apples", "pears"), ("nails", "rope")
    traces = [explore(task, Hoist(), {"a": a, "b": b}, step) for a, b in pairs]
    hoist = Hoist()
    assert Compiled(traces, tmp_path).run(hoist, a="salt", b="rice").status == "done"
    assert hoist.written == [("lift", "salt"), ("lower",), ("lift", "rice"), ("lower",)]
