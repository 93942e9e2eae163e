"""A confined graph's rows share a process where they can, and no mark passes between them."""

import importlib
import os
import signal
from pathlib import Path

import pytest
from tests.executor.test_backends import container
from tests.files.test_confined import TASK, posted, write_graph

import freeze
from freeze.executor import Local
from freeze.executor.backends.pipes import Pipes
from freeze.executor.worker.marks import leaves_no_mark
from freeze.tools import Grants

GRANTS = Grants(("os", "pandas"), ("in",), ("out",))


def graph_of(top, look, executor=None, grants=GRANTS, **cases):
    """A row does its station's case. It answers with its process, and what it sees at `look`."""
    lines = [f"if state.station == {name!r}:\n        {code}" for name, code in cases.items()]
    first = "\n    ".join([*lines, f"return {{'kept': [os.getpid(), [{look}]]}}"])
    folder = write_graph(first, top=f"import os\n{top}", grants=grants)
    return freeze.load(folder, TASK, executor=executor or Local(memory_mb=1024))


def after(graph, station):
    """A row's status, whether its process went on, and whether the next row saw the same."""
    process, seen = graph.run({"station": "look"}).output
    status = graph.run({"station": station}).status
    next_process, next_seen = graph.run({"station": "look"}).output
    assert next_seen == seen, station
    return status, next_process == process


TOP = """\
import datetime, json, time
import pandas as pd
SEEN, HELD, COUNT, RAIN = [], [], 0, pd.DataFrame({"mm": [1, 2]})
class Notes:
    every = []
def count(earlier=[]):
    global COUNT
    COUNT += 1
    earlier.append(1)
    return [COUNT, earlier]
def later(tools):
    try:
        yield
    finally:
        tools.post("late")
"""
LOOK = """SEEN, count(), list(RAIN), Notes.every, hasattr(decisions.Warning, "mark"),
        hasattr(pd.Series, "mark"), json.dumps([1]), open("in/rain.csv").read(),
        os.path.exists(os.path.expandvars("$TMPDIR/a"))"""
SHARING = {
    "variables": "SEEN.append(1); count(); Notes.every.append(1); RAIN.columns = ['inches']",
    "generator": "HELD.append(later(tools)); next(HELD[0])",
    "files": "pd.read_csv('in/rain.csv').query('mm > 2').to_csv('out/a'); tools.post('a')",
    "clock": "datetime.date.today()",
}
ENDING = {
    "class": ("kind = pd.Series; kind.mark = 1", "done"),
    "function": ("json.dumps.mark = 1", "done"),
    "text": ("RAIN.eval('@RAIN.mm.sum()')", "done"),
    "chance": ("RAIN.sample(1)", "done"),
    "file": ("HELD.append(open('out/open', 'w'))", "done"),
    "temporary": ("RAIN.to_csv(os.path.expandvars('$TMPDIR/a'))", "done"),
    "memory": ("HELD.append(b'x' * 50_000_000)", "done"),
    "limit": ("HELD.append(b'x' * 2_000_000_000)", "failed"),
    "guard": ("SEEN.append(1); open('out/half', 'w').write('x'); expect(0, 'x')", "needs_model"),
    "approval": ("SEEN.append(1); tools.post('!')", "waiting"),
}


def test_a_process_goes_on_only_after_a_row_that_cannot_have_marked_it():
    cases = SHARING | {name: code for name, (code, _) in ENDING.items()}
    with graph_of(TOP, LOOK, **cases) as graph:
        for station in SHARING:
            graph.run({"station": station})  # which may import something
            assert after(graph, station) == ("done", True), station
        for station, (_, status) in ENDING.items():
            assert after(graph, station) == (status, False), station
    assert posted == ["a", "a"]
    assert not Path("out/half").exists()


def test_a_row_after_its_process_was_killed_runs_in_another():
    with graph_of("SEEN = []", "SEEN", mark="SEEN.append(1)") as graph:
        process, _ = graph.run({"station": "mark"}).output
        os.kill(process, signal.SIGKILL)
        assert after(graph, "mark") == ("done", True)


@pytest.mark.parametrize("is_lost", [True, False])
@pytest.mark.parametrize("ending", ["", "; expect(0, 'x')"])
def test_a_node_runs_once_if_its_process_dies_as_it_is_sent(monkeypatch, is_lost, ending):
    def write(pipes, data, deadline):
        monkeypatch.setattr(Pipes, "write", real)
        os.kill(process, signal.SIGKILL)
        real(pipes, data[len(data) // 2 * is_lost :], deadline)

    real = Pipes.write
    with graph_of("", "", mark=f"pass{ending}", post="tools.post('a')") as graph:
        process, _ = graph.run({"station": "look"}).output
        monkeypatch.setattr(Pipes, "write", write)
        assert graph.run({"station": "mark"}).status == ("needs_model" if ending else "done")
        assert after(graph, "post") == ("done", True)
    assert posted == ["a"]


def test_a_graph_that_names_a_setting_has_a_process_for_each_node():
    mark = "decimal.getcontext().prec = 2; os.environ['MARK'] = '1'; random.seed(1)"
    look = "decimal.Decimal(1) / 3, os.environ.get('MARK')"
    with graph_of("import decimal, random", look, mark=mark) as graph:
        assert after(graph, "mark") == after(graph, "look") == ("done", False)


def test_a_temporary_file_goes_with_its_node():
    mark = "os.mkdir(f'{TMP}/a'); open(f'{TMP}/a/b', 'w').close(); open(f'{TMP}/c', 'w').close()"
    cases = {"mark": mark, "crash": f"{mark}; os._exit(1)"}
    top = "TMP = os.environ['TMPDIR'] + '/work'; os.makedirs(TMP, exist_ok=True)"
    with graph_of(top, "os.listdir(TMP)", **cases) as graph:
        assert after(graph, "mark") == ("done", False)
        assert after(graph, "crash") == ("failed", False)


def test_a_file_in_a_containers_tmp_goes_with_its_node():
    mark, look = "open('/tmp/total.csv', 'a').write('1')", "os.path.exists('/tmp/total.csv')"
    with graph_of("", look, container(), Grants(("os",), ("in",)), mark=mark) as graph:
        assert after(graph, "look") == ("done", True)
        assert after(graph, "mark") == ("done", False)


def test_a_file_is_read_anew_by_each_row():
    with graph_of("", "open('in/rain.csv').read()") as graph:
        process, _ = graph.run({"station": "look"}).output
        Path("in/rain.csv").write_text("dry")
        assert graph.run({"station": "look"}).output == [process, ["dry"]]


@pytest.mark.parametrize(
    ("code", "is_harmless"),
    [
        ("pd.read_csv(os.path.join('a', 'b')).groupby('c').price.sum()", True),
        ("from datetime import date as day; day.today(); type(x).__name__", True),
        ("pd.api.types.is_numeric_dtype(x); np.divide(x, x, out=x, where=x)", True),
        ("np.divide(x, x, where=x)", False),
        ("np.divide(x, x, where=x, out=None)", False),
        ("np.empty(3)", False),
        ("np.random.seed(1)", False),
        ("pd.options.mode.chained_assignment", False),
        ("pd.set_option('display.width', 1)", False),
        ("from pandas import set_option as harmless", False),
        ("from pandas import *", False),
        ("def f():\n    import os as o\n    o.chdir('a')", False),
        ("import a_library_that_is_not_loaded", False),
        ("other = pd", False),
        ("os.path.os.environ", False),
        ("setattr(x, 'a', 1)", False),
        ("x.__class__", False),
        ("x.gi_frame", False),
    ],
)
def test_only_what_is_listed_counts_as_harmless(code, is_harmless):
    importlib.import_module("pandas")
    source = f"import os, numpy as np, pandas as pd\n{code}"
    assert leaves_no_mark(source.encode(), "graph") is is_harmless
