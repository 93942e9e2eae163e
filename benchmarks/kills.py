"""Kill runs of the refunds example at random moments, resume them, and count the payments.

Each run settles a ticket of its own, and should make one payment and send one mail. About half
need an approval. A process first finishes the run that the one before it was killed in, then
starts its own, and gets SIGKILL after a random time. A kill that comes after the run's end is not
counted. The payment service is a process apart.

The last row is of a graph whose reads and decisions overlap, before and after its writes. The exit
status is 1 if a frozen run repeats a write, or loses one without being in doubt.
"""

import argparse
import functools
import gc
import os
import random
import signal
import statistics
import sys
import tempfile
import time
import traceback
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from itertools import count, product
from pathlib import Path
from types import ModuleType
from typing import TextIO

import peers.refunds
from peers.checkpointed import Checkpointed
from support.examples import GRAPHS, opened, payment_service
from support.models import Always
from support.rounds import Utility

import freeze
from freeze.tools import Tool

Settle = Callable[[str, bool], str]  # takes a ticket and whether to resume; gives a status
CALM_RUNS = 9  # not killed, to learn how long a run takes
MODEL = Always('{"action": "refund"}')


@functools.cache  # in the parent, so that no child works out their schemas again
def tools_of(shop: ModuleType, keyed: bool) -> list[Tool]:
    def refund(order_id: str, amount: Decimal) -> str:
        return shop.refund(order_id, amount, idempotency_key="")

    unkeyed = freeze.tool(refund, approve=shop.refund.approve)
    return [unkeyed if each is shop.refund and not keyed else each for each in shop.task.tools]


def frozen(shop: ModuleType, store: Path, keyed: bool) -> Settle:
    graph = freeze.load(GRAPHS / "refunds", tools_of(shop, keyed), MODEL, store)

    def settle(ticket: str, resuming: bool) -> str:
        run = graph.run({"ticket_id": ticket}, key=ticket)
        return (graph.approve(run) if run.status == "waiting" else run).status

    return settle


def hand_written(shop: ModuleType, store: Path, keyed: bool) -> Settle:
    tools = {each.name: each.function for each in shop.task.tools}
    peer = Checkpointed(peers.refunds.graph(tools, MODEL, keyed=keyed), store)

    def settle(ticket: str, resuming: bool) -> str:
        (peer.resume if resuming else peer.run)({"ticket_id": ticket}, ticket)
        return "done"

    return settle


class Series(ABC):
    """The runs of one graph on one store."""

    def __init__(self, name: str, load: Callable[[], Settle]) -> None:
        self._load = load
        self._tickets = (f"{name} {number}" for number in count())

    def kill(self, kills: int) -> dict[str, str]:
        """The status in which each killed run ended, once resumed."""
        statuses: dict[str, str] = {}
        spans: list[float] = []
        cut_off = None
        while len(statuses) < kills:
            # Every run follows another in its process, as in a worker that has warmed up.
            first, ticket = cut_off or self.new_ticket(), self.new_ticket()
            with self._process(first, bool(cut_off), ticket) as (child, said):
                status, began = said.readline().strip(), time.perf_counter()
                if not status:
                    sys.exit(f"The run of {first} broke.")
                if cut_off:
                    statuses[cut_off] = status
                if len(spans) < CALM_RUNS:
                    said.readline()
                    spans.append(time.perf_counter() - began)
                    cut_off = None
                    continue
                time.sleep(random.uniform(0, 1.25 * statistics.median(spans)))
                os.kill(child, signal.SIGKILL)
                cut_off = None if said.read() else ticket
        return statuses

    @abstractmethod
    def new_ticket(self) -> str: ...

    @contextmanager
    def _process(self, first: str, resuming: bool, second: str) -> Iterator[tuple[int, TextIO]]:
        """A child that settles two tickets, and says each status as it gets it."""
        hear, say = os.pipe()
        if not (child := os.fork()):
            try:
                settle = self._load()
                os.write(say, f"{settle(first, resuming)}\n".encode())
                os.write(say, f"{settle(second, False)}\n".encode())
            except BaseException:
                traceback.print_exc()
            os._exit(0)
        os.close(say)
        with os.fdopen(hear) as said:
            yield child, said
        os.waitpid(child, 0)


class Refunds(Series):
    def __init__(self, shop: ModuleType, name: str, load: Callable[[], Settle]) -> None:
        super().__init__(name, load)
        self._shop, self._books = shop, sys.modules["payments"].Books()

    def tally(self, statuses: dict[str, str]) -> Counter[str]:
        refunds = self._books.execute("SELECT order_id FROM refunds")
        payments, tally = Counter(row["order_id"] for row in refunds), Counter[str]()
        for ticket, status in statuses.items():
            paid, mailed = payments[ticket], len(self._shop.helpdesk.closings(ticket))
            tally["kills"] += 1
            tally["paid twice"] += paid > 1
            tally["mailed twice"] += mailed > 1
            tally["lost"] += status != "in_doubt" and not (status == "done" and paid and mailed)
            tally["in doubt, paid"] += status == "in_doubt" and paid > 0
            tally["in doubt, unpaid"] += status == "in_doubt" and paid == 0
        return tally

    def new_ticket(self) -> str:
        ticket = next(self._tickets)  # its order has the same id
        total = random.choice(["40.00", "140.00"])
        self._books.execute("INSERT INTO orders VALUES (?, 'Jug', ?)", ticket, total)
        self._shop.helpdesk.TICKETS[ticket] = {"order_id": ticket, "message": "It came broken."}
        return ticket


class Rounds(Series):
    """Each run charges some of a round's meters, in their order."""

    def __init__(self, folder: Path) -> None:
        self._utility = Utility(folder / "charges.txt")
        graph = self._utility.graph(folder / "rounds")

        def load() -> Settle:
            loaded = freeze.load(graph, self._utility.tools, self._utility, folder / "rounds.db")

            def settle(ticket: str, resuming: bool) -> str:
                run = loaded.run({"route": ticket}, key=ticket)
                is_wrong = run.status == "done" and run.output != self._utility.answer(ticket)
                return "wrong" if is_wrong else run.status

            return settle

        super().__init__("round", load)

    def new_ticket(self) -> str:
        return next(self._tickets)

    def tally(self, statuses: dict[str, str]) -> Counter[str]:
        tally = Counter[str]()
        for ticket, status in statuses.items():
            made, due = self._utility.charged(ticket), self._utility.due(ticket)
            tally["kills"] += 1
            tally["charged twice"] += len(set(made)) < len(made)
            tally["lost"] += not set(due) <= set(made)
            tally["otherwise wrong"] += made != due or status != "done"
        return tally


def told(name: str, tally: Counter[str]) -> None:
    print(f"{name}: {'; '.join(f'{n} {it}' for it, n in tally.items())}", flush=True)


def overlapping(kills: int) -> bool:
    """Whether the target is missed."""
    with tempfile.TemporaryDirectory() as scratch:
        series = Rounds(Path(scratch))
        gc.freeze()
        tally = series.tally(series.kill(kills))
    told("frozen, overlapping", tally)
    return tally.total() > tally["kills"]


def refunds(kills: int) -> bool:
    """Whether the target is missed."""
    missed = False
    with opened("refunds") as (shop, folder), payment_service(shop):
        for keyed, graph in product((True, False), (frozen, hand_written)):
            name = f"{graph.__name__}, {'keyed' if keyed else 'unkeyed'}"
            load = functools.partial(graph, shop, folder / f"{name}.db", keyed)
            series = Refunds(shop, name, load)
            # The slow imports are made here, once, rather than in every child.
            graph(shop, Path(":memory:"), keyed)(series.new_ticket(), False)
            gc.freeze()
            tally = series.tally(series.kill(kills))
            told(name, tally)
            wrong = tally["paid twice"] + tally["mailed twice"] + tally["lost"]
            doubts = tally["in doubt, paid"] + tally["in doubt, unpaid"]
            missed |= graph is frozen and bool(wrong or (keyed and doubts))
    return missed


def main() -> int:
    graphs = {each.__name__: each for each in (refunds, overlapping)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=1000, help="for each graph and kind of tool")
    parser.add_argument("--only", choices=graphs)
    given = parser.parse_args()
    random.seed(0)
    missed = [graphs[name](given.kills) for name in ([given.only] if given.only else graphs)]
    return int(any(missed))


if __name__ == "__main__":
    sys.exit(main())
