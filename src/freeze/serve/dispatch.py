"""Sees to it that each run which a server took on gets its turns, here or on a worker."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from datetime import UTC, datetime, timedelta
from functools import cached_property, partial
from typing import TYPE_CHECKING

from freeze.errors import Busy, StoreError
from freeze.journal.records import Run
from freeze.journal.runner import Runner, cut_off_by
from freeze.runtime import Graph
from freeze.serve.carrier import Carrier, log
from freeze.serve.webhook import Webhook
from freeze.serve.workflows import Workflows
from freeze.system import settings

if TYPE_CHECKING:
    from freeze.temporal.remote import Remote

Action = Callable[[Runner, Run], Run]
_WORD_OF_WORKERS = 1.0  # seconds between looks for runs that stopped in another process


class Dispatcher:
    """With a `queue`, Temporal's workers take the turns. `before` hears of each one taken here."""

    def __init__(
        self,
        workflows: Workflows,
        *,
        slots: int,
        queue: str | None,
        webhook: Webhook | None,
        before: Callable[[Runner, Run], object],
    ) -> None:
        self._workflows, self._store = workflows, workflows.store
        self._queue, self._webhook, self._before = queue, webhook, before
        if queue:
            _ = self._workers  # a wrong address shows at the start
        self.carrier = Carrier(slots)
        self._a_run_stopped = threading.Event()
        self._began, self._has_woken_workers = datetime.now(UTC), False
        self.carrier.repeat(self._take_up_orphans, settings.lease_seconds(), self.carrier.stopping)
        if webhook:
            announce = partial(webhook.announce, self._store, workflows.graphs)
            self.carrier.repeat(announce, _WORD_OF_WORKERS, self._a_run_stopped)

    def begin(self, run: Run, by: str) -> None:
        self._enter(run, by)
        if self._is_for_workers(run):
            self._carry_on(run)
        else:
            self.carrier.take(run.id, partial(self._carry_on, run))

    def act(self, action: Action, run: Run) -> Future[Run] | None:
        """A person's action waits for no slot. Gives None if the run is in hand already."""
        return self.carrier.take(run.id, partial(self._act, action, run), at_once=True)

    def interject(self, action: Action, run: Run) -> Future[Run]:
        """The run ends the call that it is in, and makes no other before this action."""

        def work() -> Run:
            with self.carrier.halting(run.id):
                return self._act(action, run)

        return self.carrier.aside(work)

    def _runner_of(self, run: Run) -> Runner:
        workflow = self._workflows.of(run)
        assert workflow
        return workflow.runner

    def _is_for_workers(self, run: Run) -> bool:
        """Workers have graphs alone, so a learning task's runs stay here."""
        return bool(self._queue) and isinstance(self._runner_of(run), Graph)

    def _enter(self, run: Run, started_by: str | None = None) -> None:
        self._store.served.enter(run.id, started_by, announce=self._webhook is not None)
        self._store.commit()

    def _act(self, action: Action, run: Run) -> Run:
        self._enter(run)
        return (
            action(self._workers, run) if self._store.queues.of(run.id) else self._here(action, run)
        )

    def _here(self, action: Action, run: Run) -> Run:
        runner = self._runner_of(run)
        try:
            self._before(runner, run)
            return action(runner, run)
        except SystemExit as ending:
            return runner._fail(run, cut_off_by(ending, run))
        finally:
            self._a_run_stopped.set()

    def _carry_on(self, run: Run) -> Run:
        if self._is_for_workers(run):
            return self._workers.submit(run, self._queue or "")
        if self.carrier.stopping.is_set():
            return run
        try:
            if self._store.runs.status(run.id) != "running":  # another took it while it was in line
                return self._store.runs.get(run.id)
            return self._here(Runner._carry_on, run)
        except StoreError as error:  # it is taken up again, as an orphan
            log.warning("Run %s is to be tried again: %s", run.id, error)
            return run
        except Exception:
            log.exception("Run %s has failed.", run.id)
            return self._runner_of(run)._fail(run, "See the server's log.")

    def _take_up_orphans(self) -> None:
        """The runs from before this server began, and those that have long stood still."""
        still = datetime.now(UTC) - timedelta(seconds=settings.lease_seconds())
        for run_id in self._store.served.under_way(
            self._workflows.graphs(), max(self._began, still)
        ):
            if not self._store.queues.of(run_id):
                self.carrier.take(run_id, partial(self._take_up, run_id))
            elif not self._has_woken_workers:  # a kill may have come before its workflow began
                self._workers.resume(run_id)
        self._has_woken_workers = True

    def _take_up(self, run_id: str) -> Run:
        """Unless another server has it, whose hanging tool must not hold a slot here too."""
        try:
            with self._store.own(run_id, patience=0):
                run = self._store.runs.get(run_id)
        except Busy:
            return self._store.runs.get(run_id)
        return self._carry_on(run) if run.status == "running" else run

    @cached_property
    def _workers(self) -> "Remote":
        from freeze.temporal.remote import Remote

        return Remote(self._store)
