"""Reads and decisions under way at once. All agent code here is model-written."""

import json
import shutil
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from tests.compiler.workshop import explore

import freeze
from freeze.errors import DefinitionError
from freeze.model import judging
from freeze_compiler.backend.blueprint import Blueprint
from freeze_compiler.backend.files.nodes import nodes_source
from freeze_compiler.evidence.runs import gather
from freeze_compiler.judge.verdicts import Judge
from freeze_compiler.pipeline import find_program
from freeze_compiler.propose import person
from freeze_review.reading import read_workflow

TASK = "Charge each of the {meters} that is in use for its reading, and say what is then owed."
BILLING = """
due = []
for meter in meters:
    if meter.startswith("off"):
        continue
    units = reading(meter)["units"]
    due.append((meter, units * tariff(meter)))
for meter, amount in due:
    charge(meter, amount)
final_answer([owed(meter) for meter in meters])
"""
SORTING = """
from typing import Literal
kinds = []
for meter in meters:
    text = remark(meter)
    kinds.append(decide("Is this a fault?", Literal["fault", "fine"], text=text))
final_answer(kinds)
"""


class Gauge:
    """Counts the calls under way."""

    def __init__(self):
        self.now, self.most, self.began, self._lock = 0, 0, [], threading.Lock()

    @contextmanager
    def during(self, call, seconds=0.0, until=0):
        """With `until`, the first calls stay until so many have been under way at once."""
        with self._lock:
            self.now += 1
            self.most = max(self.most, self.now)
            self.began.append(call)
        deadline = time.monotonic() + 10
        while self.most < until and time.monotonic() < deadline:
            time.sleep(0.002)
        time.sleep(seconds)
        try:
            yield
        finally:
            with self._lock:
                self.now -= 1


class Utility:
    def __init__(self, until=0, **settings):
        self.gauge, self.until, self.settings = Gauge(), until, {"concurrency": 4} | settings
        self.charged, self.faults, self.threads = [], {}, set()

    def reading(self, meter: str) -> dict:
        """A meter's reading."""
        number = int(meter[1:])
        with self.gauge.during(meter, 0.01 * (number % 4 == 0), self.until):  # out of order
            if fault := self.faults.pop(meter, None):
                raise fault
            return {"units": number + 1}

    def tariff(self, meter: str) -> int:
        """The price of a unit."""
        return 2 + int(meter[1:]) % 2

    def charge(self, meter: str, amount: int) -> str:
        """Add to a meter's bill."""
        self.charged.append((meter, amount))
        return "Charged."

    def owed(self, meter: str) -> int:
        """A meter's bill."""
        return sum(amount for it, amount in self.charged if it == meter)

    def remark(self, meter: str) -> str:
        """What the reader of a meter wrote."""
        self.threads.add(threading.current_thread())
        return f"{meter} is {'leaking badly' if int(meter[1:]) % 3 else 'quite dry'} today"

    def tools(self):
        settings = {name: it for name, it in self.settings.items() if it is not None}
        return [
            freeze.tool(self.reading, "read", **settings),
            freeze.tool(self.owed, "read", concurrency=settings.get("concurrency")),
            *(freeze.tool(it, "read") for it in (self.tariff, self.remark)),
            self.charge,
        ]


class Reader:
    """A model that takes its time."""

    concurrency = 8

    def __init__(self, until=0):
        self.gauge, self.until = Gauge(), until

    def complete(self, messages, *, schema=None):
        text = str(judging.evidence_in(messages) or messages[-1]["content"])
        with self.gauge.during(text, 0.01, self.until):
            [field] = schema["properties"]
            return freeze.Reply(json.dumps({field: "fault" if "leaking" in text else "fine"}))


def meters(count, first=0):
    return [f"m{number}" for number in range(first, first + count)]


def bills(names):
    return [(it, (int(it[1:]) + 1) * (2 + int(it[1:]) % 2)) for it in names if it[0] == "m"]


def explored(code, **settings):
    cases = (meters(3), [*meters(2, 5), "off1"] if code is BILLING else meters(2, 5), meters(4, 11))
    return [explore(TASK, Utility(**settings), {"meters": it}, code) for it in cases]


@pytest.fixture(scope="module")
def billing(tmp_path_factory):
    out = tmp_path_factory.mktemp("overlap") / "billing"
    return freeze.compile(explored(BILLING), out=out, drafts=[BILLING]).folder


@pytest.fixture(scope="module")
def sorting(tmp_path_factory):
    class Author(Reader):
        def complete(self, messages, *, schema=None):
            code = freeze.Reply(f"```python\n{SORTING}\n```")
            return super().complete(messages, schema=schema) if schema else code

    def trace(names):
        agent = freeze.Agent(tools=Utility().tools(), model=Author())
        return agent.run("Say which of {meters} have a fault.", inputs={"meters": names})

    traces = map(trace, (meters(3), meters(2, 5), meters(4, 11)))
    out = tmp_path_factory.mktemp("overlap") / "sorting"
    return freeze.compile(traces, out=out).folder


def load(folder, world, model=None, **more):
    return freeze.load(folder, world.tools(), model, ":memory:", hand_off=False, **more)


def test_reads_overlap_up_to_the_limit_and_all_else_keeps_its_order(billing):
    names, world, alone = [*meters(12), "off2", "m3"], Utility(until=4), Utility(concurrency=None)
    runs = [(graph := load(billing, it), graph.run({"meters": names})) for it in (world, alone)]
    assert (world.gauge.most, alone.gauge.most) == (4, 1)
    assert Counter(world.gauge.began) == Counter(alone.gauge.began)
    assert world.charged == bills(names)
    assert runs[0][1].output == [world.owed(it) for it in names]
    journals = [
        [(it.id[1:], it.call) for it in graph._store.calls.entries(run.id)] for graph, run in runs
    ]
    assert journals[0] == journals[1]


def test_the_limit_holds_across_graphs_and_threads_and_no_limit_is_no_limit(billing):
    for world, most in (
        (Utility(4), 4),
        (Utility(concurrency=1), 1),
        (Utility(3, concurrency=None), 3),
    ):
        graphs = [load(billing, world) for _ in range(3)]
        with ThreadPoolExecutor(3) as pool:
            runs = list(pool.map(lambda graph: graph.run({"meters": meters(8)}), graphs))
        assert ({it.status for it in runs}, world.gauge.most) == ({"done"}, most)


def test_retry_after_holds_back_every_call_of_the_tool(billing):
    class Busy(Exception):
        response = SimpleNamespace(status_code=429, headers={"Retry-After": "0.3"})

    world, began = Utility(), []

    def reading(meter: str) -> dict:
        """A meter's reading."""
        began.append(time.monotonic())
        if len(began) == 1:
            raise Busy
        time.sleep(0.1)
        return world.reading(meter)

    tools = [freeze.tool(reading, "read", concurrency=4), *world.tools()[1:]]
    assert freeze.load(billing, tools, None, ":memory:").run({"meters": meters(9)}).status == "done"
    assert (len(began), world.charged) == (10, bills(meters(9)))
    assert began[4] - began[0] >= 0.3


def test_a_read_that_fails_stops_the_run_at_its_turn_and_no_finished_read_is_made_again(billing):
    world = Utility(retries=0)
    world.faults["m5"] = ConnectionError("down")
    graph = load(billing, world)
    run = graph.run({"meters": meters(40)})
    assert (run.status, world.charged) == ("failed", [])
    assert graph._store.calls.entries(run.id)[-1].arguments == {"meter": "m5"}
    assert len(world.gauge.began) <= 5 + 2 * 4
    assert graph.resume(run).status == "done"
    assert world.charged == bills(meters(40))
    assert [world.gauge.began.count(it) for it in meters(6)] == [1, 1, 1, 1, 1, 2]


def test_a_read_that_needs_approval_waits_for_its_own_answer(billing):
    world = Utility(approve=lambda meter: meter in ("m2", "m3"))
    graph = load(billing, world)
    run = graph.run({"meters": meters(6)})
    for waiting in ("m2", "m3"):
        assert run.question.arguments == {"meter": waiting}
        assert waiting not in world.gauge.began
        run = graph.approve(run)
    assert (run.status, world.charged) == ("done", bills(meters(6)))


def test_a_write_that_an_edit_puts_into_the_loop_is_seen_by_the_next_read(billing, tmp_path):
    nodes = shutil.copytree(billing, tmp_path / "edited") / "nodes.py"
    assert "ahead(state.meters, tools.owed)" in nodes.read_text()
    nodes.write_text(
        nodes.read_text().replace(
            "tools.owed(meter)", '(tools.owed(meter), tools.charge("m1", 1))[0]'
        )
    )
    assert load(nodes.parent, Utility()).run({"meters": meters(2)}).output == [2, 6 + 1]


def test_review_reads_the_loop_as_the_author_wrote_it(billing, tmp_path):
    serial = freeze.compile(
        explored(BILLING, concurrency=None), out=tmp_path / "g", drafts=[BILLING]
    )
    assert "ahead" not in (serial.folder / "nodes.py").read_text()

    def calls(folder):
        found = (call for node in read_workflow(folder).nodes for call in node.calls)
        return [(it.tool, [one.code for one in it.conditions]) for it in found]

    assert calls(billing) == calls(serial.folder)


def test_decisions_overlap_while_a_plain_read_stays_on_the_runs_thread(sorting):
    world, model = Utility(), Reader(until=8)
    run = load(sorting, world, model).run({"meters": meters(20)})
    assert run.output == ["fault" if number % 3 else "fine" for number in range(20)]
    assert (model.gauge.most, len(model.gauge.began), run.model_calls) == (8, 20, 20)
    assert world.threads == {threading.current_thread()}


def test_a_model_that_names_no_concurrency_is_asked_in_turn(sorting):
    reader = Reader()
    run = load(sorting, Utility(), SimpleNamespace(complete=reader.complete)).run(
        {"meters": meters(4)}
    )
    assert (run.status, reader.gauge.most) == ("done", 1)


def test_a_budget_is_never_overrun(sorting):
    model, budget = Reader(), freeze.Budget(model_calls=3)
    task = freeze.Task(
        "Say which of {meters} have a fault.", tools=Utility().tools(), budget=budget
    )
    run = freeze.load(sorting, task, model, ":memory:").run({"meters": meters(9)})
    assert (run.status, len(model.gauge.began)) == ("failed", 3)


def test_a_persons_answer_reaches_one_decision_and_the_model_is_asked_the_rest(sorting, tmp_path):
    def graph(model):
        return freeze.load(sorting, Utility().tools(), model, tmp_path / "runs.db")

    run = graph(None).run({"meters": meters(4)})
    [field] = run.question.schema["properties"]
    run = graph(None).answer(run, {field: "fault"})
    assert (run.status, run.question.number) == ("needs_model", 2)
    run = graph(model := Reader()).resume(run)
    assert (run.output, len(model.gauge.began)) == (["fault", "fault", "fault", "fine"], 3)


def test_a_learned_graph_overlaps_and_its_reads_are_still_watched(tmp_path):
    class Metered(Utility):
        def reading(self, meter: str) -> dict:
            """A meter's reading."""
            return super().reading(meter) | {"scale": "therms" if meter == "m99" else "kWh"}

    code = "```python\nfinal_answer(sum(reading(meter)['units'] for meter in meters))\n```"
    task = freeze.Task("Add up {meters}.", (world := Metered()).tools())
    author = SimpleNamespace(complete=lambda *_, **__: freeze.Reply(code))
    learner = freeze.learn(task, author, tmp_path / "runs.db", explore=3, agreements=3)
    for first in range(6):
        learner.run({"meters": meters(4, 4 * first)})
    world.until = 4
    run = learner.run({"meters": meters(8)})
    assert (run.output, run.model_calls, world.gauge.most) == (36, 0, 4)
    assert "therms" in learner.run({"meters": meters(8, 95)}).surprise


def test_a_confined_graph_overlaps_a_frames_rows_and_runs_no_library_code_twice(tmp_path):
    code = """
import random
import pandas as pd
table = pd.DataFrame({"meter": meters})
units = [reading(row.meter)["units"] for row in table.itertuples() if row.meter != "m1"]
lots = random.Random(1)
drawn = [owed(lots.choice(["m0"])) for meter in meters]
final_answer(int(pd.Series(units).sum()) + sum(drawn))
"""

    def trace(names):
        model = freeze.ScriptedModel([f"```python\n{code}\n```"])
        agent = freeze.Agent(tools=Utility().tools(), model=model, imports=["pandas", "random"])
        return agent.run("Add up {meters}.", inputs={"meters": names})

    traces = map(trace, (meters(3), meters(4, 11)))
    folder = freeze.compile(traces, out=tmp_path / "g", drafts=[code]).folder
    assert (folder / "nodes.py").read_text().count("ahead(") == 1
    with load(folder, world := Utility(until=4)) as graph:
        assert graph.manifest.grants
        assert graph.run({"meters": meters(12)}).output == sum(range(13)) - 2
    assert (world.gauge.most, len(world.gauge.began)) == (4, 11)


EARLY = {
    "a = sum(reading(m)['units'] for m in meters)": "ahead(state.meters, tools.reading)",
    "b = {m: owed(m) for m in meters if m > 'm1'}": "lambda m: tools.owed(m) if m > 'm1' else None",
    "c = owed('m1')\nd = owed('m2')\ne = owed(f'm{c}')": (
        "together(lambda: tools.owed('m1'), lambda: tools.owed('m2'))"
    ),
    "for n, f in enumerate(meters):\n    a += n * owed(f)": "lambda n, f: tools.owed(f)",
    "for g in meters:\n    if reading(g)['units'] > a:\n        a += owed(g)": (
        "for g in ahead(state.meters, tools.reading)"
    ),
    "for p in meters:\n    a += len(remark(p))\n    a += owed(f'm{tariff(p)}')": (
        "lambda p: (tools.remark(p), tools.owed(f'm{tools.tariff(p)}'))"
    ),
}
IN_TURN = [
    "h = any(owed(m) for m in meters)",
    "for m in meters:\n    if owed(m):\n        break",
    "for m in meters:\n    a += owed(m)\n    time.sleep(0)",
    "met = []\nfor m in meters:\n    if m not in met:\n        met.append(m)\n        a += owed(m)",
    "left = iter(meters)\ni = [owed(next(left)) for m in meters]",
    "todo = list(meters)\nfor m in todo:\n    if owed(m):\n        todo.append('m0')",
    "try:\n    for m in meters:\n        a += owed(m)\nexcept ValueError:\n    a = 0",
    "j = owed('m3')\nassert j >= 0\nk = owed('m4') or owed('m5')",
    # A later turn's tariff would be read before this turn's remark.
    "for m in meters:\n    a += owed(f'm{tariff(m)}') + len(remark(m))",
    "def both(m):\n    return owed(f'm{tariff(m)}') + len(remark(m))",
    "a += sum(both(m) for m in meters)",
    "for m in meters:\n    charge(m, owed(m) + 1)",
]


def test_only_calls_that_the_author_was_sure_to_make_are_made_early():
    answer = "final_answer([a, b, d, e, h, i, k])"
    code = "\n".join(["import time", *EARLY, *IN_TURN, answer])
    with Judge(gather(explored(code))) as judge:
        source = nodes_source(Blueprint.of(find_program(judge, person.drafts([code], ()))))
    assert [it for it in EARLY.values() if it not in source] == []
    assert source.count("ahead(") + source.count("together(") == len(EARLY)


@pytest.mark.parametrize("given", [0, -1, 2.0, True, "4"])
def test_a_concurrency_is_a_whole_number(given):
    with pytest.raises(DefinitionError, match="concurrency= is"):
        freeze.tool(Utility().owed, "read", concurrency=given)
