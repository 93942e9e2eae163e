"""From checked rows to ended runs, their results and a tally."""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, cast

from freeze.cli import console
from freeze.cli.batch import results
from freeze.cli.batch.pool import in_order
from freeze.cli.batch.register import Batch, Register, register_for
from freeze.cli.brake import Brake, braking_on_signals
from freeze.cli.inputs import Job, Jobs, Spelling, read_jobs
from freeze.cli.runs import Setup
from freeze.errors import FreezeError, InputError
from freeze.journal.records import Status
from freeze.journal.store import Store
from freeze.runtime import Run
from freeze.runtime.folder import Folder
from freeze.tools import slots
from freeze.values import digest

_SUBMITTERS = 4
_STOPPING = "Stopping once the runs under way have ended. Ctrl-C again cuts them off."
_Ended = Generator[tuple[Job, Run, Run], None, None]  # each job, with its run before and after


def jobs_for(
    setup: Setup, pairs: list[str], file: Path | None, key: str | None, spelling: Spelling
) -> Jobs:
    graph = setup.graph
    fields = Folder.read(setup.folder).inputs.model_fields
    in_task: dict[str, Any] = dict.fromkeys(slots(graph.manifest.task), Any)
    return read_jobs(
        pairs,
        file,
        types=in_task | {name: field.annotation for name, field in fields.items()},
        optional=[name for name, field in fields.items() if not field.is_required()],
        check=graph.check_inputs,
        spelling=spelling,
        key=key,
    )


def run_batch(
    setup: Setup,
    jobs: Jobs,
    keep: Callable[[Run], object],
    *,
    name: str | None = None,
    workers: int = 1,
    out: Path | None = None,
) -> Iterable[str]:
    """Carry each job's run as far as it goes, and give the statuses that the runs came to.

    `keep` gets each run, in the order of the jobs.
    """
    tally = _Tally(len(jobs))
    with ExitStack() as stack:
        write = stack.enter_context(results.writing(out, jobs)) if out else None
        keyed = stack.enter_context(_keyed(setup, jobs, name))
        if setup.dry_run:
            stack.callback(console.say, "That was a dry run: no write was made.", "bold")
        ended = (
            _on_workers(setup, keyed, jobs, setup.queue)
            if setup.queue
            else _here(setup, keyed, jobs, workers)
        )
        stack.callback(tally.show)
        stack.enter_context(closing(ended))
        for job, before, after in ended:
            tally.add(job, before, after)
            keep(after)
            if write:
                write(setup.summary(after) | {"inputs": job.inputs})  # a pruned run has none
    return tally.statuses


def _here(setup: Setup, keyed: Iterable[Job], jobs: Jobs, workers: int) -> _Ended:
    def work(job: Job) -> tuple[Job, Run, Run]:
        before = _start(setup, job, jobs)
        with console.together(workers > 1):
            after = setup.finish(before)
        advance()
        return job, before, after

    with (
        braking_on_signals(_STOPPING) if len(jobs) > 1 else nullcontext(Brake()) as brake,
        console.progress("Running", len(jobs)) as advance,
    ):
        yield from in_order(work, keyed, workers, brake)


def _on_workers(setup: Setup, keyed: Iterable[Job], jobs: Jobs, queue: str) -> _Ended:
    """All are submitted before any is waited for."""
    remote = setup.remote  # first, so that no run is stored while Temporal is out of reach

    def submit(job: Job) -> Run:
        before = _start(setup, job, jobs)
        if not job.repeats_key:
            remote.submit(before, queue)
        advance()
        return before

    with TemporaryFile("w+") as submitted:  # ids alone, so that memory stays flat
        with console.progress("Submitting", len(jobs)) as advance:
            for before in in_order(submit, keyed, _SUBMITTERS, Brake()):
                print(before.id, before.status, file=submitted)
        submitted.seek(0)
        with console.progress("Running", len(jobs)) as advance:
            for job, (run_id, status) in zip(jobs, map(str.split, submitted), strict=True):
                run = remote.get(run_id)
                yield job, replace(run, status=cast(Status, status)), setup.follow(run)
                advance()


@contextmanager
def _keyed(setup: Setup, jobs: Jobs, name: str | None) -> Iterator[Iterable[Job]]:
    """The jobs with the keys that lead the same command back to the same runs."""
    if setup.dry_run or (jobs.file is None and name is None):
        yield jobs
        return
    manifest = setup.graph.manifest
    with register_for(manifest.task_reference or manifest.task, setup.store) as register:
        batch = register.batch_for(jobs, name)
        if batch.key_name:
            _refuse_taken_keys(setup, jobs, register, batch)
        if batch.name and (earlier := register.last_given(batch)):
            console.note(f"Carrying on the batch {batch.name}, last given as {earlier}.")
        elif batch.name:
            console.note(f"Starting the batch {batch.name}. The same command carries it on.")
        register.enter(jobs, batch)
        yield register.keyed(jobs, batch)


def _refuse_taken_keys(setup: Setup, jobs: Jobs, register: Register, batch: Batch) -> None:
    """Before any write, rather than on reaching the row. Only the register knows pruned runs."""
    runs = Store(setup.store).runs
    for job in register.keyed(jobs, batch):
        others = (digest(run.inputs) != digest(job.inputs) for run in runs.find(key=job.key))
        if any(others) or register.had_other_inputs(job):
            _start(setup, job, jobs)  # refuses if a run of this task did begin with those


def _start(setup: Setup, job: Job, jobs: Jobs) -> Run:
    try:
        run = setup.graph.start(job.inputs, key=job.key)
    except FreezeError as error:
        if jobs.file is None:
            raise
        raise InputError(f"{job.where}: {error}") from None
    # If the process is killed, only the id leads back to a run with no key.
    if job.key is None and not setup.dry_run:
        console.note(f"Started run {run.id}", "dim")
    return run


@dataclass
class _Tally:
    rows_left: int
    statuses: Counter[str] = field(default_factory=Counter)
    model_calls: int = 0
    done_before: int = 0
    repeats: int = 0

    def add(self, job: Job, before: Run, after: Run) -> None:
        self.rows_left -= 1
        if job.repeats_key:
            self.repeats += 1
            return
        self.statuses[after.status] += 1
        self.model_calls += after.model_calls
        self.done_before += before.status == "done"

    def show(self) -> None:
        if not self.statuses:
            return
        runs = console.counted(self.statuses.total(), "run")
        each = ", ".join(f"{number} {status}" for status, number in self.statuses.items())
        console.say(f"{runs}: {each}; {console.counted(self.model_calls, 'model call')}.")
        if self.repeats:
            rows = console.counted(self.repeats, "row")
            console.note(f"{rows} repeated an earlier row's key, and started no other run.")
        if self.done_before:
            earlier = console.counted(self.done_before, "run")
            console.note(f"Done earlier, and not run again: {earlier}.", "yellow")
        if self.rows_left:
            rows = console.counted(self.rows_left, "row")
            console.note(f"Stopped with {rows} to go. The same command carries on.", "yellow")
        elif self.done_before == self.statuses.total():
            console.note("Nothing was left to do. To do it all again, give --batch a new name.")
