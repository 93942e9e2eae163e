"""What code does with files, the clock and chance is in its trace, and repeats from a tape."""

import os
import shutil
import sqlite3
import time
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import pytest

import freeze
from freeze.executor import Local
from freeze.executor.host import Executor
from freeze.tools import Grants
from freeze.tools.built_in import files
from freeze.trace import Trace, writes_of
from freeze.trace.contents import same_content
from freeze_compiler.evidence.runs import gather
from freeze_compiler.judge.verdicts import Judge

IMPORTS = ["glob", "os", "pathlib", "shutil", "sqlite3", "tempfile"]


def post(path: str) -> str:
    """Send a file."""
    return Path(path).read_text()


def agent(*steps, imports=IMPORTS, **settings):
    model = freeze.ScriptedModel([f"```python\n{step}\n```" for step in steps])
    executor = Local(read=["in"], write=["out"])
    return freeze.Agent([post], model=model, imports=imports, executor=executor, **settings)


def explore(*steps, **settings):
    return agent(*steps, max_steps=len(steps), **settings).run("Report.")


def calls(trace):
    return [(call.tool, call.arguments.get("path")) for step in trace.steps for call in step.calls]


def verdicts(trace, *sources):
    with Judge(evidence := gather([trace])) as judge:
        return [judge.verdict(source, evidence.runs[0]) for source in sources]


def assert_repeats_elsewhere(trace, source):
    """From the saved trace, in a folder that has none of the files."""
    trace = Trace.load(trace.save("traces"))
    Path("elsewhere").mkdir()
    os.chdir("elsewhere")
    [verdict] = verdicts(trace, source)
    assert verdict.outcome == "repeats", verdict.reason
    assert not list(Path().iterdir())


WAYS = {
    "open": (
        "open('out/a', 'w').write(open('in/rain.csv').read()[:3]); x = open('out/a').read()",
        "day",
        {"a": "day"},
    ),
    "pathlib": (
        "from pathlib import Path\n"
        "Path('out/b/c').mkdir(parents=True)\n"
        "Path('out/b/c/a').write_text('é')\n"
        "x = [str(p) for p in Path('out').rglob('a')]",
        ["out/b/c/a"],
        {"b/c/a": "é"},
    ),
    "absolute": (
        "import os\n"
        "os.makedirs(ROOT + '/out', exist_ok=True)\n"
        "x = os.path.getsize(ROOT + '/in/rain.csv')",
        21,
        {},
    ),
    "listing": (
        "import glob, os\n"
        "open('out/a', 'w').close()\n"
        "x = [glob.glob('in/*.csv'), os.listdir('out'), [f for *_, f in os.walk('in')]]",
        [["in/rain.csv"], ["a"], [["rain.csv"]]],
        {"a": ""},
    ),
    "append": (
        "for _ in 1, 2:\n"
        " with open('out/a', 'a') as f: f.write(str(f.tell()))\n"
        "x = open('out/a').read()",
        "01",
        {"a": "01"},
    ),
    "update": (
        "open('out/a', 'w').write('abc')\n"
        "post('out/a')\n"
        "with open('out/a', 'r+') as f: f.write('X')\n"
        "x = post('out/a')",
        "Xbc",
        {"a": "Xbc"},
    ),
    "copy": (
        "import os, shutil\n"
        "shutil.copy('in/rain.csv', 'out')\n"
        "post('out/rain.csv')\n"
        "shutil.move('out/rain.csv', 'out/a')\n"
        "x = os.listdir('out')",
        ["a"],
        {"a": "day,mm\nmon,1.5\ntue,4\n"},
    ),
    "tree": (
        "import shutil\nshutil.copytree('in', 'out/b')\nx = len(post('out/b/rain.csv'))\n"
        "shutil.rmtree('out/b')",
        21,
        {},
    ),
    "temporary": (
        "import os, tempfile\n"
        "with tempfile.NamedTemporaryFile('w', dir='out', delete=False) as f: f.write('t')\n"
        "os.replace(f.name, 'out/a')\n"
        "x = post('out/a')",
        "t",
        {"a": "t"},
    ),
    "open across a call": (
        "open('out/b', 'w').write('b')\n"
        "with open('out/a', 'w') as f:\n"
        " f.write('1'); f.write(post('out/b'))\n"
        "x = f.name",
        "out/a",
        {"a": "1b", "b": "b"},
    ),
    "missing": (
        "from pathlib import Path\n"
        "try: open('in/none')\n"
        "except FileNotFoundError as e: x = [e.filename, Path('in/none').exists()]",
        ["in/none", False],
        {},
    ),
}


@pytest.mark.parametrize("way", WAYS)
def test_a_way_to_use_files_works_and_repeats_without_them(way, project):
    code, answer, written = WAYS[way]
    code = f"ROOT = {str(project)!r}\n{code}\nfinal_answer(x)"
    trace = explore(code)
    assert (trace.steps[0].error, trace.output) == (None, answer)
    out = (path for path in Path("out").rglob("*") if path.is_file())
    assert {str(path.relative_to("out")): path.read_text() for path in out} == written
    assert_repeats_elsewhere(trace, code)


def test_a_workbook_is_read_and_written_and_compared_by_its_cells():
    steps = [
        "import pandas as pd\nrain = pd.read_csv('in/rain.csv')",
        "rain.to_excel('out/rain.xlsx', index=False)",
        "final_answer([pd.read_excel('out/rain.xlsx').mm.sum(), str(pd.Timestamp.now())])",
    ]
    trace = explore(*steps, imports=["pandas"])
    assert trace.output[0] == 5.5
    assert (trace.grants.read, trace.grants.write) == (("in",), ("out",))
    assert list(trace.grants.versions) == ["pandas"]
    assert [call.tool for call in writes_of(trace)] == ["files.write"]
    source = "\n".join(steps)
    shutil.rmtree("in")
    same, other = verdicts(trace, source, source.replace("index=False", "index=True"))
    assert (same.outcome, other.outcome) == ("repeats", "differs")


def test_a_database_is_read_from_a_copy_and_a_new_one_is_written():
    with closing(sqlite3.connect("in/a.db")) as database:
        database.executescript("CREATE TABLE t (n); INSERT INTO t VALUES (7)")
    code = """import sqlite3
[[n]] = sqlite3.connect('in/a.db').execute('SELECT n FROM t')
sqlite3.connect('out/b.db').executescript(f'CREATE TABLE t (n); INSERT INTO t VALUES ({n + 1})')
final_answer(n)"""
    trace = explore(code)
    with closing(sqlite3.connect("out/b.db")) as database:
        assert (trace.output, *database.execute("SELECT n FROM t")) == (7, (8,))
    assert_repeats_elsewhere(trace, code)


def test_only_what_is_granted_is_reached():
    Path("out/link").symlink_to("../private.txt")
    steps = ["open('private.txt')", "open('in/rain.csv', 'w')", "open('out/link').read()"]
    errors = [step.error for step in explore(*steps, "open('out/link', 'w').write('x')").steps]
    assert "outside the granted folders (in, out)" in errors[0]
    assert "granted only for reading" in errors[1]
    assert all("outside the granted folders" in error for error in errors[2:])
    assert Path("private.txt").read_text() == "not granted"


def test_a_failed_step_saves_nothing_and_says_so():
    trace = explore("open('out/a', 'w').write('half'); 1 / 0", "open('out/a')")
    assert "did not save out/a" in trace.steps[0].printed
    assert trace.steps[1].error.startswith("FileNotFoundError")
    assert not list(Path("out").iterdir())


def test_a_dry_run_lists_a_file_and_reads_it_back():
    last = "import os; final_answer([open('out/a').read(), os.listdir('out')])"
    trace = explore(
        "open('out/a', 'w').write('1')", "open('out/a', 'a').write('2')", last, dry_run=True
    )
    assert trace.output == ["12", ["a"]]
    assert [call.tool for call in writes_of(trace)] == ["files.write", "files.append"]
    assert not list(Path("out").iterdir())


def test_a_declined_file_is_not_written():
    trace = explore("open('out/a', 'w').write('1'); final_answer(1)", confirm=lambda *_: False)
    assert "declined" in trace.steps[0].error
    assert not list(Path("out").iterdir())


def test_a_large_file_is_known_by_its_hash(monkeypatch):
    monkeypatch.setattr(files, "FILE_CONTENT", 10)
    trace = explore(code := "final_answer(len(open('in/rain.csv').read()))")
    assert (trace.output, trace.steps[0].calls[0].result["content"]) == (21, None)
    assert verdicts(trace, code)[0].outcome == "repeats"
    Path("in/rain.csv").write_text("day,mm\nmon,1.5\ntue,5\n")
    assert verdicts(trace, code)[0].outcome == "unknown"


def test_the_last_content_of_a_file_is_what_counts():
    wrong, right = (f"open('out/a', 'w').write('{text}')\n" for text in ("wrong", "right"))
    trace = explore(wrong, right + "final_answer(1)")
    drafts = (right, wrong + right, wrong, right + wrong, "open('in/rain.csv')\n")
    found = verdicts(trace, *(draft + "final_answer(1)" for draft in drafts))
    assert [it.outcome for it in found] == ["repeats", "repeats", "differs", "differs", "unknown"]


@pytest.mark.parametrize(
    ("ours", "theirs", "alike"),
    [
        ('a,1.5\r\n"b",0.30000000000000004\r\n', "\ufeffa,1.50\nb,0.3\n", True),
        ("a,007\n", "a,7\n", False),
        ("10000000000000001\n", "10000000000000002\n", False),
        ("a\nb\n", "b\na\n", False),
        ("a,\n", "a\n", False),
    ],
)
def test_csv_files_are_compared_by_their_cells(ours, theirs, alike):
    assert same_content("a.csv", ours, theirs) == alike
    assert not same_content("a.txt", ours, theirs)


def test_the_clock_and_chance_repeat_in_a_part_of_the_code():
    steps = [
        "import random, time, uuid, numpy\nfrom datetime import date, datetime",
        "print(time.time(), random.random())",
        "x = [datetime.now(), str(uuid.uuid4()), random.randint(0, 10**9), date.today()]",
        "x += [numpy.random.rand(), numpy.random.default_rng().random(), str(uuid.uuid4())]",
        "x.append(sum(random.gauss() for _ in range(1000)))\nfinal_answer(x)",
    ]
    trace, again = (explore(*steps, imports=["numpy"]) for _ in range(2))
    assert sum(a == b for a, b in zip(trace.output, again.output, strict=True)) <= 1  # the day
    assert len(calls(trace)) < 120
    assert_repeats_elsewhere(trace, "\n".join(steps).replace("print(", "# "))


def test_a_step_that_was_stored_with_only_its_readings_repeats():
    code = "import time, uuid; final_answer([time.time(), uuid.uuid4()])"
    with Executor([], {}) as then, Executor([], {}, grants=Grants()) as now:
        first = then.run(code, pytest.fail, timeout=30)
        again = now.run(code, pytest.fail, timeout=30, readings=first.readings, asks_clock=False)
    assert first.answered
    assert again.answer == first.answer


def test_a_seed_of_the_codes_own_holds():
    import random

    trace = explore("import random; random.seed(4)", "final_answer(random.random())")
    assert (trace.output, calls(trace)) == (random.Random(4).random(), [])


def test_a_replay_has_the_runs_day_and_does_not_wait(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "Etc/GMT+12")
        time.tzset()
        trace = explore(code := "from datetime import date\nfinal_answer(date.today())")
        patch.setenv("TZ", "Etc/GMT-14")  # 26 hours on
        time.tzset()
        waiting = (
            "import time\nend = time.time() + 3600\nwhile time.time() < end: time.sleep(600)\n"
        )
        [verdict] = verdicts(trace, waiting + code)
    time.tzset()
    assert verdict.outcome == "repeats", verdict.reason


def test_a_run_that_read_no_clock_gives_its_start():
    trace = replace(explore("final_answer(2001)"), started=datetime(2001, 6, 1, tzinfo=UTC))
    assert_repeats_elsewhere(trace, "import datetime\nfinal_answer(datetime.date.today().year)")


def test_a_loop_that_watches_the_clock_records_little():
    trace = explore("import time\nend = time.time() + 0.3\nwhile time.time() < end: pass")
    assert trace.steps[0].error is None
    assert len(calls(trace)) < 1000


def test_a_replay_that_is_not_confined_changes_no_file():
    trace = explore("final_answer(1)")
    with Judge(evidence := gather([trace]), Local(confinement="off")) as judge:
        verdict = judge.verdict("open('private.txt', 'w')", evidence.runs[0])
    assert "A replay changes no file" in verdict.reason
    assert Path("private.txt").read_text() == "not granted"


@pytest.mark.parametrize("code", ["open('out/a', 'w')", "import os; os.listdir('in')"])
def test_a_trace_that_did_not_record_its_files_is_refused(code):
    trace = explore(code, "final_answer(1)")
    steps = tuple(replace(step, calls=()) for step in trace.steps)
    older = replace(trace, steps=steps, tools=(), grants=Grants(), started=None)
    with pytest.raises(freeze.CompileError, match=f"did not record them: {older.id}"):
        freeze.compile([older], out="graph")


def test_the_scratch_folder_goes_with_the_worker(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("TMPDIR", str(scratch := tmp_path_factory.mktemp("scratch")))
    trace = explore("import tempfile; final_answer(tempfile.mkstemp()[1])")
    assert Path(trace.output).is_relative_to(scratch)
    assert not list(scratch.iterdir())


def test_a_graph_reads_the_clock_and_the_files_of_its_own_day():
    code = """import datetime, time, uuid
time.sleep(0.01)
with open(f'out/{name}.txt', 'w') as note:
    note.write(f"{datetime.datetime.now()} {uuid.uuid4()} {open('in/rain.csv').read()}")
final_answer(name)"""
    task = freeze.Task("Note the rain as {name}.", [post])
    traces = [agent(code).run(task, {"name": name}) for name in ("ann", "bob", "cy")]
    report = freeze.compile(traces, out="graph")
    assert (len(report.reproduced), report.decisions) == (3, {})
    Path("in/rain.csv").write_text("dry")
    before = datetime.now()
    with freeze.load("graph", task) as graph:
        run = graph.run({"name": "di"})
    assert run.status == "done", run.reason
    day, moment, own_id, rain = Path("out/di.txt").read_text().split()
    assert (datetime.fromisoformat(f"{day} {moment}") > before, rain) == (True, "dry")
    assert not any(own_id in str(trace.steps) for trace in traces)
