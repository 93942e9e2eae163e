"""Runs that workers carry on. Each action is stored first, and then the run's workflow is woken.

This side needs neither the graph's code nor its tools.
"""

import time
from collections.abc import Callable, Mapping
from datetime import timedelta
from functools import partial
from typing import Any

from temporalio.api.enums.v1 import TaskQueueType
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest
from temporalio.exceptions import WorkflowAlreadyStartedError

from freeze.errors import FreezeError, InputError
from freeze.journal.history import History
from freeze.journal.records import FINAL, Run
from freeze.journal.runner import Runner, whoever
from freeze.journal.secrets import refuse_secret
from freeze.journal.store import Store
from freeze.journal.undoing import wind_up
from freeze.system import settings
from freeze.system.deadlines import awaited
from freeze.temporal.connection import connect, explained
from freeze.temporal.workflow import WAKE, RunWorkflow, Ticket, queue_of
from freeze.tools import Task

_LONGEST_ID = 220  # bytes; with a run's id after it, every kind of Temporal server takes it
_PATIENCE, _GLANCE = timedelta(seconds=20), timedelta(seconds=5)
_ASK_EVERY = 3.0


class Remote(Runner):
    """Its methods return once the action is stored. `wait` gives the outcome."""

    def __init__(self, store: Store) -> None:
        super().__init__(store, Task("Known to the workers."))
        self._client = awaited(connect())
        self._answered: set[str] = set()
        self._address = self._client.service_client.config.target_host
        self._noted: set[str] = set()

    def submit(self, run: Run, queue: str) -> Run:
        """A run keeps the queue that it was first given."""
        if run.status not in FINAL:
            self._store.queues.enter(run.id, queue)
        return self.resume(run)

    def resume(self, run: str | Run) -> Run:
        if (seen := self._seen(run)).status == "running":  # its worker may hold it for long
            return self._wake(seen)
        return seen if seen.status in FINAL else super().resume(seen)

    def approve(
        self, run: str | Run, *, by: str | None = None, arguments: Mapping[str, Any] | None = None
    ) -> Run:
        return (
            self._leave(run, arguments, by, "approval")
            if arguments
            else super().approve(run, by=by)
        )

    def reject(self, run: str | Run, *, by: str | None = None, reason: str | None = None) -> Run:
        return self._wake(super().reject(run, by=by, reason=reason))

    def answer(self, run: str | Run, answer: Mapping[str, Any], *, by: str | None = None) -> Run:
        return self._leave(run, answer, by, "decision", "doubt")

    def _leave(self, run: str | Run, answer: Mapping[str, Any], by: str | None, *kinds: str) -> Run:
        """Only the graph can tell whether an answer or an edit fits, so it is left for a worker."""
        question = self._question(seen := self._seen(run), *kinds)
        refuse_secret("answer", dict(answer), self._secrets_of(seen))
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
        queues = self._store.queues
        began = asked = time.monotonic()
        while queues.left_answer(run.id) or self._store.runs.status(run.id) == "running":
            if time.monotonic() - asked > _ASK_EVERY:
                if (hindrance := self._hindrance(run)) and hindrance not in self._noted:
                    self._noted.add(hindrance)
                    note(f"{hindrance} The run waits, even if you press Ctrl-C.")
                asked = time.monotonic()
            time.sleep(min(0.02 + (time.monotonic() - began) / 10, 1))
        if run.id in self._answered and (refusal := queues.refusal(run.id)):
            raise InputError(refusal)
        return self.get(run)

    def _prepare(self, run: Run, *, check_tools: bool = True) -> Callable[..., Run]:
        def turn() -> Run:
            self._store.runs.set_status(run.id, "running")
            self._end_if_cancelled(run)
            return self._wake(self.get(run))

        return turn

    def _end_if_cancelled(self, run: Run) -> None:
        """With nothing to undo or settle, that needs no worker, and there may never be one."""
        cancellation = self._store.runs.cancellation(run.id)
        if cancellation and not cancellation.undo:
            history = History.of(self._store, run, self._task.budget)
            if not history.unsettled:
                ending = wind_up(history, self._task, cancellation)
                self._store.runs.set_status(run.id, ending.status, reason=ending.reason)

    def _result_given(self, run: Run, tool: str, answer: Mapping[str, Any]) -> Any:
        raise NotImplementedError  # a worker settles doubts

    def _wake(self, run: Run) -> Run:
        queue = self._store.queues.of(run.id) or ""
        then = f"Nothing is lost. Once it is back: `freeze resume {run.id}`."
        with explained(self._address, then):
            awaited(self._start_or_signal(run, queue))
        return run

    async def _start_or_signal(self, run: Run, queue: str) -> None:
        ticket = Ticket(run.id, queue_of(run.version, queue), settings.lease_seconds())
        start: Any = partial(self._client.start_workflow, RunWorkflow.run, ticket)
        start = partial(start, task_queue=queue, memo={"run": run.id}, rpc_timeout=_PATIENCE)
        try:
            await start(id=_usual_id(run))
        except WorkflowAlreadyStartedError:
            await start(id=await self._workflow_id(run, _PATIENCE), start_signal=WAKE)

    async def _workflow_id(self, run: Run, patience: timedelta) -> str:
        """The usual one may be held by the same key of another task, or of another store."""
        name = _usual_id(run)
        holder = await self._client.get_workflow_handle(name).describe(rpc_timeout=patience)
        return name if await holder.memo_value("run", None) == run.id else f"{name}/{run.id}"

    def _hindrance(self, run: Run) -> str | None:
        """What keeps the run from going on, as far as Temporal can tell."""
        queue = self._store.queues.of(run.id) or ""
        try:
            with explained(self._address):
                return awaited(self._ask_about(run, queue))
        except FreezeError as error:
            return str(error)

    async def _ask_about(self, run: Run, queue: str) -> str | None:
        request = DescribeTaskQueueRequest(
            namespace=self._client.namespace,
            task_queue=TaskQueue(name=queue_of(run.version, queue)),
            task_queue_type=TaskQueueType.TASK_QUEUE_TYPE_ACTIVITY,
        )
        service = self._client.workflow_service
        if not (await service.describe_task_queue(request, timeout=_GLANCE)).pollers:
            return f"No worker serves version {run.version} of {run.graph} on the queue {queue}."
        handle = self._client.get_workflow_handle(await self._workflow_id(run, _GLANCE))
        for turn in (await handle.describe(rpc_timeout=_GLANCE)).raw_description.pending_activities:
            if error := turn.last_failure.application_failure_info.type:
                return (
                    f"A worker met a {error}, and tries again. See its log, and check that it has "
                    "the same store."
                )
        return None


def _usual_id(run: Run) -> str:
    name = f"{run.graph}/{run.key or run.id}"
    return name if len(name.encode()) <= _LONGEST_ID else run.id
