"""Runs of the refunds example on PostgreSQL and Temporal: under faults, on more workers, and with
many waiting.

It starts the servers and the workers, all on loopback. A run makes five calls, of which two are
keyed writes. The faults are SIGKILL of a worker, SIGSTOP of one for longer than its lease, and a
crash of PostgreSQL. One run in ten there waits for an approval, which is given meanwhile.
"""

import argparse
import os
import random
import signal
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import cycle
from pathlib import Path

import psycopg
from support.examples import GRAPHS, ROOT, opened, payment_service
from support.models import Always
from support.ratios import Ratio, in_turns, report

import freeze
from freeze.journal.store import Store
from freeze.runtime import Run
from freeze.temporal.remote import Remote

sys.path.append(str(ROOT / "scripts"))
from servers import Postgres, Temporal

LEASE = 4
# The example's task, with any ticket at hand, tools that take their time, and a key for the mail.
BUSY_SHOP = """
import functools, os, time
from typing import Literal
import freeze, refunds

def read_ticket(ticket_id: str) -> refunds.Ticket:
    return refunds.Ticket(order_id=ticket_id, message="It came broken.")

def close_ticket(
    ticket_id: str, outcome: Literal["refunded", "declined"], idempotency_key: str
) -> str:
    return "closed"

def slow(tool):
    @functools.wraps(function := globals().get(tool.name, tool.function))
    def slowly(*args, **kwargs):
        time.sleep(float(os.environ.get("TOOL_SECONDS", 0)))
        return function(*args, **kwargs)
    return freeze.tool(slowly, effect=tool.effect, approve=tool.approve)

task = freeze.Task(refunds.task.template, map(slow, refunds.task.tools))
"""


class Shop:
    def __init__(self, folder: Path, url: str) -> None:
        self.folder, self.url, self.store = folder, url, Store(url)
        self.remote = Remote(self.store)
        self.tickets: list[str] = []
        (folder / "busy.py").write_text(BUSY_SHOP)
        model = Always('{"action": "refund"}')
        self.graph = freeze.load(GRAPHS / "refunds", __import__("busy").task, model, url)

    def open_tickets(self, name: str, totals: list[int]) -> list[Run]:
        self.tickets = [f"{name}-{number}" for number in range(len(totals))]
        with closing(sqlite3.connect(self.folder / "payments.db")) as books, books:
            orders = zip(self.tickets, map(str, totals), strict=True)
            books.executemany("INSERT INTO orders VALUES (?, 'Jug', ?)", orders)
        return [self.graph.start({"ticket_id": each}, key=each) for each in self.tickets]

    def submit(self, runs: list[Run], queue: str) -> None:
        with ThreadPoolExecutor(4) as threads:
            list(threads.map(lambda run: self.remote.submit(run, queue), runs))

    def payments(self) -> list[int]:
        with closing(sqlite3.connect(self.folder / "payments.db")) as books:
            paid = Counter(order for (order,) in books.execute("SELECT order_id FROM refunds"))
        return [paid[each] for each in self.tickets]

    def is_busy(self) -> bool:
        return bool(self.store.runs.find(["running"], limit=1))

    @contextmanager
    def workers(self, count: int, queue: str, slots: int, seconds: float) -> Iterator["Workers"]:
        reply = """replies = ['{"action": "refund"}']"""
        runs = (f'[[runs]]\ninputs.ticket_id = "{each}"\n{reply}\n' for each in self.tickets)
        (self.folder / "now.toml").write_text(f'version = 1\norigin = "fixed"\n{"".join(runs)}')
        words = f"--task busy.py --replay now.toml --queue {queue} --slots {slots}".split()
        os.environ["TOOL_SECONDS"] = str(seconds)
        workers = Workers(self.folder, ["worker", GRAPHS / "refunds", *words, "--store", self.url])
        try:
            for _ in range(count):
                workers.add()
            yield workers
        finally:
            os.environ["TOOL_SECONDS"] = "0"
            for each in workers.processes:
                each.kill()
                each.wait()


class Workers:
    def __init__(self, folder: Path, words: list[object]) -> None:
        self.processes: list[subprocess.Popen[bytes]] = []
        self._log, self._command = folder / "workers.log", [sys.executable, "-m", "freeze", *words]
        self._log.write_text("")
        self._started = 0

    def add(self) -> None:
        """Returns once the new worker serves."""
        with self._log.open("a") as log:
            process = subprocess.Popen(self._command, cwd=self._log.parent, stdout=log, stderr=log)
        self.processes.append(process)
        self._started += 1
        while self.said("Serving") < self._started:
            if process.poll() is not None:
                sys.exit(self._log.read_text())
            time.sleep(0.1)

    def said(self, words: str) -> int:
        return self._log.read_text().count(words)


def under_faults(shop: Shop, postgres: Postgres, count: int) -> bool:
    runs = shop.open_tickets("faults", [40 if number % 10 else 140 for number in range(count)])

    def see_through(run: Run) -> None:
        run = shop.remote.wait(shop.remote.submit(run, "faults"), print)
        if run.status == "waiting":
            shop.remote.wait(shop.remote.approve(run), print)

    faults, kinds = Counter[str](), cycle(["kill", "freeze", "kill", "freeze", "database crash"])
    with (
        shop.workers(3, "faults", slots=4, seconds=0.05) as workers,
        # Few at a time: behind a long queue, no run of a frozen worker would be taken over in time.
        ThreadPoolExecutor(16) as clients,
    ):
        outcomes = [clients.submit(see_through, run) for run in runs]
        while not all(each.done() for each in outcomes):
            time.sleep(random.uniform(0.5, 2))
            faults[kind := next(kinds)] += 1
            victim = random.choice(workers.processes)
            if kind == "kill":
                workers.processes.remove(victim)
                victim.kill()
                victim.wait()
                workers.add()
            elif kind == "freeze":
                victim.send_signal(signal.SIGSTOP)
                time.sleep(LEASE * 1.75)
                victim.send_signal(signal.SIGCONT)
            else:
                postgres.crash_and_restart()
        for each in outcomes:
            each.result()
        fenced = workers.said("This process has lost run")
    statuses, paid = Counter(shop.graph.get(run).status for run in runs), shop.payments()
    print(f"{count} runs on 3 workers, under {dict(faults)}: {dict(statuses)}")
    print(f"  {sum(n > 1 for n in paid)} paid twice, {paid.count(0)} unpaid")
    print(f"  {fenced} turns of a thawed worker were fenced off", flush=True)
    return statuses == {"done": count} and set(paid) == {1}


def throughput(shop: Shop, rounds: int) -> Ratio:
    batches = iter(range(2 * rounds))

    def seconds_a_run(count: int) -> float:
        queue = f"batch{next(batches)}"
        runs = shop.open_tickets(queue, [40] * 20 * count)
        with shop.workers(count, queue, slots=2, seconds=0.2):
            began = time.perf_counter()
            shop.submit(runs, queue)
            while shop.is_busy():
                time.sleep(0.05)
            seconds = time.perf_counter() - began
        assert set(shop.payments()) == {1}
        return seconds / len(runs)

    four, one = in_turns(rounds, lambda: seconds_a_run(4), lambda: seconds_a_run(1))
    return Ratio("seconds a run, 4 workers to 1", four, one, at_most=1 / 3)


def with_many_waiting(folder: Path, postgres: Postgres) -> Iterator[Ratio]:
    def shop_with(count: int) -> tuple[Shop, Iterator[Run]]:
        with psycopg.connect(postgres.url, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE waiting{count}")
        shop = Shop(folder, f"{postgres.url.rpartition('/')[0]}/waiting{count}")
        with ThreadPoolExecutor(2) as threads:
            opened = shop.open_tickets(f"waiting{count}", [140] * count)
            runs = list(threads.map(shop.graph.resume, opened))
        assert {run.status for run in runs} == {"waiting"}
        return shop, iter(random.sample(runs, len(runs)))

    def listing(shop: Shop, _: object) -> object:
        return shop.store.runs.find(["waiting", "in_doubt", "needs_model"], limit=51)

    def approving(shop: Shop, runs: Iterator[Run]) -> object:
        assert shop.graph.approve(next(runs).id).status == "done"

    shops = shop_with(10_000), shop_with(100)
    for action in (listing, approving):

        def milliseconds(which: int, action=action) -> float:
            began = time.perf_counter()
            action(*shops[which])
            return (time.perf_counter() - began) * 1000

        many, few = in_turns(30, lambda: milliseconds(0), lambda: milliseconds(1))
        yield Ratio(f"ms for {action.__name__}, 10,000 waiting to 100", many, few, at_most=2)


def main() -> int:
    parts = ["faults", "throughput", "waiting"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append")
    parser.add_argument("--runs", type=int, default=2000, help="under faults")
    options, missed = parser.parse_args(), False
    parts = options.only or parts
    random.seed(0)
    with (
        opened("refunds") as (example, folder),
        payment_service(example),
        Postgres(fsync=True) as postgres,
        Temporal() as temporal,
    ):
        os.environ["TEMPORAL_ADDRESS"] = temporal.address
        os.environ["FREEZE_LEASE_SECONDS"] = str(LEASE)
        os.environ["FREEZE_VERSIONS"] = str(folder / "versions")
        if "throughput" in parts:
            missed |= report([throughput(Shop(folder, postgres.url), rounds=3)])
        if "faults" in parts:
            missed |= not under_faults(Shop(folder, postgres.url), postgres, options.runs)
        if "waiting" in parts:
            missed |= report(with_many_waiting(folder, postgres))
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
