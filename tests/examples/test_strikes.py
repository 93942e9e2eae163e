"""The strikes example, explored, compiled and run on unseen input: by command, and in Jupyter."""

import csv
import json
import shutil
from collections import defaultdict
from pathlib import Path

import nbclient
import nbformat
import openpyxl
import pytest
from compile_examples import LEFT_BY_USE
from tests.support.commands import freeze_in

EXAMPLE = Path(__file__).parents[2] / "examples" / "strikes"
GRANTS = ["--import=pandas", "--import=openpyxl", "--read=data", "--write=reports"]
DISRUPTIONS = {"Aborted Take-off", "Engine Shut Down", "Precautionary Landing"}
DAMAGED = {11965, 16262, 13450, 16676, 18339, 13117}  # as replies/unseen.toml judges them


def freeze(folder, *words):
    done = freeze_in(folder, *words, "--json")
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


def cells(folder, state, year):
    return list(csv.reader((folder / f"reports/{state}-{year}.csv").read_text().splitlines()))


def summary(state, year):
    """The report's rows and the number of remarks to judge, worked out without pandas."""
    header, *rows = openpyxl.load_workbook(EXAMPLE / "data/strikes.xlsx").active.values
    phases, judged = defaultdict(lambda: [0, 0, 0]), 0
    for strike in (dict(zip(header, row, strict=True)) for row in rows):
        if (strike["state"], strike["date"].year) == (state, year):
            counts = phases[strike["phase"] or "Unknown"]
            counts[0] += 1
            counts[1] += strike["effect"] in DISRUPTIONS
            counts[2] += strike["report"] in DAMAGED
            judged += strike["effect"] in DISRUPTIONS and bool(strike["remarks"])
    lines = [[phase, *counts] for phase, counts in phases.items()]
    return sorted(lines, key=lambda line: (-line[1], line[0])), judged


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    copy = tmp_path_factory.mktemp("example") / "strikes"
    return shutil.copytree(EXAMPLE, copy, ignore=LEFT_BY_USE)


@pytest.fixture(scope="module")
def explored(folder):
    replay = ["--replay", "replies/explore.toml", "--yes"]
    return freeze(folder, "explore", "strikes.py", *replay, *GRANTS)["runs"]


@pytest.fixture(scope="module")
def compiled(folder, explored):
    return freeze(folder, "compile", "strikes.py")


def test_each_explored_run_writes_its_report(folder, explored):
    assert [run["output"] for run in explored] == [2, 1, 2, 3, 0]
    for run in explored:
        _, *written = cells(folder, **run["inputs"])
        lines, _ = summary(**run["inputs"])
        assert [line[:3] for line in written] == [list(map(str, line[:3])) for line in lines]
        assert sum(int(line[3]) for line in written) == run["output"]


def test_only_the_judgement_is_left_to_a_model(compiled):
    assert len(compiled["decisions"]) == 1
    assert compiled["left_out"] == {}


def test_the_graph_passes_its_own_tests(folder, compiled):
    tested = freeze(folder, "test", "graphs/strikes")
    assert tested["ok"]
    assert tested["passed"] >= 5


def test_unseen_summaries_are_right_with_one_model_call_a_remark(folder, compiled):
    unseen = ["--inputs", "unseen.csv", "--replay", "replies/unseen.toml", "--no-hand-off"]
    runs = freeze(folder, "run", "graphs/strikes", *unseen)["runs"]
    with (EXAMPLE / "unseen.csv").open() as file:
        wanted = [(row["state"], int(row["year"])) for row in csv.DictReader(file)]
    for run, (state, year) in zip(runs, wanted, strict=True):
        lines, judged = summary(state, year)
        assert cells(folder, state, year) == [
            ["phase", "strikes", "disrupted", "damaged"],
            *(list(map(str, line)) for line in lines),
        ]
        assert (run["status"], run["output"]) == ("done", sum(line[3] for line in lines))
        assert run["model_calls"] == judged


def test_the_notebook_gives_the_results_that_it_shows(tmp_path):
    def results(notebook):
        outputs = (it for cell in notebook.cells for it in cell.get("outputs", ()))
        return [it.data["text/plain"] for it in outputs if it.output_type == "execute_result"]

    folder = shutil.copytree(EXAMPLE, tmp_path / "strikes", ignore=LEFT_BY_USE)
    notebook = nbformat.read(folder / "strikes.ipynb", as_version=4)
    shown = results(notebook)
    assert results(nbclient.execute(notebook, cwd=str(folder), timeout=600)) == shown
    lines, _ = summary("LA", 1997)
    assert cells(folder, "LA", 1997)[1:] == [list(map(str, line)) for line in lines]
