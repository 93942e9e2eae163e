"""An edit that matters is a high risk that leads to its line. One that does not is no risk."""

import json
import os
import random
import shutil
from pathlib import Path

import pytest
from tests.review import counter, mutants
from tests.review.conftest import Editable

import freeze
from freeze.runtime.folder.manifest import Manifest
from freeze.runtime.folder.promotion import NotPromoted, Promotion, approvals_of
from freeze_compiler.folder.edits.generated import file_hash
from freeze_review import explanation
from freeze_review.diff import diff
from freeze_review.diff.since_compiled import changes_since
from freeze_review.evidence import rehearsal
from freeze_review.evidence.support import Support
from freeze_review.explanation import risks
from freeze_review.page import folder_page
from freeze_review.promotion.settings import Settings
from freeze_review.reading import read_workflow
from freeze_review.reading.originals import Originals
from freeze_review.reading.runs import read_runs
from freeze_review.reading.waiting import waits

ROOT = Path(__file__).parents[2]
GRAPHS = ["claims", "invoices", "refunds", "suppliers", "weather"]
MOST = int(os.environ.get("MUTANTS", 5))  # of each kind, for each graph
OWN = "from . import decisions"
PAYING = 'reply = tools.refund(order_id=state.ticket["order_id"], amount=amount_due)'


@pytest.fixture
def folder(request, compiled, tmp_path):
    source = compiled if request.param == "claims" else ROOT / "graphs" / request.param
    return shutil.copytree(source, tmp_path / "graph")


@pytest.fixture
def refunds(tmp_path):
    """The example's graph, beside its task's file."""
    shutil.copy(ROOT / "examples/refunds/refunds.py", tmp_path)
    return Editable(shutil.copytree(ROOT / "graphs/refunds", tmp_path / "graphs/refunds"))


def sampled(edits):
    by_kind = {}
    for one in edits:
        by_kind.setdefault(one[0], []).append(one)
    pick = random.Random(18).sample
    return [one for own in by_kind.values() for one in pick(own, min(MOST, len(own)))]


def edit_risks(folder):
    """By reading alone: the replay of the runs is not needed to find them."""
    workflow = read_workflow(folder)
    support = Support(workflow, (), tuple(changes_since(workflow)))
    return list(risks.of_edits(support))


def told(graph):
    return explanation.explain(explanation.supported(graph.read()))


def line_at(folder, place):
    file, number = place.split(":")
    return (folder / file).read_text().split("\n")[int(number) - 1]


@pytest.mark.parametrize("folder", GRAPHS, indirect=True)
def test_an_edit_of_a_write_a_guard_or_an_edge_is_a_high_risk_at_its_line(folder):
    workflow = read_workflow(folder)
    writes, nodes = {it.tool for _, it in workflow.writes}, [it.name for it in workflow.nodes]
    edits, missed = sampled(mutants.harmful(workflow.texts, writes, nodes)), []
    for one in edits:
        (folder / one.file).write_text(one.text)
        places = {it for risk in edit_risks(folder) if risk.level == "high" for it in risk.places}
        if places.isdisjoint(f"{one.file}:{line}" for line in one.lines):
            missed.append((one.text.split("\n")[one.lines[0] - 1], places))
        (folder / one.file).write_text(workflow.texts[one.file])
    assert len(edits) >= 5 and missed == []


@pytest.mark.parametrize("folder", GRAPHS, indirect=True)
def test_comments_layout_and_renamings_are_no_risk(folder):
    workflow = read_workflow(folder)
    known = {"Tools", "Inputs", "State", "Update", "graph", "output", *workflow.inputs}
    edits, raised = sampled(mutants.harmless(workflow.texts, known | {*workflow.tools})), []
    for _, texts in edits:
        for file, text in texts.items():
            (folder / file).write_bytes(text.encode())
        raised += [one.reason for one in edit_risks(folder)]
    assert len(edits) >= 10 and raised == []


@pytest.mark.parametrize("folder", GRAPHS, indirect=True)
def test_the_replay_in_the_worker_repeats_what_the_runtime_does(folder):
    workflow = read_workflow(folder)
    runs = list(read_runs(workflow))
    now = rehearsal.rehearse(workflow, runs)
    assert {(one.outcome, one.reason) for one in now.values()} == {("repeats", "")}
    assert [list(now[run.id].calls) for run in runs] == [list(run.visits) for run in runs]


def test_the_replay_knows_the_states_defaults_and_an_answers_unasked_fields(refunds):
    refunds.edit("state.py", "class State(Inputs):", "class State(Inputs):\n    late: bool = False")
    refunds.edit("decisions.py", '"refund"]\n', '"refund"]\n    why: str | None = None\n')
    refunds.edit("nodes.py", "    ).action", "    )\n    action = action.why or action.action")
    refunds.edit("graph.py", "if state.action", "if state.late or state.action")
    assert {one["outcome"] for one in told(refunds)["runs"]} == {"repeats"}


def test_edited_code_is_not_run_with_the_reviewers_rights(refunds, tmp_path):
    mark = f"open({str(tmp_path / 'mark')!r}, 'w').close()"
    runs = told(refunds.append("graph.py", mark))["runs"]
    assert {one["outcome"] for one in runs} == {"unknown"}
    assert not (tmp_path / "mark").exists()


def test_paying_in_parts_is_told_with_the_runs_that_no_longer_wait(refunds):
    parts = f"for _ in range(4):\n        {PAYING.replace('due)', 'due / 4)')}"
    said = told(refunds.edit("nodes.py", PAYING, parts))
    first = said["risks"][0]
    assert (first["level"], first["code"]) == ("high", "changed-approved-call")
    assert "APPROVAL_ABOVE is 100" in first["reason"]
    assert "2 would have waited, and 0 would now" in first["reason"]
    assert [one["outcome"] for one in said["runs"]].count("differs") == 5
    assert {one["name"]: one["status"] for one in said["promotion"]["checks"]}["runs"] == "failed"


@pytest.mark.parametrize(
    ("file", "old", "new", "waiting"),
    [
        ("../../refunds.py", "APPROVAL_ABOVE = 100", "APPROVAL_ABOVE = 200", 1),
        ("../../refunds.py", "amount > APPROVAL_ABOVE", "amount > APPROVAL_ABOVE * 9", 0),
        ("../../refunds.py", "amount > APPROVAL_ABOVE", "amount < APPROVAL_ABOVE", 3),
        ("../../refunds.py", "lambda amount: amount > APPROVAL_ABOVE", "False", 0),
        ("../../refunds.py", "task = freeze", "APPROVAL_ABOVE *= 9\ntask = freeze", None),
        ("../../refunds.py", "task = freeze", "if client: APPROVAL_ABOVE = 9\ntask = freeze", None),
        ("freeze.json", '"APPROVAL_ABOVE": "100"', '"APPROVAL_ABOVE": "200"', 1),
    ],
)
def test_an_edit_of_an_approval_is_a_high_risk_at_its_line(refunds, file, old, new, waiting):
    assert len(told(refunds)["approvals"][0]["runs"]) == 2
    said = told(refunds.edit(file, old, new))
    first, home = said["risks"][0], (refunds.folder / file).parent
    assert (first["level"], first["code"]) == ("high", "changed-approval")
    assert new.split("\n")[0] in line_at(home, first["places"][0])
    runs = said["approvals"][0]["runs"]
    assert (None if runs is None else len(runs)) == waiting


def test_a_limit_that_now_comes_from_elsewhere_is_a_high_risk(refunds):
    refunds.edit("../../refunds.py", "APPROVAL_ABOVE = 100", "from limits import APPROVAL_ABOVE")
    [risk] = edit_risks(refunds.folder)
    assert risk.level == "high" and "approve=" in line_at(refunds.folder / "../..", risk.places[0])


POLICED = """
MOST = Decimal(500)
PASSWORD = "hunter2"


def policy(tool, arguments):
    assert PASSWORD
    return "deny" if arguments.get("amount", 0) > MOST else "allow"


task = freeze.Task(
    policy=policy,
    template="""


@pytest.mark.parametrize(
    ("old", "new"),
    [("Decimal(500)", "Decimal(900)"), ('"deny"', '"allow"'), ("policy=policy", "policy=None")],
)
def test_the_tasks_policy_is_shown_and_an_edit_of_it_is_a_high_risk(refunds, old, new):
    folder = refunds.edit("../../refunds.py", "\ntask = freeze.Task(\n    ", POLICED).folder
    manifest = Manifest.read(folder)  # as if it had been compiled with the policy
    (folder / "originals.json").write_text(Originals.of(folder, manifest).to_json())
    refunds.edit(
        "freeze.json", manifest.files["originals.json"], file_hash(folder / "originals.json")
    )
    assert edit_risks(folder) == []
    page = folder_page(folder)
    assert "MOST" in page and "hunter2" not in page
    [risk] = edit_risks(refunds.edit("../../refunds.py", old, new).folder)
    assert (risk.level, risk.code) == ("high", "changed-approval")
    assert risk.places[0].startswith("refunds.py:") and risk.places[0] in folder_page(folder)


def test_a_comment_beside_the_rule_is_no_risk(refunds):
    refunds.edit("../../refunds.py", "APPROVAL_ABOVE = 100", "# Why.\nAPPROVAL_ABOVE = (100)")
    assert edit_risks(refunds.folder) == []


@pytest.mark.parametrize(
    ("file", "old", "new", "code"),
    [
        ("recordings/ec614ae44066.json", "142.05", "284.10", "edited-recording"),
        ("test_graph.py", "assert run.output == recorded.output", "assert run", "edited-test"),
        ("nodes.py", OWN, f"import math\n{OWN}", "edited-code"),
        ("nodes.py", OWN, f"import socket\n{OWN}", "outside-code"),
        ("decisions.py", '{"action": "close_ticket"}', '{"action": "refund"}', "changed-decision"),
        ("tools.py", "total: Decimal", "total: object", "changed-guard"),
    ],
)
def test_any_other_edit_leads_to_its_line(refunds, file, old, new, code):
    workflow = refunds.edit(file, old, new).read()
    support = Support(workflow, (), tuple(changes_since(workflow)))
    found = {one.code: one for one in risks.risks_in(support, Settings(), {})}
    assert new.split("\n")[0] in line_at(refunds.folder, found[code].places[0])


@pytest.mark.parametrize("folder", ["cancellations"], indirect=True)
def test_another_default_in_the_state_is_a_high_risk(folder):
    Editable(folder).edit("state.py", "bool = False", "bool = True")
    [risk] = edit_risks(folder)
    assert risk.level == "high" and "bool = True" in line_at(folder, risk.places[0])


def test_an_edit_of_code_that_may_write_files_is_a_changed_write(original, sample):
    for side in (original, sample):
        side.edit("freeze.json", '"grants": null', '"grants": {"write": ["reports"]}')
    sample.edit(
        "nodes.py", "    return {}", "    state.parcel.to_csv('reports/all')\n    return {}"
    )
    assert [one.risk for one in diff(original.read(), sample.read())] == ["changed-write"]


def test_a_folder_without_originals_still_tells_an_edit_from_a_comment(tmp_path):
    folder = shutil.copytree(ROOT / "tests/released/project/graphs/claims", tmp_path / "claims")
    graph = Editable(folder).edit("nodes.py", "    return {", "    # Why.\n    return {")
    assert edit_risks(folder) == []
    graph.edit("nodes.py", "= tools.", "= 2 * tools.")
    [risk] = edit_risks(folder)
    assert risk.level == "high"
    assert all("2 * tools." in line_at(folder, place) for place in risk.places)


def test_a_raised_limit_shows_in_the_diff_and_lapses_the_promotion(traces, command, monkeypatch):
    monkeypatch.setattr(counter, "LIMIT", 25, raising=False)
    refund = freeze.tool(counter.refund.function, approve=lambda amount: amount > counter.LIMIT)
    task = freeze.Task(counter.TASK, tools=[counter.open_claim, refund, counter.escalate])
    old = freeze.compile(traces.values(), out="old", tools=task.tools).folder
    fields = {it: {} for it in ("settings", "checks", "leave_one_out", "protections", "files")}
    promotion = Promotion(hash="", code="", approvals=approvals_of(task), **fields)
    promotion.require("", task)
    counter.LIMIT = 40
    with pytest.raises(NotPromoted, match=r"LIMIT is 25; now it waits .* is 40"):
        promotion.require("", task)
    Editable(shutil.copytree(old, Path("new"))).edit("freeze.json", '"25"', '"40"')
    [change] = json.loads(command("diff", "old", "new", "--json").out)["changes"]
    assert change["level"] == "high"
    assert change["text"].endswith("2 would have waited, and 1 would now.")


@pytest.mark.parametrize(
    ("rule", "outcome"),
    [
        ("lambda order: order.total > 5 and order.land.upper() in ('DE',)", True),
        ("lambda **given: len(given) > 1", False),
        ("lambda order: look_up(order) > 5", None),
        ("lambda order: ().__class__.__base__", None),
        ("lambda order: '{0.__class__}'.format(order)", None),
        ("lambda order: __import__('os')", None),
    ],
)
def test_a_rule_is_worked_out_only_if_it_just_computes(rule, outcome):
    approval = {"rule": rule, "helpers": [], "values": {}}
    assert waits(approval, {"order": {"total": 9, "land": "de"}}) is outcome
