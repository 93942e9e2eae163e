"""What a frozen run costs in time, storage and memory, beside a hand-written LangGraph graph.

Tools and the model answer at once, so that only the runtimes show. Stores are files in the
temporary folder: set TMPDIR to measure another disk. The exit status is 1 if a target is missed.
"""

import argparse
import dataclasses
import functools
import os
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

import chores
import peers
from shop import GRAPH, AlwaysRefund, open_shop

import freeze

HERE = Path(__file__).resolve().parent


class Ratio(NamedTuple):
    what: str
    ours: float
    theirs: float
    target: float | None


def run_time(scratch: Path) -> Iterator[Ratio]:
    """The refunds graph: three reads, a decision and two writes. The two take turns, run by run."""
    shop = open_shop(scratch)
    answers = {
        "read_ticket": lambda ticket_id: shop.Ticket(f"A-{ticket_id}", "It came broken."),
        "find_order": lambda order_id: shop.Order(f"Jug {order_id}", Decimal("54.00")),
        "list_refunds": lambda order_id: [shop.Refund(f"RF-{order_id}", Decimal("9.00"))],
        "refund": lambda order_id, amount, idempotency_key: f"RF-{order_id[2:]}",
        "close_ticket": lambda ticket_id, outcome: "closed",
    }
    tools = [
        dataclasses.replace(tool, function=functools.wraps(tool.function)(answers[tool.name]))
        for tool in shop.task.tools
    ]
    graph = freeze.load(GRAPH, tools, AlwaysRefund(), scratch / "frozen.db")
    peer = peers.Peer(peers.refunds(answers, AlwaysRefund()), scratch / "peer.db")
    ours, theirs = [], []
    for key in map(str, range(1050)):
        ours.append(_timed(lambda *run: graph.run(*run).output, {"ticket_id": key}, key, 45))
        theirs.append(_timed(peer.run, {"ticket_id": key}, key, 45))
    for name, average in {"median": statistics.median, "mean": statistics.mean}.items():
        times = (1000 * average(each[50:]) for each in (ours, theirs))
        yield Ratio(f"{name} ms a run, frozen / hand-written", *times, target=0.9)


def storage(scratch: Path) -> Iterator[Ratio]:
    """A 1 MB value that 20 steps read."""
    ours, theirs = scratch / "frozen.db", scratch / "peer.db"
    graph = freeze.load(HERE / "graphs/carry", chores.carry, store=ours)
    _timed(lambda *run: graph.run(*run).output, {"size": 10**6}, "run", 20)
    _timed(peers.Peer(peers.carry(vars(chores)), theirs).run, {"size": 10**6}, "run", 20)
    yield Ratio("MB stored, frozen / hand-written", _megabytes(ours), _megabytes(theirs), 0.1)


def growth(scratch: Path) -> Iterator[Ratio]:
    """A loop with one write an item, on a new store each time. Times are the median of five."""

    def measured(size: int, repeat: int) -> tuple[float, float]:
        store = scratch / f"{size}-{repeat}.db"
        graph = freeze.load(HERE / "graphs/loop", chores.loop, store=store)
        seconds = _timed(lambda *run: graph.run(*run).output, {"size": size}, "run", size)
        return seconds, _megabytes(store)

    measured(10, 0)
    rounds = [(*measured(10_000, repeat), *measured(1000, repeat)) for repeat in range(5)]
    long, large, short, small = map(statistics.median, zip(*rounds, strict=True))
    yield Ratio("seconds, 10,000 items / 1,000", long, short, 12)
    yield Ratio("MB stored, 10,000 items / 1,000", large, small, 12)
    peer = peers.Peer(peers.loop(vars(chores)), scratch / "peer.db")
    seconds = _timed(peer.run, {"size": 1000}, "run", 1000)
    yield Ratio("seconds at 1,000, frozen / hand-written", short, seconds, None)
    stored = _megabytes(scratch / "peer.db")
    yield Ratio("MB at 1,000, frozen / hand-written", small, stored, None)


def memory(scratch: Path) -> Iterator[Ratio]:
    """`freeze run` over a file of keyed runs, each a read and two writes."""

    def peak(runs: int) -> float:
        inputs, out = scratch / f"{runs}.csv", scratch / f"{runs}-out.csv"
        inputs.write_text("id,size\n" + "".join(f"{number},2\n" for number in range(runs)))
        command = [sys.executable, "-m", "freeze", "run", "graphs/loop", "--key", "id"]
        command += ["--inputs", inputs, "--out", out, "--store", scratch / f"{runs}.db"]
        batch = subprocess.Popen(
            command, cwd=HERE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(batch.pid, 0)
        if status or len(out.read_text().splitlines()) != runs + 1:
            sys.exit(f"This did not finish every run: {' '.join(map(str, command))}")
        return usage.ru_maxrss / (10**6 if sys.platform == "darwin" else 10**6 / 1024)

    yield Ratio("peak MB resident, 10,000 runs / 1,000", peak(10_000), peak(1000), 1.05)


def _timed(run: Callable[..., object], inputs: object, key: str, expected: object) -> float:
    start = time.perf_counter()
    output = run(inputs, key)
    seconds = time.perf_counter() - start
    if output != expected:
        sys.exit(f"The run of {inputs} gave {output!r}, not {expected!r}.")
    return seconds


def _megabytes(store: Path) -> float:
    """The database's size once its write-ahead log is folded in, with any files kept beside it."""
    with closing(sqlite3.connect(store)) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    files = [store, *store.parent.glob(f"{store.name}-*/**/*")]
    return sum(file.stat().st_size for file in files if file.is_file()) / 10**6


def main() -> int:
    measures = {each.__name__: each for each in (run_time, storage, growth, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=measures)
    only, missed = parser.parse_args().only, False
    for name in [only] if only else measures:
        with tempfile.TemporaryDirectory() as scratch:
            for what, ours, theirs, target in measures[name](Path(scratch)):
                goal = f" (target: at most {target})" if target else ""
                print(f"{name}: {what}: {ours:.2f} / {theirs:.2f} = {ours / theirs:.3f}{goal}")
                missed |= target is not None and ours / theirs > target
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
