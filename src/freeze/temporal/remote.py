"""Runs that workers carry on. Each action is stored first, and then the run's workflow is woken.

This side needs neither the graph's code nor its tools.
"""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import Any

from temporalio.api.enums.v1 import TaskQueueType
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest
from temporalio.exceptions import WorkflowAlreadyStartedError
from temporalio.service import RPCError

from freeze import settings
from freeze.errors import FreezeError, InputError
from freeze.journal.records import FINAL, Run
from freeze.journal.runner import Runner, whoever
from freeze.journal.secrets import holds_secret
from freeze.journal.store import Store
from freeze.temporal.connection import connect, explained
from freeze.temporal.workflow import WAKE, RunWorkflow, Ticket, queue_of
from freeze.tools import Task
from freeze.waiting import awaited

_LONGEST_ID = 220  # bytes; with a run's id after it, every kind of Temporal server takes it
_PATIENCE = timedelta(seconds=20)
_NOTE_AFTER = 3.0


class Remote(Runner):
    """Its methods return once the action is stored. `wait` gives the outcome."""

    def __init__(self, store: Store) -> None:
        super().__init__(store, Task("Known to the workers."))
        self._client = awaited(connect())
        self._answered: set[str] = set()
        self._asked_about: set[str] = set()

    def submit(self, run: Run, queue: str) -> Run:
        """A run keeps the queue that it was first given."""
        if run.status not in FINAL:
            self._store.queues.enter(run.id, queue)
        return self.resume(run)

    def resume(self, run: str | Run) -> Run:
        if (seen := self._seen(run)).status == "running":  # its worker may hold it for long
            return self._wake(seen)
        return seen if seen.status in FINAL else super().resume(seen)

    def reject(self, run: str | Run, *, by: str | None = None) -> Run:
        return self._wake(super().reject(run, by=by))

    def answer(self, run: str | Run, answer: Mapping[str, Any], *, by: str | None = None) -> Run:
        """Only the graph can tell whether an answer fits, so it is left for a worker."""
        question = self._question(seen := self._seen(run), "decision", "doubt")
        if holds_secret(dict(answer), self._store.runs.terms(seen.id).secrets):
            raise InputError("The answer holds a secret, and would be stored. Give another.")
        queues, given = self._store.queues, (question.number, dict(answer), whoever(by))
        with self._store.own(seen.id):
            if (left := queues.left_answer(seen.id)) is None or left.question < question.number:
                queues.leave_answer(seen.id, *given)
            elif left != given:
                raise FreezeError(f"{left.by} has answered already. A worker will take that up.")
        self._answered.add(seen.id)
        return self._wake(seen)

    def wait(self, run: Run, note: Callable[[str], object]) -> Run:
        """The run, once it has stopped. Raises InputError if it would not take an answer."""
        queues, began = self._store.queues, time.monotonic()
        while queues.left_answer(run.id) or self._store.runs.status(run.id) == "running":
            if (waited := time.monotonic() - began) > _NOTE_AFTER:
                self._note_if_unserved(run, note)
            time.sleep(min(0.02 + waited / 10, 1))
        if run.id in self._answered and (refusal := queues.refusal(run.id)):
            raise InputError(refusal)
        return self.get(run)

    def _prepare(self, run: Run, *, check_tools: bool = True) -> Callable[..., Run]:
        def turn() -> Run:
            self._store.runs.set_status(run.id, "running")
            return self._wake(self.get(run))

        return turn

    def _result_given(self, run: Run, tool: str, answer: Mapping[str, Any]) -> Any:
        raise NotImplementedError  # a worker settles doubts

    def _wake(self, run: Run) -> Run:
        queue = self._store.queues.of(run.id) or ""
        address = self._client.service_client.config.target_host
        with explained(address, f"Nothing is lost: then use `freeze resume {run.id}`."):
            awaited(self._start_or_signal(run, queue))
        return run

    async def _start_or_signal(self, run: Run, queue: str) -> None:
        ticket = Ticket(run.id, queue_of(run.version, queue), settings.lease_seconds())
        start: Any = partial(self._client.start_workflow, RunWorkflow.run, ticket)
        start = partial(start, task_queue=queue, memo={"run": run.id}, rpc_timeout=_PATIENCE)
        name = f"{run.graph}/{run.key or run.id}"
        name = name if len(name.encode()) <= _LONGEST_ID else run.id
        try:
            await start(id=name)
        except WorkflowAlreadyStartedError:
            # It may be the same key of another task, or of another store.
            holder = await self._client.get_workflow_handle(name).describe(rpc_timeout=_PATIENCE)
            is_ours = await holder.memo_value("run", None) == run.id
            await start(id=name if is_ours else f"{name}/{run.id}", start_signal=WAKE)

    def _note_if_unserved(self, run: Run, note: Callable[[str], object]) -> None:
        queue = self._store.queues.of(run.id) or ""
        if (name := queue_of(run.version, queue)) in self._asked_about:
            return
        self._asked_about.add(name)
        request = DescribeTaskQueueRequest(
            namespace=self._client.namespace,
            task_queue=TaskQueue(name=name),
            task_queue_type=TaskQueueType.TASK_QUEUE_TYPE_ACTIVITY,
        )
        with suppress(RPCError):
            if not awaited(self._client.workflow_service.describe_task_queue(request)).pollers:
                note(
                    f"No worker serves version {run.version} of {run.graph} on the queue {queue}. "
                    "The run waits for one, even if you press Ctrl-C."
                )
