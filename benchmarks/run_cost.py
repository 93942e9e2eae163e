"""What a frozen run costs in time and storage, beside a hand-written LangGraph graph.

Tools and the model answer at once, so that only the runtimes show. Stores are files in the
temporary folder: set TMPDIR to measure another disk.
"""

import argparse
import sqlite3
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import chores
import peers.chores
import peers.refunds
from peers.checkpointed import Checkpointed
from support.examples import GRAPHS, instant_refunds
from support.ratios import Ratio, in_turns, report

import freeze

CHORES = Path(chores.__file__).parent / "graphs"

Run = Callable[[Any, str], Any]  # takes inputs and a key; gives the answer


def run_time(scratch: Path) -> Iterator[Ratio]:
    """The refunds graph: three reads, a decision and two writes."""
    with instant_refunds() as refunds:
        ours = frozen(GRAPHS / "refunds", refunds.tools, refunds.model, scratch / "frozen.db")
        peer = peers.refunds.graph(refunds.answers, refunds.model)
        theirs = Checkpointed(peer, scratch / "peer.db").run

        def milliseconds(run: Run) -> float:
            return 1000 * timed(run, {"ticket_id": uuid.uuid4().hex}, 45)

        both = (lambda: milliseconds(ours), lambda: milliseconds(theirs))
        in_turns(50, *both)  # to warm up
        yield Ratio("ms a run, frozen to hand-written", *in_turns(400, *both), 0.9)


def storage(scratch: Path) -> Iterator[Ratio]:
    """A 1 MB value that 20 steps read."""
    ours, theirs, inputs = scratch / "frozen.db", scratch / "peer.db", {"size": 10**6}
    timed(frozen(CHORES / "carry", chores.carry, None, ours), inputs, 20)
    timed(Checkpointed(peers.chores.carry(vars(chores)), theirs).run, inputs, 20)
    sizes = [megabytes(ours)], [megabytes(theirs)]
    yield Ratio("MB stored for a 1 MB value, frozen to hand-written", *sizes, 0.1)


def loop(scratch: Path) -> Iterator[Ratio]:
    """One write an item, on a new store each time."""
    stores: dict[int, Path] = {}

    def seconds(size: int) -> float:
        stores[size] = scratch / f"{uuid.uuid4()}.db"
        return timed(frozen(CHORES / "loop", chores.loop, None, stores[size]), {"size": size}, size)

    seconds(10)  # to warm up
    long, short = in_turns(3, lambda: seconds(10_000), lambda: seconds(1000))
    large, small = [megabytes(stores[10_000])], [megabytes(stores[1000])]
    yield Ratio("seconds, a loop of 10,000 items to 1,000", long, short, 12)
    yield Ratio("MB stored, a loop of 10,000 items to 1,000", large, small, 12)
    peer = Checkpointed(peers.chores.loop(vars(chores)), scratch / "peer.db")
    theirs = [timed(peer.run, {"size": 1000}, 1000)]
    yield Ratio("seconds for 1,000 items, frozen to hand-written", short[-1:], theirs)
    stored = [megabytes(scratch / "peer.db")]
    yield Ratio("MB stored for 1,000 items, frozen to hand-written", small, stored)


def frozen(folder: Path, tools: Any, model: Any, store: Path) -> Run:
    graph = freeze.load(folder, tools, model, store)
    return lambda inputs, key: graph.run(inputs, key).output


def timed(run: Run, inputs: object, expected: object) -> float:
    key, began = uuid.uuid4().hex, time.perf_counter()
    output = run(inputs, key)
    seconds = time.perf_counter() - began
    if output != expected:
        sys.exit(f"The run of {inputs} gave {output!r}, not {expected!r}.")
    return seconds


def megabytes(store: Path) -> float:
    """The database's size once its write-ahead log is folded in, with any files kept beside it."""
    with closing(sqlite3.connect(store)) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    files = [store, *store.parent.glob(f"{store.name}-*/**/*")]
    return sum(file.stat().st_size for file in files if file.is_file()) / 10**6


def main() -> int:
    measures = {each.__name__: each for each in (run_time, storage, loop)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=measures)
    only, status = parser.parse_args().only, 0
    for name in [only] if only else measures:
        with tempfile.TemporaryDirectory() as scratch:
            status |= report(measures[name](Path(scratch)))
    return status


if __name__ == "__main__":
    sys.exit(main())
