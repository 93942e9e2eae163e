"""What callers may ask of the served runs, whether by HTTP, by MCP or from the inbox.

An action is in the store before it is acknowledged. The run then goes on in the background.
"""

import asyncio
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from typing import Any

from anyio.to_thread import run_sync

from freeze.errors import InputError
from freeze.journal.records import Question, Run
from freeze.journal.runner import Runner
from freeze.serve.dispatch import Action, Dispatcher
from freeze.serve.refusals import Conflict, NotFound
from freeze.serve.workflows import Workflow, Workflows

GLANCE = 0.1  # seconds between looks at a run that another thread or process has
_LONG_GLANCE = 1.0  # likewise, while work here will say when it ends
_LAST_CALLS = 20  # seconds that calls under way have when the server stops


class Service:
    """`options` are the dispatcher's."""

    def __init__(self, workflows: Workflows, **options: Any) -> None:
        self.workflows, self.store = workflows, workflows.store
        self._dispatcher = Dispatcher(workflows, **options)
        self.stopping = self._dispatcher.carrier.stopping

    def stop(self) -> None:
        self._dispatcher.carrier.stop(_LAST_CALLS)

    def get(self, run_id: str) -> Run:
        if (run := self.store.runs.having(run_id)) and self.workflows.of(run):
            return run
        raise NotFound(f"This server has no run {run_id!r}.")

    async def start(
        self, workflow: Workflow, inputs: Mapping[str, Any], key: str | int | None, by: str
    ) -> Run:
        """A new run, or the one that has this key."""

        def store_and_hand_on() -> Run:
            run = workflow.start(inputs, key)
            if not self.workflows.of(run):
                raise Conflict(f"The key {key!r} belongs to run {run.id} of {run.graph}.")
            if run.status == "running":
                self._dispatcher.begin(run, by)
            return run

        return await run_sync(store_and_hand_on)

    async def approve(
        self, run_id: str, number: int, by: str, wait: float, arguments: Mapping[str, Any] | None
    ) -> Run:
        def action(runner: Runner, seen: Run) -> Run:
            return runner.approve(seen, by=by, arguments=arguments)

        return await self._reply(run_id, number, action, by, wait)

    async def reject(self, run_id: str, number: int, by: str, reason: str | None) -> Run:
        def action(runner: Runner, seen: Run) -> Run:
            return runner.reject(seen, by=by, reason=reason)

        return await self._reply(run_id, number, action, by, wait=0)

    async def answer(
        self, run_id: str, number: int, by: str, wait: float, answer: Mapping[str, Any]
    ) -> Run:
        def action(runner: Runner, seen: Run) -> Run:
            return runner.answer(seen, answer, by=by)

        return await self._reply(run_id, number, action, by, wait)

    async def reply(self, run_id: str, number: int, by: str, wait: float, text: str) -> Run:
        def action(runner: Runner, seen: Run) -> Run:
            return runner.reply(seen, text, by=by)

        return await self._reply(run_id, number, action, by, wait)

    async def cancel(
        self, run_id: str, number: int | None, by: str, wait: float, *, undo: bool
    ) -> Run:
        run = await run_sync(self._asking, run_id, number)

        def action(runner: Runner, seen: Run) -> Run:
            return runner.cancel(seen, undo=undo, by=by)

        def is_stored() -> bool:
            asked = self.store.runs.cancellation(run.id)
            return asked is not None and asked.undo >= undo

        await self._until(is_stored, self._dispatcher.interject(action, run))
        return await self.stopped(run, wait)

    async def resume(self, run_id: str, wait: float) -> Run:
        run = await run_sync(self.get, run_id)
        if outcome := self._dispatcher.act(lambda runner, seen: runner.resume(seen), run):
            await self._until(lambda: self.get(run_id).updated_at > run.updated_at, outcome)
        return await self.stopped(run, wait)

    async def stopped(self, run: Run, seconds: float) -> Run:
        """The run once it waits or has ended, or as it stands after so many seconds."""
        deadline = time.monotonic() + seconds
        while True:
            outcome = self._dispatcher.carrier.in_hand(run.id)
            patience = min(deadline - time.monotonic(), _LONG_GLANCE)
            # The work may be another caller's answer, and its refusal is for them alone.
            if outcome and await _ends(outcome, patience) and not outcome.exception():
                run = outcome.result()
            else:
                run = await run_sync(self.get, run.id)
            if run.status != "running" or time.monotonic() >= deadline or self.stopping.is_set():
                return run
            await asyncio.sleep(GLANCE)

    async def _reply(self, run_id: str, number: int, action: Action, by: str, wait: float) -> Run:
        """To that question, and to no other. Of two callers at once, one is told of the other."""
        while True:
            run = await run_sync(self._asking, run_id, number)
            if outcome := self._dispatcher.act(action, run):
                break
            await asyncio.sleep(GLANCE)  # another's answer is under way, and may yet be refused

        def is_stored() -> bool:
            asked = self._asked(run, number)
            if asked and asked.answered_at and asked.answered_by != by:
                raise Conflict(_not_open(run, number, asked))
            return bool(asked and asked.answered_at)

        began = time.monotonic()
        await self._until(is_stored, outcome)
        while await run_sync(self.store.queues.left_answer, run.id):  # only a worker can judge it
            if time.monotonic() - began > wait:
                return await run_sync(self.get, run_id)
            await asyncio.sleep(GLANCE)
        if not await run_sync(is_stored):
            refusal = await run_sync(self.store.queues.refusal, run.id)
            raise InputError(refusal or f"Run {run.id} did not take the answer. Look at it again.")
        return await self.stopped(run, wait - (time.monotonic() - began))

    async def _until(self, is_stored: Callable[[], bool], outcome: Future[Run]) -> None:
        """Wait for an action to be stored or to end. What it was refused with is raised."""
        while not await _ends(outcome, GLANCE):
            if await run_sync(is_stored):
                return
        outcome.result()

    def _asking(self, run_id: str, number: int | None) -> Run:
        """The run, if that is its open question."""
        run = self.get(run_id)
        if number is not None and not (run.question and run.question.number == number):
            raise Conflict(_not_open(run, number, self._asked(run, number)))
        return run

    def _asked(self, run: Run, number: int) -> Question | None:
        return next((it for it in self.store.calls.questions(run.id) if it.number == number), None)


async def _ends(outcome: Future[Run], seconds: float) -> bool:
    if not outcome.done() and seconds > 0:
        watched = asyncio.wrap_future(outcome)
        await asyncio.wait([watched], timeout=seconds)
        if not watched.cancel():
            watched.exception()  # whoever wants it takes it from `outcome`
    return outcome.done()


def _not_open(run: Run, number: int, asked: Question | None) -> str:
    if asked is None:
        return f"Run {run.id} has asked no question {number}. Its status is {run.status}."
    return f"Question {number} of run {run.id} was already {asked.outcome} by {asked.answered_by}."
