"""A trace is a file, and may hold any code. What the IR cannot say is neither run nor emitted."""

import multiprocessing
import resource
from dataclasses import replace

import pytest
from tests.compiler.workshop import Compiled, World, explore, read, write

import freeze
import freeze_compiler

TASK = "Order more of {part}."
GIGABYTE = 2**30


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
    ("code", "word"),
    [
        ("amount = open(MARK, 'w').write('x' * row['short'])", "open("),
        ("from pathlib import Path\namount = Path(MARK).write_text('x' * row['short'])", "Path"),
        ("from io import open as len\namount = len(MARK, 'w') and row['short']", "open"),
        ("amount = eval(\"open(MARK, 'w')\") and row['short']", "eval"),
        ("amount = len.__self__.open(MARK, 'w') and row['short']", "__self__"),
        ("import json\namount = json.codecs.open(MARK, 'w') and row['short']", "codecs"),
        ("amount = row.__getitem__('short')", "__getitem__"),
        ("amount = getattr(row, 'get')('short')", "getattr"),
        ("amount = int('{0[short].real}'.format(row))", ".real"),
        ("amount = row['short'] if part else open(MARK, 'w')", "open("),
        ("amount = row['short'] or row.__class__", "__class__"),
    ],
)
def test_code_outside_the_library_is_neither_run_nor_emitted(traces, tmp_path, code, word):
    mark = tmp_path / "mark"
    graph = Compiled(doctored(traces, code.replace("MARK", repr(str(mark)))), tmp_path)
    assert word not in graph.source
    assert_orders_what_is_short(graph)
    assert not mark.exists()


def compile_within_limits(traces, out):
    """Limits far above any honest compile, so that a runaway ends as a failure."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
    resource.setrlimit(resource.RLIMIT_DATA, (2 * GIGABYTE, 2 * GIGABYTE))
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    freeze_compiler.compile(traces, out=out)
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


@pytest.mark.parametrize(
    ("code", "word"),
    [
        ("import time\nmark = str(time.time_ns())", "time_ns"),
        ("from datetime import date\nmark = date.today().isoformat()", "today"),
        ("import datetime\nmark = f'{datetime.datetime.now():%Y}'", "now("),
        ("import random\nmark = f'{part}-{random.getrandbits(60)}'", "random"),
    ],
    ids=["the clock", "the date", "the year", "random numbers"],
)
def test_the_clock_and_chance_are_neither_emitted_nor_frozen(tmp_path, code, word):
    code += "\nstamp(part, mark)\nfinal_answer('done')"
    runs = [
        explore("Stamp {part}.", Stores(), {"part": x}, code) for x in ("nut", "bolt", "washer")
    ]
    graph, stores = Compiled(runs, tmp_path), Stores()
    assert word not in graph.source
    assert (graph.run(stores, part="rivet").status, stores.written) == ("needs_model", [])


@pytest.mark.parametrize(
    "mark",
    [
        "'+'.join(bins)",
        "[one for one in bins][0]",
        "bins.pop()",
        "f'{bins}'",
        "max(bins, key=bool)",
    ],
)
def test_the_order_of_a_set_is_not_relied_on(tmp_path, mark):
    """With one bin a part, any order fits the runs."""

    class Shelves(Stores):
        @read
        def find_part(self, part: str) -> dict:
            """The part with this name."""
            return {"bins": [f"{part[::-1]}{len(part)}"] * 2}

    code = f"bins = set(find_part(part)['bins'])\nstamp(part, {mark})\nfinal_answer('done')"
    runs = [explore("Stamp {part}.", Shelves(), {"part": x}, code) for x in ("nut", "bolt", "pin")]
    source = Compiled(runs, tmp_path).source
    assert "set(" not in source or "sorted(" in source
