"""What `freeze.learn` saves on a stream of inputs that drifts, what it gets wrong, and its cost in
time beside the same graph run by itself.

A case that the task never mentions comes at run 400, and every 20th after. At run 700 a tool
renames a field. The settings are the defaults, and a script stands in for the model.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from typing import Any

from support.ratios import Ratio, report
from support.streams import NEW_CASE_EVERY, RENAMED_FROM, STREAMS, Stream

import freeze

_SAMPLE, _BLOCKS, _BLOCK = 20, 9, 50


def learned(stream: Stream, runs: int, store: Path) -> tuple[int, int]:
    """The model calls but for judgements, and the runs that were wrong or did not end."""
    wrong = 0
    with freeze.learn(stream.task, stream, store, name=stream.name) as learner:
        for number in range(1, runs + 1):
            run = learner.run(stream.begin(number), key=number)
            wrong += run.status != "done" or (stream.written, run.output) != stream.truth()
        status = learner.status()
    if status.model_calls != stream.calls + stream.judgements:
        sys.exit(f"{status.model_calls} model calls were counted, and others were made.")
    print(f"\n{stream.name}: {wrong} of {runs} wrong; {stream.judgements} judgements\n{status}")
    return stream.calls, wrong


def agent_alone(stream: Stream, runs: int) -> float:
    """Its calls but for judgements, from a sample: the script takes the same steps each time."""
    agent, numbers = freeze.Agent(model=stream), range(1, runs + 1, max(1, runs // _SAMPLE))
    for number in numbers:
        agent.run(stream.task, stream.begin(number))
    return stream.calls / len(numbers) * runs


def added_time(stream: Stream, store: Path) -> Iterator[Ratio]:
    """Run by run in turns, summed in blocks that each hold one counting of the runs. No audits."""
    learner = freeze.learn(stream.task, stream, store, audit_every=0)
    if learner.status().stage != "trusted":
        sys.exit(f"No graph of {stream.name} is trusted.")
    graph = freeze.load(learner.folder(), stream.task, stream, store)
    numbers = (it for it in count(10 * RENAMED_FROM) if it % NEW_CASE_EVERY)

    def timed(run: Callable[..., Any], number: int, key: str) -> tuple[float, float, bool]:
        inputs, wall, cpu = stream.begin(number), time.perf_counter(), time.process_time()
        done = run(inputs, key=f"{key}-{number}")
        return time.perf_counter() - wall, time.process_time() - cpu, bool(done.surprise)

    def block() -> list[float]:
        pairs = [
            (*timed(learner.run, number, "learner"), *timed(graph.run, number, "graph"))
            for number, _ in zip(numbers, range(_BLOCK), strict=False)
        ]
        served = [it for it in pairs if not (it[2] or it[5])]
        return [1000 * sum(it[place] for it in served) / len(served) for place in (0, 3, 1, 4)]

    block()  # to warm up
    ours, theirs, our_cpu, their_cpu = zip(*(block() for _ in range(_BLOCKS)), strict=True)
    yield Ratio("ms a trusted run, learning to the graph alone", ours, theirs, 1.1)
    yield Ratio("ms of CPU for the same", our_cpu, their_cpu, 1.1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=[make().name for make in STREAMS])
    options, runs, status = parser.parse_args(), 1000, 0
    for make in STREAMS:
        if options.only in (None, (stream := make()).name):
            with tempfile.TemporaryDirectory() as scratch:
                calls, wrong = learned(stream, runs, store := Path(scratch, "runs.db"))
                alone = agent_alone(make(), runs)
                saved = Ratio("model calls, learning to the agent alone", [calls], [alone], 0.1)
                status |= report([saved]) | report(added_time(stream, store)) | bool(wrong)
    return status


if __name__ == "__main__":
    sys.exit(main())
