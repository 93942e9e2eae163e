"""The gate refuses what it should, and production refuses whatever has not passed it."""

import json
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import freeze
from freeze.executor import Local
from freeze.runtime.folder.promotion import NotPromoted
from freeze_review.explanation import explain, supported
from freeze_review.promotion.settings import Settings
from freeze_review.reading import read_workflow

GRAPH = "graphs/expenses"
SLOW = 'skip = ["tests", "types", "agreement"]'
CODE = "c = find_claim(claim_id)\nacknowledge(c['email'])\npay(claim_id, {})\nfinal_answer('ok')"


def explored(claim, amount="c['total']"):
    task = runpy.run_path(str(Path(__file__).parent / "office" / "expenses.py"))["task"]
    model = freeze.ScriptedModel([f"```python\n{CODE.format(amount)}\n```"])
    return freeze.Agent(model=model).run(task, {"claim_id": claim})


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    home = tmp_path_factory.mktemp("compiled")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(home)
        traces = [explored(claim) for claim in ("E11", "E27", "E34", "E48")]
    for trace in traces:
        trace.save(home / ".freeze" / "traces" / "expenses")
    freeze.compile(traces, out=home / GRAPH, task="expenses:task")
    return home


@pytest.fixture
def gate(compiled, office, command, monkeypatch):
    """Promotes under these settings, and gives each check by its name."""
    shutil.copytree(compiled, office, dirs_exist_ok=True)
    monkeypatch.chdir(office)

    def promote(settings, code):
        (office / "pyproject.toml").write_text(f"[tool.freeze.promote]\n{settings}\n")
        report = json.loads(command(f"promote {GRAPH} --json", code=code).stdout)
        assert (office / GRAPH / "promotion.json").exists() == (code == 0)
        return {one["name"]: one for one in report["checks"]} | {"warnings": report["warnings"]}

    return promote


def edit(file, old, new):
    assert old in Path(file).read_text()
    Path(file).write_text(Path(file).read_text().replace(old, new))


def test_every_check_can_fail_and_says_what_to_do(gate, command, warm_mypy):
    edit("expenses.py", "to: str, *, idempotency_key: str", "to: str")
    assert "acknowledge has lost a safeguard" in gate(SLOW, code=1)["fresh"]["found"]
    command("compile expenses.py")
    explored("E52", amount=1).save(".freeze/traces/expenses")
    edit("expenses.py", '["email"]', '["email", "claimant"]')
    edit(f"{GRAPH}/nodes.py", "acknowledge(state.", "acknowledge(7 + state.")
    checks = gate("min-runs = 5", code=1)
    del checks["warnings"]
    assert [name for name, one in checks.items() if one["status"] != "failed"] == [
        "decisions",
        "model",
    ]
    assert "acknowledge" in checks["writes"]["found"]
    assert "'claimant'" in checks["fresh"]["found"]
    assert f"{GRAPH}/nodes.py:" in checks["types"]["details"][0]

    edit(f"{GRAPH}/nodes.py", "7 + ", "")
    edit("expenses.py", "Pay a claim", "Pay it")
    edit("expenses.py", "amount: int", "sum: int")
    checks = gate('skip = ["tests", "types"]\nallow-unprotected = ["acknowledge"]', code=1)
    assert "pay took (claim_id, amount)" in checks["fresh"]["fix"]
    assert checks["writes"]["status"] == "passed"
    assert checks["agreement"]["status"] == "failed"
    assert "amount=70" in checks["agreement"]["details"][0]


def test_agreement_needs_most_runs_to_tell(gate):
    task = runpy.run_path("expenses.py")["task"]
    for claim in ("E11", "E27", "E34", "E48", "E52"):
        blind = freeze.ScriptedModel(["```python\npay(claim_id, 5)\nfinal_answer('ok')\n```"])
        trace = freeze.Agent(model=blind).run(task, {"claim_id": claim})
        trace.save(Path(".freeze/traces/expenses"))
    assert "cannot tell" in gate('skip = ["tests", "types"]', code=1)["agreement"]["fix"]


def test_without_its_traces_agreement_is_not_taken_on_trust(gate):
    shutil.rmtree(".freeze")
    assert "--traces" in gate('skip = ["tests", "types"]', code=1)["agreement"]["fix"]


def test_an_edit_that_breaks_one_recorded_run_fails_whatever_the_tests_say(gate):
    slip = 'pay(state.claim_id, (state.claim_id == "E27") + '
    edit(f"{GRAPH}/nodes.py", "pay(state.claim_id, ", slip)
    checks = gate('skip = ["tests", "types"]', code=1)
    for one in (checks["runs"], checks["agreement"]):
        assert (one["status"], len(one["details"])) == ("failed", 1)


def test_what_looks_personal_is_a_warning(gate):
    recording = next(Path(GRAPH).glob("recordings/*"))
    edit(recording, '"total"', '"remark": "Call +44 20 7946 0958", "total"')
    edited, warning = gate(SLOW, code=0)["warnings"]
    assert "[edited-recording]" in edited
    assert "a phone number in find_claim.remark" in warning


def test_a_reviewer_is_shown_what_the_gate_found_until_the_folder_changes(gate):
    def told():
        return explain(supported(read_workflow(Path(GRAPH))))

    checks = gate('skip = ["tests", "types"]', code=0)
    assert "at most 52.8%, at 95% confidence" in checks["agreement"]["found"]
    shutil.rmtree(".freeze")
    before = told()
    assert before["promotion"]["status"] == "promoted"
    for one in before["promotion"]["checks"]:
        assert one | {"details": []} == checks[one["name"]] | {"details": []}
    assert [one["outcome"] for one in before["leave_one_out"]] == ["agrees"] * 4
    edit(f"{GRAPH}/nodes.py", "The steps", "Our steps")
    after = told()
    assert (after["promotion"]["status"], after["leave_one_out"]) == ("changed", None)
    assert "nodes.py" in after["promotion"]["reason"]


def test_production_takes_only_what_was_promoted(gate, command):
    def load():
        return freeze.load(GRAPH, runpy.run_path("expenses.py")["task"], promoted=True)

    gate(SLOW, code=0)
    for file in Path(GRAPH).glob("*.py"):
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    script = f"""import sys, freeze
assert freeze.load({GRAPH!r}, promoted=True).run({{"claim_id": "E52"}}).status == "done"
assert not {{"freeze_compiler", "libcst"}} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", script], check=True)

    Path(GRAPH, "extra.py").write_text("")
    with pytest.raises(NotPromoted, match=r"changed since it was promoted: extra\.py"):
        load()
    Path(GRAPH, "extra.py").unlink()

    edit("pyproject.toml", "skip", "min-runs = 9\nskip")
    assert "other settings" in command(f"promote {GRAPH} --check", code=1).stdout

    assert "earlier promotion still stands" in command(f"promote {GRAPH}", code=1).stderr

    edit("expenses.py", "to: str, *, idempotency_key: str", "to: str")
    with pytest.raises(NotPromoted, match="acknowledge was promoted with key"):
        load()

    with Path(GRAPH, "nodes.py").open("a") as file:
        file.write("open('ran.txt', 'w')\n")
    with pytest.raises(NotPromoted, match=r"nodes\.py"):
        load()
    edit(f"{GRAPH}/freeze.json", "expenses:task", "graphs.expenses.nodes:task")
    assert "has changed" in command(f"promote {GRAPH} --check", code=1).stdout
    assert not Path("ran.txt").exists()

    Path(GRAPH, "promotion.json").write_text("<<<<<<< ours")
    with pytest.raises(NotPromoted, match=r"promotion\.json is damaged"):
        load()


def test_a_key_does_not_lead_back_to_code_that_was_not_promoted(gate):
    task, inputs = runpy.run_path("expenses.py")["task"], {"claim_id": "E52"}
    freeze.load(GRAPH, task).start(inputs, key="k")
    edit(f"{GRAPH}/nodes.py", "The steps", "Our steps")
    gate(SLOW, code=0)
    with pytest.raises(NotPromoted, match="began on another version"):
        freeze.load(GRAPH, task, promoted=True).run(inputs, key="k")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("min_runs = 2", "min_runs of .* is no setting. They are: min-runs"),
        ('min-runs = "2"', "min-runs of .* is wrong"),
        ('skip = ["test"]', "skip of .*'tests'"),
        ("graphs = 3", "must be tables"),
        ("min-runs", "is not TOML"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, text, said):
    (tmp_path / "pyproject.toml").write_text(f"[tool.freeze.promote]\n{text}\n")
    with pytest.raises(freeze.FreezeError, match=said):
        Settings.of(tmp_path / "graphs" / "one")


def test_a_graph_may_have_settings_of_its_own(tmp_path):
    (tmp_path / "pyproject.toml").write_text(
        "[tool.freeze.promote]\nmin-runs = 5\nmin-agreement = 1\ngraphs.one.min-runs = 8\n"
    )
    one, other = (Settings.of(tmp_path / "graphs" / name) for name in ("one", "other"))
    assert (one.min_runs, one.min_agreement, other.min_runs) == (8, 1, 5)


def test_a_graph_that_writes_a_file_is_promoted_and_runs(office, command, monkeypatch):
    monkeypatch.chdir(office)
    (office / "notes").mkdir()
    (office / "noting.py").write_text(
        'import freeze\ntask = freeze.Task("Note {word} down.", [])\n'
    )
    (office / "pyproject.toml").write_text(f"[tool.freeze.promote]\n{SLOW}\nmin-runs = 2\n")
    code = "with open('notes/last.txt', 'w') as file:\n    file.write(word)\nfinal_answer(word)"
    model = freeze.ScriptedModel([f"```python\n{code}\n```"] * 2)
    agent = freeze.Agent(model=model, executor=Local(write=["notes"]))
    task = runpy.run_path("noting.py")["task"]
    traces = [agent.run(task, {"word": word}) for word in ("ash", "elm")]
    freeze.compile(traces, out="graphs/noting", task="noting:task")

    command("promote graphs/noting")
    command("run graphs/noting --promoted --input word=oak")
    assert (office / "notes/last.txt").read_text() == "oak"
