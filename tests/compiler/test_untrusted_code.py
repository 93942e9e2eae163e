"""A trace is a file, and may hold any code. That code gains no rights by being compiled."""

import multiprocessing
import resource
from dataclasses import replace

import pytest
from tests.compiler.workshop import Compiled, World, explore, read, write

import freeze
from freeze_compiler.judge import sandbox

TASK = "Order more of {part}."


class Stores(World):
    @read
    def find_part(self, part: str) -> dict:
        """The part with this name."""
        return {"short": 3 * len(part), "bins": ["top", "left", "back"]}

    @write
    def order(self, part: str, amount: int) -> str:
        """Order a part."""
        return "Ordered."

    @write
    def stamp(self, part: str, mark: str) -> str:
        """Mark a part."""
        return "Stamped."


@pytest.fixture(scope="module")
def traces():
    code = "row = find_part(part)\namount = row['short']\norder(part, amount)\nfinal_answer('done')"
    return [explore(TASK, Stores(), {"part": part}, code) for part in ("nut", "bolt", "washer")]


def doctored(traces, code):
    """The same calls, now claimed to come from code that works out `amount` in another way."""
    return [
        replace(
            trace, steps=(replace(step, code=step.code.replace("amount = row['short']", code)),)
        )
        for trace in traces
        for step in trace.steps
    ]


def assert_orders_what_is_short(graph):
    stores = Stores()
    assert graph.run(stores, part="rivet").status == "done"
    assert stores.written == [("order", "rivet", 15)]


@pytest.mark.parametrize(
    "code",
    [
        "amount = open(MARK, 'w').write('x' * row['short'])",
        "from pathlib import Path\namount = Path(MARK).write_text('x' * row['short'])",
        "amount = len.__self__.open(MARK, 'w') and row['short']",
    ],
)
def test_code_that_reaches_outside_is_stopped_while_it_is_judged(traces, tmp_path, code):
    mark = tmp_path / "mark"
    graph = Compiled(doctored(traces, code.replace("MARK", repr(str(mark)))), tmp_path)
    assert_orders_what_is_short(graph)
    assert "mark" not in graph.source
    assert not mark.exists()


@pytest.mark.parametrize(
    "reach",
    [
        "from io import open as len\n    len(MARK, 'w').close()",
        "import json\n    json.codecs.open(MARK, 'w').close()",
        "getattr(len, '__se' + 'lf__').open(MARK, 'w').close()",
    ],
)
def test_code_that_reaches_outside_on_a_way_that_no_run_took_is_confined(traces, tmp_path, reach):
    mark = tmp_path / "mark"
    code = f"amount = row['short']\nif part == 'rivet':\n    {reach}"
    graph, stores = (
        Compiled(doctored(traces, code.replace("MARK", repr(str(mark)))), tmp_path),
        Stores(),
    )
    assert str(mark) in graph.source
    assert (graph.run(stores, part="rivet").status != "done", stores.written) == (True, [])
    assert not mark.exists()


def compile_within_limits(traces, out):
    """Limits far above any honest compile, so that a runaway ends as a failure."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
    sandbox.SECONDS = 0.5
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    freeze.compile(traces, out=out)
    assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before < 300_000  # kilobytes


RUNAWAYS = {
    "a huge power": "amount = row['short'] ** 10 ** 10",
    "a tower of powers": "amount = ((row['short'] ** 999) ** 999) ** 999",
    "repeated squaring": "amount = row['short']\nfor _ in range(99):\n    amount *= amount",
    "a huge product": "amount = len(part * 10 ** 12)",
    "repeated doubling": "text = part\nfor _ in range(99):\n    text += text\namount = len(text)",
    "a huge width": "amount = len(f'{part:>900000000}')",
    "an endless while": "amount = row['short']\nwhile amount:\n    amount += 1",
    "a list that grows under its loop": "bins = row['bins']\nfor one in bins:\n"
    "    bins.append(one)\namount = len(bins)",
    "an endless iterator": "amount = row['short'] + max(iter(int, 1))",
    "a long range": "amount = len(list(range(row['short'] * 5000000)))",
    "endless recursion": "def more(n):\n    return more(n + 1)\namount = more(row['short'])",
}


@pytest.mark.parametrize("name", RUNAWAYS)
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_runaway_code_does_not_hang_the_compiler(traces, tmp_path, name):
    arguments = doctored(traces, RUNAWAYS[name]), tmp_path / "graph"
    child = multiprocessing.get_context("fork").Process(
        target=compile_within_limits, args=arguments
    )
    child.start()
    child.join()
    assert child.exitcode == 0
    stores = Stores()
    graph = freeze.load(tmp_path / "graph", stores.tools(), store=tmp_path / "runs.db")
    assert graph.run({"part": "rivet"}).status == "done"
    assert stores.written == [("order", "rivet", 15)]
