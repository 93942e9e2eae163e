"""The folder that the back end writes of a draft. All code and answers here are model-written."""

import json
import os
import signal
from datetime import date
from decimal import Decimal
from typing import Any, Literal

import pytest
from tests.compiler.emitting import CHECKS, assert_passes, emitted, recorded
from tests.compiler.workshop import Model

import freeze
from freeze_compiler.folder import replacing as folders

AWKWARD = 'Say """hi""", {x} \\ </script>\n`a|b` it\'s "over"'


class Library:
    """A lending library. Writes are only noted."""

    def __init__(self, **loans):
        self.written = []
        self.loans = loans or {
            "M-1": [loan("L-1", "Rye", 3, "torn cover"), loan("L-2", "Oak", 0, "fine")],
            "M-2": [loan("L-3", "Elm", 9, "soaked"), loan("L-4", "Ash", 2, AWKWARD)],
            "M-3": [],
        }

    def find_members(self, name: str) -> list[str]:
        """The ids of the members of this name."""
        return {"Ines": ["M-1"], "Otto": ["M-2"], "Uma": ["M-3"], "Bo": ["M-1", "M-2"]}[name]

    def search_loans(self, member_id: str, since: str | None = None) -> list[dict[str, Any]] | str:
        """A member's loans."""
        return self.loans[member_id] or "No loans found."

    def charge_fee(self, loan_id: str, amount: float) -> str:
        """Charge a fee for a loan."""
        self.written.append(("charge_fee", loan_id, amount))
        return "Charged."

    def grade_book(self, loan_id: str, grade: Literal["good", "worn", "ruined"]) -> str:
        """Note the state of a returned book."""
        self.written.append(("grade_book", loan_id, grade))
        return "Graded."

    def send_notice(self, member_id: str, message: str) -> str:
        self.written.append(("send_notice", member_id, message))
        return "Sent."

    def tools(self):
        reads = [freeze.tool(one, effect="read") for one in (self.find_members, self.search_loans)]
        return [*reads, self.charge_fee, self.grade_book, self.send_notice]


def loan(loan_id, title, days_late, remark):
    return {"loan_id": loan_id, "title": title, "days/late": days_late, "remark": remark}


def record(task, *runs):
    return [recorded(Library().tools(), task, inputs, code) for inputs, code in runs]


FIND = """
member = find_members(name)[0]
loans = search_loans(member)
loans = [] if isinstance(loans, str) else loans
"""
FEES = f"""{FIND}
late = [loan for loan in loans if loan["days/late"] > 0]
for loan in late:
    charge_fee(loan["loan_id"], loan["days/late"] * rate)
# Only those who owe hear from us.
if late:
    send_notice(member, {AWKWARD!r} + date)
final_answer(len(late))"""
GRADES = f"""
from typing import Literal

class WayAnswer(Answer):
    json_: Literal["send_notice", "nothing"] = known_as("json")
    message: str = only_if(json="send_notice")
{FIND}
way = decide({AWKWARD!r}, WayAnswer, loans=loans)
for loan in loans:
    state = decide("What state is it in?", ["good", "worn", "ruined"], remark=loan["remark"])
    grade_book(loan["loan_id"], state)
if way.json_ == "send_notice":
    send_notice(member, way.message)
final_answer("done")"""
RECORDS = f"""
from dataclasses import dataclass
from enum import Enum
from typing import TypedDict

class Grade(Enum):
    GOOD = "good"
    WORN = "worn"
    RUINED = "ruined"

@dataclass
class Verdict:
    grade: Grade
    copy: str

@dataclass
class Notice:
    message: str

class Fee(TypedDict):
    amount: float
{FIND}
worst = decide("Which loan is worst?", [loan["loan_id"] for loan in loans], loans=loans)
verdict = decide("Grade it.", Verdict, loan=worst)
grade_book(worst, verdict.grade.value)
charge_fee(worst, decide("What is the fee?", Fee, **vars(Notice(verdict.copy)))["amount"])
if name == "Uma":
    send_notice(member, decide(f"What do we tell {{name}}?", Notice).message)
final_answer(verdict.copy)"""
KEPT = """
import re
from collections import defaultdict
member = find_members(name)[0]
loans = search_loans(member)
# Add up the delay, and find the worst loan.
total = 0
worst = None
titles = defaultdict(list)
ids = []
for loan in loans:
    total += loan["days/late"] * state
    titles[loan["remark"]].append(loan["title"])
    ids.append(re.search(r"\\d+", loan["loan_id"]).group(0))
    if worst is None or loan["days/late"] > worst["days/late"]:
        worst = loan
charge_fee(worst["loan_id"], total)
for loan in loans:
    if loan["days/late"]:
        found = loan
        break
grade_book(found["loan_id"], "worn")
try:
    send_notice(member, f"{len(titles)} remarks on {', '.join(ids)}: {json} {date.year} {time}")
except Exception:
    total = 0
final_answer({"total": total, "title": worst["title"]})"""


@pytest.fixture(scope="module")
def fees():
    """Reads, a loop of writes, and a branch whose text is awkward."""
    people = [("Ines", 2), ("Otto", 3), ("Uma", 2)]
    runs = [({"name": name, "rate": rate, "date": "2031-05-06"}, FEES) for name, rate in people]
    return record("Charge {name} {rate} a day, as of {date}. ```\n</script>", *runs), FEES


@pytest.fixture(scope="module")
def grades():
    """A decision for each row, and one with a field that only one way needs."""
    grading = FIND + "for loan, grade in zip(loans, {}):\n    grade_book(loan['loan_id'], grade)\n"
    notice = "send_notice(member, 'Please keep books dry.')\n"
    code = {
        "Ines": grading.format(["worn", "good"]),
        "Otto": grading.format(["ruined", "good"]) + notice,
    }
    runs = [({"name": name}, f"{it}final_answer('done')") for name, it in code.items()]
    return record("Grade {name}'s books.", *runs), GRADES


@pytest.fixture(scope="module")
def graphs(tmp_path_factory, fees, grades):
    root = tmp_path_factory.mktemp("graphs")
    odd = {"state": 1.5, "json": "x", "date": date(2031, 5, 6), "time": Decimal("1.5")}
    kept = record("Charge {name}.", *[({"name": name, **odd}, KEPT) for name in ("Ines", "Otto")])
    code = f"{FIND}grade_book('L-1', 'worn')\ncharge_fee('L-1', 2.5)\nfinal_answer('Torn.')"
    records = record("Settle with {name}.", ({"name": "Ines"}, code))
    drafts = {"fees": fees, "grades": grades, "kept": (kept, KEPT), "records": (records, RECORDS)}
    for name, (traces, source) in drafts.items():
        emitted(traces, source, root / name)
    return root


def files(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def run(folder, library, inputs, model=None):
    return freeze.load(folder, tools=library.tools(), model=model, store=":memory:").run(inputs)


@pytest.mark.parametrize(
    "check",
    [*CHECKS, "ruff check --no-cache --isolated .", "ruff format --no-cache --isolated --check ."],
)
def test_generated_code_passes(graphs, check, mypy_cache, monkeypatch):
    monkeypatch.setenv("MYPY_CACHE_DIR", str(mypy_cache))
    assert_passes(check, graphs)


def test_only_a_loose_line_is_excused_from_mypy(graphs):
    lines = (graphs / "kept" / "nodes.py").read_text().splitlines()
    assert any("re.search" in one and "# type: ignore[union-attr]" in one for one in lines)
    assert "    ids: list[str] = []" in lines
    assert "type: ignore" not in (graphs / "fees" / "nodes.py").read_text()


def test_a_tools_choices_stay_its_type(graphs):
    assert 'grade: Literal["good", "worn", "ruined"]' in (graphs / "grades/tools.py").read_text()


def test_a_graph_takes_new_data_and_keeps_text_as_it_was(graphs):
    library = Library(**{"M-1": [{"loan_id": "L-9", "days/late": 1.5, "new": None}]})
    result = run(graphs / "fees", library, {"name": "Ines", "rate": 0.5, "date": "2032-01-02"})
    assert (result.status, result.output) == ("done", 1)
    assert library.written == [
        ("charge_fee", "L-9", 0.75),
        ("send_notice", "M-1", f"{AWKWARD}2032-01-02"),
    ]


def test_a_result_of_another_shape_stops_the_run_before_any_write(graphs):
    library = Library(**{"M-1": [loan("L-1", "Rye", 3, ""), {"id": "L-9", "days/late": 1}]})
    result = run(graphs / "fees", library, {"name": "Ines", "rate": 1, "date": "2032-01-02"})
    assert (result.status, library.written) == ("needs_model", [])


def test_a_whole_number_that_comes_as_text_stays_whole(graphs):
    result = run(graphs / "fees", Library(), {"name": "Ines", "rate": "2", "date": "2032-01-02"})
    assert repr(result.inputs["rate"]) == "2"


def test_a_comment_on_a_branch_goes_with_its_edge(graphs):
    expected = "    # Only those who owe hear from us.\n    if state.late:\n"
    assert expected in (graphs / "fees" / "graph.py").read_text()


def test_a_loops_decisions_come_before_its_first_write(graphs):
    library, model = Library(), Model({"json": "nothing"}, {"grade": "good"}, {"grade": None})
    result = run(graphs / "grades", library, {"name": "Ines"}, model)
    assert (result.status, result.model_calls, library.written) == ("needs_model", 3, [])


@pytest.mark.filterwarnings("error")
def test_an_answer_may_have_fields_that_pydantic_keeps_for_itself(graphs):
    library = Library()
    model = Model({"json": "send_notice", "message": "Hello."}, *[{"grade": "good"}] * 2)
    assert run(graphs / "grades", library, {"name": "Otto"}, model).status == "done"
    assert library.written[-1] == ("send_notice", "M-2", "Hello.")
    assert AWKWARD in model.asked[0][0][-1]["content"]


def test_each_kind_of_decision_is_one_call_and_gives_the_authors_own_value(graphs):
    library = Library(**{"M-3": [loan("L-7", "Fir", 1, "wet"), loan("L-8", "Yew", 0, "fine")]})
    answers = {"loan_id": "L-7"}, {"grade": "ruined", "copy": "Wet."}, {"amount": 4.5}
    model = Model(*answers, {"message": "Sorry."})
    result = run(graphs / "records", library, {"name": "Uma"}, model)
    assert (result.status, result.output, result.model_calls) == ("done", "Wet.", 4), result.reason
    assert library.written == [
        ("grade_book", "L-7", "ruined"),
        ("charge_fee", "L-7", 4.5),
        ("send_notice", "M-3", "Sorry."),
    ]
    assert model.asked[0][1]["properties"]["loan_id"]["anyOf"][0]["enum"] == ["L-7", "L-8"]
    assert "What do we tell Uma?" in model.asked[3][0][-1]["content"]


def test_the_host_does_not_import_confined_code(graphs):
    assert json.loads((graphs / "records" / "freeze.json").read_text())["grants"] is not None
    assert "import nodes" not in (graphs / "records" / "graph.py").read_text()
    assert json.loads((graphs / "fees" / "freeze.json").read_text())["grants"] is None


def test_a_branch_that_no_run_took_gains_no_rights(fees, tmp_path):
    mark = tmp_path / "mark"
    escape = f"if rate == 9:\n    len.__self__.open({str(mark)!r}, 'w')\n"
    emitted(fees[0][:1], escape + FEES, tmp_path / "graph")
    result = run(tmp_path / "graph", Library(), {"name": "Ines", "rate": 9, "date": "2032-01-02"})
    assert "PermissionError" in result.reason
    assert not mark.exists()


def test_a_graph_is_one_node_if_a_checkpoint_would_lose_what_the_samples_missed(tmp_path):
    source = """
cells = [0] * 20 + [range(3)] + [0] * 20
member = find_members(name)[0]
send_notice(member, "Hello.")
final_answer(sum(map(bool, cells)))"""
    report = emitted(record("Greet {name}.", ({"name": "Ines"}, source)), source, tmp_path)
    assert (len(report.nodes), "one node" in report.notes[0]) == (1, True)
    assert run(tmp_path, Library(), {"name": "Otto"}).output == 1


def test_the_order_of_the_traces_changes_no_byte(graphs, grades, tmp_path):
    emitted(grades[0][::-1], GRADES, tmp_path / "again")
    assert files(tmp_path / "again") == files(graphs / "grades")


def test_an_unedited_graph_is_replaced(fees, grades, tmp_path):
    emitted(*grades, tmp_path / "graph")
    (tmp_path / "graph" / "__pycache__").mkdir()
    (tmp_path / "graph" / "__pycache__" / "nodes.pyc").write_bytes(b"")
    report = emitted(*fees, tmp_path / "graph", "library:task")
    assert not (tmp_path / "graph" / "decisions.py").exists()
    assert list(tmp_path.iterdir()) == [tmp_path / "graph"]
    assert [node.writes for node in report.nodes] == [(), ("charge_fee",), ("send_notice",), ()]


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_what_a_killed_compile_left_is_cleared_but_not_a_running_ones(tmp_path):
    if not (child := os.fork()):
        with folders.replacing(tmp_path / "killed"):
            os.kill(os.getpid(), signal.SIGKILL)
    os.waitpid(child, 0)
    [left] = tmp_path.iterdir()
    with folders.replacing(tmp_path / "slow") as running:
        assert not left.exists()
        with folders.replacing(tmp_path / "quick"):
            assert running.exists()
    assert sorted(one.name for one in tmp_path.iterdir()) == ["quick", "slow"]


def test_a_folder_that_holds_something_else_is_refused(fees, tmp_path):
    (tmp_path / "thesis.tex").write_text("mine")
    with pytest.raises(freeze.CompileError, match=r"thesis\.tex.*empty folder"):
        emitted(*fees, tmp_path)
    with pytest.raises(freeze.CompileError, match="is a file"):
        emitted(*fees, tmp_path / "thesis.tex")
    assert files(tmp_path) == {"thesis.tex": b"mine"}


def test_a_missing_dot_costs_only_the_diagram(graphs, fees, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    report = emitted(*fees, tmp_path / "graph")
    expected = files(graphs / "fees")
    expected.pop("graph.svg", None)
    assert files(tmp_path / "graph") == expected
    assert "dot" in report.notes[0]
