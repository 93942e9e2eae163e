"""Time the local executor beside plain CPython and smolagents' LocalPythonExecutor, in one run.

Needs Linux, the `bench` extra and 3 GB of memory. The contenders take turns. A time is the least of
its repeats for the loop, the greatest for a deadline, and the median otherwise. The exit status is
1 if a target is missed.
"""

import os
import platform
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from statistics import median
from time import perf_counter, sleep
from typing import Any

from smolagents import LocalPythonExecutor

from freeze.executor.host import Executor
from freeze.trace import Call

LOOP = "total = 0\nfor n in range(1_000_000):\n    total += n"
ENDLESS = {"in Python": "while True: pass", "inside C": "10 ** 10 ** 9"}
HEAP = "rows = [{'id': n, 'name': str(n), 'total': n / 2} for n in range(1_600_000)]"
FORK = """
import os, time
began = time.perf_counter()
if not (child := os.fork()):
    os._exit(0)
took = time.perf_counter() - began
os.waitpid(child, 0)
"""
# Runs each line that it is sent, and answers with the variable `took`, or else the time that took.
PLAIN = """
import sys, time
scope = {}
for line in sys.stdin:
    began = time.perf_counter()
    exec(eval(line), scope)
    print(scope.pop("took", time.perf_counter() - began), flush=True)
"""

Figure = tuple[str, str, float, float]  # what, how it was found, its value, the most it may be


def timed(action: Callable[..., object], *args: Any) -> float:
    began = perf_counter()
    action(*args)
    return perf_counter() - began


def step(executor: Executor, code: str, *, timeout: float = 120, fails: str = "") -> str | None:
    outcome = executor.run(code, lambda name, *_: Call(name, {}), timeout=timeout)
    if (outcome.error or "").partition(":")[0] != fails:
        sys.exit(f"{code!r} gave {outcome.error}")
    return outcome.shown


@contextmanager
def plain_python() -> Iterator[tuple[Callable[[str], float], int]]:
    command = [sys.executable, "-I", "-S", "-c", PLAIN]
    # In a session of its own, like the worker, since Linux shares the cores out by session.
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
    ) as child:

        def run(code: str) -> float:
            assert child.stdin and child.stdout
            os.write(child.stdin.fileno(), f"{code!r}\n".encode())
            return float(child.stdout.readline())

        yield run, child.pid


def megabytes(pid: int, *kinds: str) -> float:
    words = Path(f"/proc/{pid}/smaps_rollup").read_text().split()
    return sum(int(words[words.index(f"{kind}:") + 1]) for kind in kinds) / 1024


def loop() -> Iterator[Figure]:
    peer = LocalPythonExecutor([], timeout_seconds=None)
    peer.send_tools({})
    ours, plain, theirs = [], [], []
    with Executor([], {}) as executor, plain_python() as (cpython, _):
        for _ in range(2):
            for _ in range(10):
                ours.append(timed(step, executor, LOOP))
                plain.append(cpython(LOOP))
            theirs.append(timed(peer, LOOP))
    for name, times, most in (("CPython", plain, 1.5), ("smolagents", theirs, 1 / 50)):
        how = f"{min(ours) * 1000:.0f} ms / {min(times) * 1000:.0f} ms"
        yield f"a million turns, to {name}", how, min(ours) / min(times), most


def deadline() -> Iterator[Figure]:
    with Executor([], {}) as executor:
        for where, code in ENDLESS.items():
            stop = lambda: step(executor, code, timeout=1, fails="TimeoutError")  # noqa: B023, E731
            worst = max(timed(stop) for _ in range(5))
            yield f"overrun of a 1 s deadline, {where}", f"{worst:.4f} s", worst - 1, 0.05


def rollback() -> Iterator[Figure]:
    """Each step follows at once on the last, so it waits for the whole fork."""
    with Executor([], {}) as executor, plain_python() as (cpython, pid):
        step(executor, HEAP)
        cpython(HEAP)
        size = megabytes(pid, "Rss")
        for name, code, fails in (("good", "pass", ""), ("failed", "1 / 0", "ZeroDivisionError")):
            ours, bare = [], []
            for _ in range(21):
                sleep(0.2)
                bare.append(cpython(FORK))
                step(executor, code, fails=fails)
                ours.append(timed(step, executor, "pass"))
            how = f"{median(ours) * 1000:.1f} ms / {median(bare) * 1000:.1f} ms, {size:.0f} MB"
            yield f"wait after a {name} step, to a fork", how, median(ours) / median(bare), 2


def memory() -> Iterator[Figure]:
    """All that the worker has resident, and what its spare and supervisor do not share with it."""
    with Executor([], {}, ["os"]) as executor, plain_python() as (cpython, pid):
        cpython("pass")
        worker = int(step(executor, "import os; os.getpid()") or "")
        supervisor = int(step(executor, "os.getppid()") or "")
        sleep(0.5)
        spares = Path(f"/proc/{worker}/task/{worker}/children").read_text().split()
        others = [supervisor, int(spares[-1])]  # an earlier one has ended
        ours = megabytes(worker, "Rss")
        ours += sum(megabytes(each, "Private_Clean", "Private_Dirty") for each in others)
        bare = megabytes(pid, "Rss")
    yield "idle memory, to a bare interpreter", f"{ours:.1f} MB / {bare:.1f} MB", ours / bare, 2


def overheads() -> str:
    def start() -> None:
        with Executor([], {}):
            pass

    starting = median(timed(start) for _ in range(21))
    with Executor(["tool"], {}) as executor:
        empty = median(timed(step, executor, "pass") for _ in range(101))
        call = median(timed(step, executor, "for _ in range(1000): tool()") for _ in range(5))
    return (
        f"start and stop {starting * 1000:.0f} ms, an empty step {empty * 1000:.1f} ms, "
        f"a tool call {call:.2f} ms"
    )


def main() -> int:
    print(f"CPython {platform.python_version()}, smolagents {version('smolagents')}")
    missed = False
    for measure in (loop, deadline, rollback, memory):
        for what, how, value, most in measure():
            missed |= value > most
            verdict = "MISSED" if value > most else "met"
            print(f"{what:42}{how:32}{value:7.3f}  at most {most:<5g}{verdict}", flush=True)
    print(overheads())
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
