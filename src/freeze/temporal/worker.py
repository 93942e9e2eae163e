"""Serves graphs on a task queue, until it is told to stop."""

import asyncio
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from datetime import timedelta

from temporalio import activity
from temporalio.exceptions import ApplicationError
from temporalio.worker import Worker

from freeze.errors import FreezeError, StoreError
from freeze.journal.records import Run
from freeze.journal.runner import Runner, cut_off_by
from freeze.journal.store import Store
from freeze.system.deadlines import HALT
from freeze.temporal.connection import connect
from freeze.temporal.workflow import ADVANCE, RunWorkflow, queue_of


@dataclass
class Service:
    """`graphs` are by version, and each has `slots`. `before` is called on a run's thread ahead
    of its turn, and `after` with the run or with what went wrong."""

    store: Store
    graphs: Mapping[str, Runner]
    slots: int
    before: Callable[[Run], object]
    after: Callable[[str, Run | Exception], object]
    _stopping: threading.Event = field(default_factory=threading.Event, init=False)

    async def serve(
        self, queue: str, ready: Callable[[], object], until: Callable[[], bool]
    ) -> None:
        """At the end, each run finishes the call that it is in, and goes back to the queue."""
        client = await connect()
        with ThreadPoolExecutor(self.slots * len(self.graphs)) as self._threads:
            # With no cache, no workflow waits on the one worker that last had it.
            workers = [
                Worker(client, task_queue=queue, workflows=[RunWorkflow], max_cached_workflows=0)
            ]
            workers += [
                Worker(
                    client,
                    task_queue=queue_of(version, queue),
                    activities=[self.advance],
                    max_concurrent_activities=self.slots,
                    graceful_shutdown_timeout=timedelta(days=1),
                )
                for version in self.graphs
            ]
            serving = asyncio.gather(*(worker.run() for worker in workers))
            ready()
            while not (until() or serving.done()):
                await asyncio.wait([serving], timeout=0.1)
            self._stopping.set()
            await asyncio.gather(*(worker.shutdown() for worker in workers))
            await serving

    @activity.defn(name=ADVANCE)
    async def advance(self, run_id: str) -> str:
        timeout = activity.info().heartbeat_timeout or timedelta(seconds=30)
        turn = asyncio.wrap_future(self._threads.submit(self._outcome, run_id))
        while not (await asyncio.wait([turn], timeout=timeout.total_seconds() / 4))[0]:
            activity.heartbeat()
        self.after(run_id, outcome := turn.result())
        if isinstance(outcome, Exception):  # its message may quote the run's data
            raise ApplicationError("See the worker's log.", type=type(outcome).__name__)
        return outcome.status

    def _outcome(self, run_id: str) -> Run | Exception:
        HALT.set(self._stopping)
        try:
            self.before(run := self.store.runs.get(run_id))
            return self._carry_on(self.graphs[run.version], run)
        except Exception as error:
            return error

    def _carry_on(self, graph: Runner, run: Run) -> Run:
        if left := self.store.queues.left_answer(run.id):
            refusal = None
            asked = self.store.calls.questions(run.id)[left.question - 1]
            try:
                if asked.kind == "approval":
                    graph.approve(replace(run, question=asked), by=left.by, arguments=left.answer)
                else:
                    graph.answer(replace(run, question=asked), left.answer, by=left.by)
            except StoreError:
                raise
            except FreezeError as error:
                refusal = str(error)
            except SystemExit as ending:  # the answer was taken
                graph._fail(run, cut_off_by(ending, run))
            self.store.queues.close_answer(run.id, left.question, refusal)
            self.store.commit()
        run = graph.get(run)
        return graph._carry_on(run) if run.status == "running" else run
