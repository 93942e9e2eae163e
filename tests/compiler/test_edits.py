"""Compiling again keeps an engineer's edits, or stops and shows the conflict."""

import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from tests.compiler.test_generated_tests import failing_tests
from tests.compiler.workshop import World, explore, read, write

import freeze
from freeze_compiler.backend.formatting import sort_imports
from freeze_compiler.folder.edits.carry import carry
from freeze_compiler.folder.edits.merge_file import Merge
from freeze_compiler.folder.edits.parts import fingerprints, split

TASK = "Ship order {order_id} at the speed that its note calls for, then tell the buyer."
NOTES = {
    "A1": ("Leave it by the door.", "standard"),
    "A2": ("For a birthday tomorrow!", "express"),
    "A3": ("No hurry at all.", "standard"),
    "A4": ("The wedding is this evening!", "express"),
    "A5": ("Quick as you can!", "express"),
}

DRAFT = """\
order = find_order(order_id)
speed = decide("How fast must it go?", ["standard", "express"], note=order["note"])
reply = ship(order["bay"], speed)
tell(order["buyer"])
final_answer("ok")
"""


class Shop(World):
    shipped = "Shipped today."

    @read
    def find_order(self, order_id: str) -> dict:
        """The order with this id."""
        return {"bay": f"bay {order_id}x", "buyer": f"{order_id}b", "note": NOTES[order_id][0]}

    @write
    def ship(self, bay: str, speed: str) -> str:
        """Send what is in a bay, at the speed "standard" or "express"."""
        return self.shipped

    @write
    def tell(self, buyer: str) -> str:
        """Tell a buyer that their order has left."""
        return "Told."


def shipping(order_id, **data):
    deeds = f"ship(order['bay'], {NOTES[order_id][1]!r})\ntell(order['buyer'])\nfinal_answer('ok')"
    look = "order = find_order(order_id)\nprint(order)"
    return explore(TASK, Shop(**data), {"order_id": order_id}, look, deeds)


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    """Four traces, a fifth whose `ship` answers in new words, and the graph before and after."""
    traces = [*map(shipping, list(NOTES)[:4]), shipping("A5", shipped="Shipped by courier.")]
    parent = tmp_path_factory.mktemp("edits")
    old = freeze.compile(traces[:4], out=parent / "old", drafts=[DRAFT]).folder
    return traces, old, freeze.compile(traces, out=parent / "new", drafts=[DRAFT]).folder


@pytest.fixture
def folder(compiled, tmp_path):
    return shutil.copytree(compiled[1], tmp_path / "graph")


@pytest.fixture
def again(compiled, folder, tmp_path_factory):
    """What compiling the five traces into the folder would write, and the edits that it keeps."""

    def carried(keep=(), discard=()):
        draft = shutil.copytree(compiled[2], tmp_path_factory.mktemp("draft"), dirs_exist_ok=True)
        return draft, carry(folder, draft, keep=keep, discard=discard, sort_imports=sort_imports)

    return carried


def edit(file, old, new):
    text = file.read_text()
    assert old in text, text
    file.write_text(text.replace(old, new, 1))


def cut(file, start, end=None):
    text = file.read_text()
    first = text.index(start)
    file.write_text(text[:first] + (text[text.index(end, first + 1) :] if end else ""))


def files(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def test_edits_of_every_kind_are_kept_and_the_new_tests_judge_them(compiled, folder, tmp_path):
    nodes, decisions = folder / "nodes.py", folder / "decisions.py"
    edit(nodes, "from freeze", "import logging\n\nfrom freeze")
    edit(nodes, "from .state", "from .extras import tidy\nfrom .state")
    edit(nodes, 'state.order["buyer"]', 'logged(tidy(state.order["buyer"]))')
    helper = (
        "def logged(buyer: str) -> str:\n    logging.getLogger().info(buyer)\n    return buyer\n"
    )
    nodes.write_text(f"{nodes.read_text()}\n\n{helper}")
    (folder / "extras.py").write_text("def tidy(text: str) -> str:\n    return text.strip()\n")
    cut(decisions, "    return decide(")
    rule = '    return SpeedAnswer(speed="express" if "!" in note else "standard")\n'
    decisions.write_text(decisions.read_text() + rule)
    edit(decisions, "Answer, Example, decide", "Answer")
    with (folder / "test_graph.py").open("a") as tests:
        tests.write("\n\ndef test_mine() -> None:\n    assert len(RUNS) == 5\n")
    with (folder / "README.md").open("a") as readme:
        readme.write("\nAsk the warehouse before changing this.\n")
    (folder / "notes").mkdir()
    (folder / "notes" / "why.txt").write_bytes(b"\xff mine")

    report = freeze.compile(compiled[0], drafts=[DRAFT], out=folder)

    assert set(report.kept) >= {"nodes.logged", "decisions.choose_speed", "test_graph.test_mine"}
    assert {node.kind for node in report.nodes} == {"frozen"}  # since a rule took the model's place
    assert "Shipped *." in nodes.read_text()
    readme = (folder / "README.md").read_text()
    assert "5 recorded runs" in readme
    assert readme.endswith("Ask the warehouse before changing this.\n")
    assert (folder / "notes" / "why.txt").read_bytes() == b"\xff mine"
    assert "EXAMPLES" not in decisions.read_text()
    shop = Shop()
    run = freeze.load(folder, shop.tools(), store=tmp_path / "runs.db").run({"order_id": "A5"})
    assert (run.status, shop.written[0]) == ("done", ("ship", "bay A5x", "express"))
    for check in (["pytest", "-q", "-p", "no:cacheprovider"], ["ruff", "check", "--no-cache"]):
        command = [sys.executable, "-B", "-m", *check]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout

    before = files(folder)
    assert freeze.compile(compiled[0], drafts=[DRAFT], out=folder).kept == report.kept
    assert files(folder) == before


def test_a_conflict_writes_nothing_until_it_is_settled(compiled, folder, again):
    edit(folder / "nodes.py", '"Shipped today."', '"Shipped today.", "Queued."')
    before = files(folder.parent)
    with pytest.raises(freeze.CompileError) as refusal:
        freeze.compile(compiled[0], drafts=[DRAFT], out=folder)
    assert files(folder.parent) == before
    for said in ("nodes.ship:", "Queued.", "Shipped *.", "--keep nodes.ship"):
        assert said in str(refusal.value)

    draft, kept = again(discard=["nodes.ship"])
    assert (kept, files(draft)) == ((), files(compiled[2]))
    assert freeze.compile(compiled[0], drafts=[DRAFT], out=folder, keep=["nodes.ship"]).kept == (
        "nodes.ship",
    )
    assert "Queued." in (again()[0] / "nodes.py").read_text()


def test_a_loosened_guard_stays_loose_and_its_test_stays_deleted(folder, again):
    edit(folder / "nodes.py", ', "Told.")', ")")
    cut(folder / "test_graph.py", "def test_stops_when_tell_is_refused", "def test_")
    draft, kept = again()
    assert kept == ("nodes.tell", "test_graph.test_stops_when_tell_is_refused")
    assert "Told." not in (draft / "nodes.py").read_text()
    assert "tell_is_refused" not in (draft / "test_graph.py").read_text()


def test_a_guard_that_was_removed_does_not_come_back_in_other_words(folder, again):
    edit(folder / "nodes.py", '    expect_reply(reply, "Shipped today.")\n', "")
    with pytest.raises(freeze.CompileError, match=r"nodes\.ship: you edited it"):
        again()


def test_a_node_that_you_renamed_does_not_miss_what_the_new_graph_changes(folder, again):
    edit(folder / "nodes.py", "def ship(", "def send(")
    edit(folder / "graph.py", "nodes.ship)", "nodes.send)")
    with pytest.raises(freeze.CompileError, match=r"nodes\.ship: you removed or renamed it"):
        again()
    assert "def ship(" not in (again(keep=["nodes.ship"])[0] / "nodes.py").read_text()


def test_the_test_of_a_loosened_guard_says_what_to_do(folder):
    edit(folder / "nodes.py", '    expect_reply(outcome, "Told.")\n', "")
    tests = runpy.run_path(folder / "test_graph.py")
    with pytest.raises(AssertionError, match=r"Nothing stopped the run.*change or delete"):
        tests["test_stops_when_tell_is_refused"]()


def test_windows_line_endings_are_no_edit_and_survive_one(compiled, folder, again):
    edit(folder / "nodes.py", '"Told."', '"Told.", "Mailed."')
    for file in folder.glob("*.py"):
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    draft, kept = again()
    assert kept == ("nodes.tell",)
    assert b'"Mailed.")\r\n' in (draft / "nodes.py").read_bytes()


@pytest.mark.parametrize(
    ("file", "text", "said"),
    [
        ("nodes.py", "def (", "not valid Python.*--discard nodes.py"),
        ("freeze.json", "{", "freeze.json is damaged"),
    ],
)
def test_a_damaged_file_is_named_and_left_alone(compiled, folder, file, text, said):
    (folder / file).write_text(text)
    with pytest.raises(freeze.CompileError, match=said):
        freeze.compile(compiled[0], drafts=[DRAFT], out=folder)
    assert (folder / file).read_text() == text


def test_a_deleted_file_is_written_again_and_a_discarded_one_too(compiled, folder, again):
    (folder / "state.py").unlink()
    (folder / "nodes.py").write_text("def (")
    assert files(again(discard=["nodes.py"])[0]) == files(compiled[2])
    with pytest.raises(freeze.CompileError, match=r"no edit named 'nodes\.typo'"):
        again(discard=["nodes.py", "nodes.typo"])


def test_an_edit_that_uses_what_is_gone_is_a_conflict(compiled, folder, tmp_path):
    (folder / "extras.py").write_text("def bay(state):\n    return state.speed\n")
    traces = [shipping(order_id) for order_id in ("A1", "A3")]  # one speed, so no decision
    with pytest.raises(freeze.CompileError, match=r"extras\.bay would use state\.speed, which is"):
        freeze.compile(traces, out=folder)


def test_edits_of_a_graph_of_the_released_version_are_carried_or_shown(tmp_path):
    project = Path(__file__).parents[1] / "released" / "project"
    folder = shutil.copytree(project / "graphs" / "claims", tmp_path / "claims")
    traces = [*map(freeze.Trace.load, project.glob("dot-freeze/traces/claims/*.json"))]
    (folder / "notes.txt").write_text("mine")
    with (folder / "nodes.py").open("a") as nodes:
        nodes.write("\n\ndef mine() -> int:\n    return 7\n")
    edit(folder / "nodes.py", "amount=", "amount=mine() * ")
    with pytest.raises(freeze.CompileError, match=r"(?s)mine\(\) \* .*--discard") as refusal:
        freeze.compile(traces, out=folder)
    node = re.search(r"--discard (nodes\.\w+)", str(refusal.value))[1]
    report = freeze.compile(traces, out=folder, discard=[node])
    assert sorted(report.kept) == ["nodes.mine", "notes.txt"]
    assert "def mine()" in (folder / "nodes.py").read_text()
    assert failing_tests(folder) == []


BASE = """\
from guards import expect


def pay(state):
    \"\"\"Pay.\"\"\"
    total = state.total
    expect(total < 100)
    note = "paid"
    return send(total, note)


class State:
    total: int


graph = Graph()
graph.add("pay")
graph.add("end")
graph.link("pay", "end")
"""


def merge(yours, new):
    sides = [BASE, BASE, BASE]
    for side, changes in ((1, yours), (2, new)):
        for old, text in changes.items():
            assert old in BASE
            sides[side] = sides[side].replace(old, text)
    base, *others = (split("nodes.py", side) for side in sides)
    return Merge("nodes.py", fingerprints(base), *others, (), ())


@pytest.mark.parametrize(
    ("yours", "new"),
    [
        ({"< 100)": "< 500)  # agreed"}, {"send(total, note)": "send(total, note, 1)"}),
        ({"Pay.": "Pay the bill."}, {"state.total": "state.sum"}),
        ({"def pay": "# why\n@traced\ndef pay"}, {"state.total": "state.sum"}),
        (
            {"total: int": "total: int\n    mine: str"},
            {"class State:": "class State:\n    new: str"},
        ),
        ({"Graph()\n": 'Graph()\ngraph.add("log")\n'}, {'"pay", "end"': '"pay", "stop"'}),
        ({"< 100": "< 500"}, {"< 100": "< 500", "send(total, note)": "post(total, note)"}),
        ({"class State": "a = 1; b = 2\n\n\nclass State"}, {"total: int": "total: float"}),
    ],
)
def test_changes_in_different_places_are_both_made(yours, new):
    merged, expected = merge(yours, new), BASE
    for old, text in (yours | new).items():
        expected = expected.replace(old, text)
    assert (merged.conflicts, "".join(one.text for one in merged.parts)) == ([], expected)


@pytest.mark.parametrize(
    ("yours", "new"),
    [
        ({"< 100": "< 500"}, {"< 100": "< 200"}),
        ({"< 100": "< 500"}, {"= state.total": "= state.sum"}),
        ({"< 100": "< 500"}, {"def pay": "def settle"}),
        ({"total: int": "total: float"}, {"total: int": "total: str"}),
        ({"class State": "def f(): 1\nclass State"}, {"class State": "def f(): 2\nclass State"}),
        (
            {"note)\n": "note)\n    log(total)\n"},
            {"total = state.total\n    expect(total": "sum = state.total\n    expect(sum"}
            | {"send(total,": "send(sum,"},
        ),
        (
            {"    expect(total < 100)\n": ""},
            {"    expect(total < 100)\n": "", "class": "def f():\n    expect(total < 100)\nclass"},
        ),
    ],
)
def test_changes_that_may_count_on_each_other_conflict(yours, new):
    assert len(merge(yours, new).conflicts) == 1


def test_an_import_that_only_your_edit_needs_is_kept():
    new = {"from guards import expect": "from x import y", "    expect(total < 100)": "    y()"}
    merged = merge({"class State": "def mine():\n    expect(1)\n\n\nclass State"}, new)
    imports = [one.text for one in merged.parts if one.kind == "import"]
    assert sorted(imports) == ["from guards import expect\n", "from x import y\n"]
