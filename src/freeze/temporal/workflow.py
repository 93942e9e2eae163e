"""One workflow for each run. Its history holds the run's id, queues and statuses, and no more.

Open workflows are replayed through this code, so a change to its course needs `workflow.patched`.
"""

from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from temporalio import workflow
from temporalio.common import RetryPolicy

from freeze.journal.records import FINAL

ADVANCE, WAKE = "freeze.advance", "wake"
_RETRIES = RetryPolicy(maximum_interval=timedelta(minutes=1))
_FIRST_LOOK, _RAREST_LOOK = timedelta(minutes=1), timedelta(days=1)


@dataclass(frozen=True)
class Ticket:
    run: str
    queue: str  # that of the run's version
    heartbeat_seconds: float


def queue_of(version: str, queue: str) -> str:
    """Each version has its own, so that a run reaches only workers that have its code."""
    return f"{queue}@{version}"


@workflow.defn(name="freeze.run", sandboxed=False)
class RunWorkflow:
    def __init__(self) -> None:
        self._woken = False

    @workflow.signal(name=WAKE)
    def wake(self) -> None:
        self._woken = True

    @workflow.run
    async def run(self, ticket: Ticket) -> str:
        pause = _FIRST_LOOK
        while True:
            if workflow.info().is_continue_as_new_suggested():
                workflow.continue_as_new(ticket)
            self._woken = False
            status: str = await workflow.execute_activity(
                ADVANCE,
                ticket.run,
                task_queue=ticket.queue,
                start_to_close_timeout=timedelta(days=365),  # the heartbeat is what counts
                heartbeat_timeout=timedelta(seconds=ticket.heartbeat_seconds),
                retry_policy=_RETRIES,
            )
            if self._woken or status == "running":
                continue
            if status in (*FINAL, "failed"):
                return status
            # The timer finds an answer that was stored and never signalled.
            with suppress(TimeoutError):
                await workflow.wait_condition(lambda: self._woken, timeout=pause)
            pause = _FIRST_LOOK if self._woken else min(pause * 4, _RAREST_LOOK)
