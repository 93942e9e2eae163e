"""A graph whose nodes run in the worker behaves as a plain one does, with only its grants."""

import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import freeze
from freeze.executor import Local
from freeze.runtime import GraphError, Manifest
from freeze.runtime.nodes import workers
from freeze.testing.player import replay
from freeze.testing.recording import Recording
from freeze.tools import Grants
from freeze.trace import Call

TEMPLATE = "Report on {station}."
GRANTS = Grants(("os",), ("in",), ("out",))
STATE = """\
from typing import Any
from freeze.runtime import BaseState
class Inputs(BaseState):
    station: str
class State(Inputs):
    kept: Any
    output: Any
"""
TOOLS = """\
from typing import Protocol
class Tools(Protocol):
    def gauge(self, station: str) -> dict: ...
    def post(self, text: str) -> str: ...
"""
DECISIONS = """\
from dataclasses import dataclass
from freeze.runtime import Answer, Example, decide
@dataclass
class Warning:
    level: int
class Outlook(Answer):
    sky: str
    warning: Warning
def outlook(note: str) -> Outlook:
    examples = [Example(evidence={"note": "dry"}, answer={"sky": "blue", "warning": {"level": 0}})]
    options = {"sky": iter(["blue", "grey"])}
    return decide(Outlook, "Sky?", evidence={"note": note}, options=options, examples=examples)
"""
posted = []


@freeze.tool(effect="read")
def gauge(station: str) -> dict:
    """Read a gauge."""
    return {"north": {"mm": 3}}[station]


@freeze.tool(approve=lambda text: text.startswith("!"))
def post(text: str) -> str:
    """Post a report."""
    posted.append(text)
    return "Posted."


TASK = freeze.Task(TEMPLATE, [gauge, post])


def write_graph(first, second="return {'output': state.kept}", top="", grants=GRANTS):
    (folder := Path("graph" if grants else "plain")).mkdir()
    add = "confined({0!r})" if grants else "node(nodes.{0})"
    graph = [
        "from langgraph.graph import START, StateGraph\nfrom freeze.runtime import confined, node",
        "from .state import State" + "\nfrom . import nodes" * (not grants),
        "graph = StateGraph(State)",
        *(f"graph.add_node({name!r}, {add.format(name)})" for name in ("first", "second")),
        "graph.add_edge(START, 'first').add_edge('first', 'second')",
    ]
    nodes = f"from freeze.guards import expect\nfrom . import decisions\n{top}\n"
    nodes += f"def first(state, tools):\n    {first}\ndef second(state, tools):\n    {second}\n"
    modules = {"graph": "\n".join(graph), "nodes": nodes, "state": STATE, "tools": TOOLS}
    for name, source in (modules | {"decisions": DECISIONS}).items():
        (folder / f"{name}.py").write_text(source)
    manifest = Manifest(task=TEMPLATE, tools=[it.spec for it in TASK.tools], grants=grants)
    (folder / "freeze.json").write_text(manifest.to_json())
    posted.clear()
    return folder


def run(folder, station="north", task=TASK, **options):
    with freeze.load(folder, task, **options) as graph:
        return graph.run({"station": station})


@pytest.mark.parametrize(
    ("code", "status"),
    [
        ("return {'kept': [tools.gauge(state.station)['mm'], tools.post(text='a')]}", "done"),
        ("expect(0, 'rain')", "needs_model"),
        ("{}['mm']", "needs_model"),
        ("next(iter(()))", "needs_model"),
        ("tools.gauge('south')", "needs_model"),
        ("try: tools.gauge('south')\n    except KeyError: return {'kept': 1}", "done"),
        ("raise OSError('disk')", "failed"),
        ("tools.other()", "failed"),
        ("return {'unknown': 1}", "failed"),
        ("return {'kept': len}", "failed"),
        ("try: tools.post('!')\n    except BaseException: tools.post('b')", "waiting"),
        ("decisions.outlook('wet')", "needs_model"),
    ],
)
def test_a_node_ends_as_a_plain_one_does(code, status):
    endings = []
    for grants in (None, Grants()):
        ended = run(write_graph(code, grants=grants))
        endings.append((ended.status, ended.reason, ended.output, list(posted)))
    assert endings[0] == endings[1]
    assert endings[1][0] == status


def test_a_decision_goes_to_the_hosts_model():
    code = "it = decisions.outlook('wet'); return {'kept': [dict(it)['sky'], it.warning.level]}"
    model = freeze.ScriptedModel([json.dumps({"sky": "grey", "warning": {"level": 2}})])
    assert run(write_graph(code), model=model).output == ["grey", 2]


def test_the_host_never_imports_the_nodes():
    folder = write_graph("return {'kept': open('private.txt').read()}")
    assert "outside the granted folders" in run(folder, executor=Local(read=["."])).reason
    files = [getattr(module, "__file__", None) for module in list(sys.modules.values())]
    assert str(folder.resolve() / "graph.py") in files
    assert str(folder.resolve() / "nodes.py") not in files
    (folder / "graph.py").write_text("from . import nodes")
    with pytest.raises(GraphError, match=r"only its worker may import nodes\.py"):
        freeze.load(folder, TASK)


@pytest.mark.parametrize(
    ("top", "grants", "complaint"),
    [
        ("import socket", GRANTS, r'nodes\.py:3.*importing socket.*"grants"'),
        ("import rainlib", Grants(("rainlib",), versions={"rainlib": "2"}), "Install.*rainlib 2"),
        ("", Grants(read=("gone",)), "granted the folder gone, and there is no"),
        ("import time; NOW = time.time()", GRANTS, "only a node may use files, the clock"),
    ],
)
def test_what_is_missing_is_named_before_any_call(top, grants, complaint):
    with pytest.raises(GraphError, match=complaint):
        run(write_graph("tools.post('a')", top=top, grants=grants))
    assert posted == []


def test_a_resumed_node_sees_what_it_saw():
    first = "x = [time.time(), uuid.uuid4().hex, random.random(), open('in/rain.csv').read()]"
    first += "\n    open('out/a', 'w').write(str(x)); tools.post(f'!{x}'); return {'kept': x}"
    folder = write_graph(first, top="import random, time, uuid")
    waiting = run(folder)
    assert waiting.status == "waiting"
    Path("in/rain.csv").write_text("changed")
    Path("out/a").write_text("changed")
    with freeze.load(folder, TASK) as graph:
        done = graph.approve(waiting)
    assert posted == [f"!{done.output}"]
    assert Path("out/a").read_text() == "changed"


REPORT = ("open('out/a', 'w').write('3 mm'); return {}", "return {'output': open('out/a').read()}")


def test_a_file_waits_for_approval_and_is_only_listed_by_a_dry_run():
    folder = write_graph(*REPORT)
    with freeze.load(folder, TASK, dry_run=True) as graph:
        dry = graph.run({"station": "north"})
        assert (dry.output, [it.tool for it in graph.writes(dry)]) == ("3 mm", ["files.write"])
    with freeze.load(folder, freeze.Task(TEMPLATE, TASK.tools, policy=lambda *_: "ask")) as graph:
        waiting = graph.run({"station": "north"})
        assert waiting.question.arguments == {"path": "out/a", "content": "3 mm"}
        assert not list(Path("out").iterdir())
        assert graph.approve(waiting).output == Path("out/a").read_text() == "3 mm"


def test_the_command_runs_it_where_it_is_told_and_shows_a_file_briefly():
    first = "open('out/a', 'wb').write(bytes(5000)); return {'kept': open('private.txt').read()}"
    write_graph(first)
    Path("weather.py").write_text(f"import freeze\ntask = freeze.Task({TEMPLATE!r})")
    Path("graph/tools.py").write_text("class Tools: ...")
    command = [sys.executable, "-m", "freeze", "run", "graph", "--task=weather.py", "--dry-run"]
    options = ["--input=station=north", "--unconfined"]
    printed = subprocess.check_output([*command, *options], text=True)
    assert "done: 'not granted'" in printed
    assert "would call files.write(path='out/a', content=<5000 bytes>)" in printed


def test_an_agent_takes_over_with_the_graphs_grants():
    first = "open('out/a', 'w').write(open('in/rain.csv').read()[:3]); return {}"
    folder = write_graph(first, "open('out/half', 'w').write('x'); expect(0, 'rain')")
    reply = "```python\nimport os\nfinal_answer([os.listdir('out'), open('out/a').read()])\n```"
    done = run(folder, model=freeze.ScriptedModel([reply]))
    assert done.output == [["a"], "day"]
    assert freeze.Trace.load(done.trace).grants == GRANTS


def test_runs_at_once_share_warm_workers_and_nothing_else():
    top = "import os, uuid\nWORKER, seen = os.getpid(), []"
    first = "seen.append(state.station); open('out/log', 'a').write(state.station + '\\n')"
    first += "; tools.post('!'); return {'kept': [WORKER, seen, uuid.uuid4()]}"
    stations = [f"s{number}" for number in range(12)]
    with freeze.load(write_graph(first, top=top), TASK) as graph, ThreadPoolExecutor(3) as pool:
        done = list(pool.map(lambda it: graph.approve(graph.run({"station": it})), stations))
    pids, seen, ids = zip(*(it.output for it in done), strict=True)
    assert len(set(pids)) <= 3
    assert (list(seen), len(set(ids))) == ([[it] for it in stations], 12)
    assert sorted(Path("out/log").read_text().split()) == sorted(stations)
    assert not [key for key, _ in workers._idle if key[0] == Path("graph").resolve()]


def test_a_frame_crosses_between_nodes():
    first = "return {'kept': pd.read_csv('in/rain.csv', index_col='day')}"
    second = "return {'output': state.kept.mm.idxmax()}"
    folder = write_graph(first, second, "import pandas as pd", Grants(("pandas",), ("in",)))
    assert run(folder).output == "tue"


@pytest.mark.parametrize("grants", [None, GRANTS])
def test_a_replay_does_not_wait(grants):
    first = "time.sleep(3600); sleep(3600); return {'kept': 1}"
    folder = write_graph(first, top="import time\nfrom time import sleep", grants=grants)
    assert replay(folder, Recording({"station": "north"}, [], [], 1)).output == 1
    assert time.sleep.__module__ == "time"


def test_a_replay_writes_nowhere():
    write = Call("files.write", {"path": "out/a", "content": "3 mm"})
    played = replay(write_graph(*REPORT), Recording({"station": "north"}, [write], [], "3 mm"))
    assert (played.output, played.writes) == ("3 mm", [write])
    assert not list(Path("out").iterdir())


@pytest.mark.parametrize(("tool", "is_made"), [("files.write", True), ("files.read", False)])
def test_a_missing_folder_is_made_only_if_no_run_read_from_it(tool, is_made):
    folder = write_graph("open('out/a', 'w').write('a'); return {'kept': 1}")
    calls = [{"tool": tool, "arguments": {"path": "out/a"}}]
    (folder / "recordings").mkdir()
    (folder / "recordings/one.json").write_text(json.dumps({"inputs": {}, "calls": calls}))
    Path("out").rmdir()
    if is_made:
        assert (run(folder).status, Path("out/a").read_text()) == ("done", "a")
    else:
        with pytest.raises(GraphError, match="granted the folder out, and there is no"):
            run(folder)
        assert not Path("out").exists()


def test_a_folder_that_an_agent_may_write_is_made():
    assert Local(write=["reports/2025"]).writable == (str(Path("reports/2025").resolve()),)
    assert Path("reports/2025").is_dir()
