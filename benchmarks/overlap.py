"""200 reads of 50 ms at a concurrency of 16, beside LangGraph's own fan-out.

The frozen graph is compiled here, from runs whose code has an ordinary loop. The peer sends each
read to a node of its own, with `max_concurrency` at 16. Both keep synchronous checkpoints.
"""

import argparse
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import peers.fan_out
from peers.checkpointed import Checkpointed
from support.overlapping import compiled
from support.ratios import Ratio, in_turns, report

import freeze

READS, SECONDS, CONCURRENCY = 200, 0.05, 16
TASK = "Add up the balances of {accounts}."
CODE = """\
total = 0
for account in accounts:
    total += balance(account)
final_answer(total)"""
_SLOTS = threading.Semaphore(CONCURRENCY)


def balance(account: str) -> int:
    """An account's balance."""
    if not _SLOTS.acquire(blocking=False):
        raise RuntimeError("Too many calls are under way.")
    time.sleep(SECONDS)
    _SLOTS.release()
    return int(account[1:]) * 7


def accounts(count: int, first: int = 1) -> dict[str, object]:
    return {"accounts": [f"A{number}" for number in range(first, first + count)]}


def timed(run: Callable[[Any, str], Any]) -> float:
    began = time.perf_counter()
    total = run(accounts(READS), uuid.uuid4().hex)
    seconds = time.perf_counter() - began
    return seconds if total == 7 * sum(range(READS + 1)) else sys.exit(f"The total is {total}.")


def ratios(scratch: Path) -> Iterator[Ratio]:
    tools = [freeze.tool(balance, "read", concurrency=CONCURRENCY)]
    cases = [accounts(3), accounts(5, 10), accounts(2, 40)]
    folder = compiled(TASK, CODE, tools, cases, scratch / "balances")
    graph = freeze.load(folder, tools, None, scratch / "frozen.db")
    peer = Checkpointed(peers.fan_out.graph(balance), scratch / "peer.db", CONCURRENCY)
    both = (lambda: timed(lambda *it: graph.run(*it).output), lambda: timed(peer.run))
    in_turns(1, *both)  # to warm up
    ours, theirs = in_turns(9, *both)
    yield Ratio("seconds, frozen to LangGraph's fan-out", ours, theirs, 1.0)
    limit = [READS * SECONDS / CONCURRENCY] * len(ours)
    yield Ratio("seconds, frozen to the limit", ours, limit, 1.3)


def main() -> int:
    argparse.ArgumentParser(description=__doc__).parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        return report(ratios(Path(scratch)))


if __name__ == "__main__":
    sys.exit(main())
