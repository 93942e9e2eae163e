"""Time a smolagents run with and without `freeze.record`, when its model answers in 50 ms.

Needs the `smolagents` extra. A run has five steps and four tool calls, of which one returns 50
rows. Bare and recorded runs take turns, and each time is a median. The exit status is 1 if
recording adds more than 10%.
"""

import sys
from collections.abc import Callable
from itertools import cycle
from statistics import median
from time import perf_counter, process_time, sleep
from typing import Any, NamedTuple

import smolagents

import freeze

MODEL_SECONDS, REPEATS, TARGET = 0.05, 30, 1.10
TEMPLATE, INPUTS = "Restock the first three parts on shelf {shelf}.", {"shelf": "B2"}
CALLS: list[tuple[str, dict[str, Any]]] = [
    ("list_parts", {"shelf": "B2"}),
    *(("order", {"part": f"P{number}", "count": 5}) for number in range(3)),
    ("final_answer", {"answer": "ordered"}),
]


def list_parts(shelf: str) -> list[dict[str, Any]]:
    """The parts on a shelf.

    Args:
        shelf: Its label.
    """
    return [{"part": f"P{number}", "shelf": shelf, "left": number} for number in range(50)]


def order(part: str, count: int) -> str:
    """Order more of a part.

    Args:
        part: Its id.
        count: How many.
    """
    return f"{count} of {part} ordered"


class SlowModel:
    model_id = "scripted"

    def __init__(self) -> None:
        self._calls = cycle(CALLS)

    def generate(self, messages: object, tools_to_call_from: object = None, **_: object) -> Any:
        sleep(MODEL_SECONDS)
        name, arguments = next(self._calls)
        if not tools_to_call_from:
            return smolagents.ChatMessage("assistant", f"<code>{name}(**{arguments})</code>")
        call = {"id": "1", "type": "function", "function": {"name": name, "arguments": arguments}}
        return smolagents.ChatMessage("assistant", "", tool_calls=[call])


class Times(NamedTuple):
    clock: float
    processor: float  # which, unlike the clock's, hardly depends on what else the machine does


def timed(run: Callable[[], object]) -> Times:
    began, used = perf_counter(), process_time()
    if (answer := run()) != "ordered":
        sys.exit(f"The run answered {answer!r}.")
    return Times(perf_counter() - began, process_time() - used)


def compare(kind: Any) -> list[Times]:
    """The seconds that a bare run takes, and a recorded one."""
    tools = [smolagents.tool(list_parts), smolagents.tool(order)]
    agent = kind(tools, SlowModel(), verbosity_level=-1)
    task = freeze.Task(TEMPLATE, [freeze.tool(tools[0], effect="read"), tools[1]])

    def recorded() -> object:
        trace = freeze.record(agent).run(task, INPUTS)
        made = [call for step in trace.steps for call in step.calls if not call.error]
        return trace.output if len(made) == len(CALLS) - 1 else made

    pairs = [
        (timed(lambda: agent.run(task.render(INPUTS))), timed(recorded)) for _ in range(REPEATS)
    ]
    return [Times(*map(median, zip(*runs, strict=True))) for runs in zip(*pairs, strict=True)]


def main() -> int:
    worst = 0.0
    for kind in (smolagents.CodeAgent, smolagents.ToolCallingAgent):
        bare, recorded = compare(kind)
        worst = max(worst, ratio := recorded.clock / bare.clock)
        print(
            f"{kind.__name__}: {bare.clock * 1000:.0f} ms bare, {recorded.clock * 1000:.0f} ms "
            f"recorded: {ratio - 1:+.1%} (at most {TARGET - 1:+.0%}), with "
            f"{(recorded.processor - bare.processor) * 1000:.1f} ms more processor time"
        )
    return int(worst > TARGET)


if __name__ == "__main__":
    sys.exit(main())
