"""What a batch does in Python and in the command alike: it gives each job its key and its run."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from freeze.batch.register import register_for
from freeze.errors import InputError, KeyTaken
from freeze.inputs import Intake, Job, Jobs
from freeze.journal.records import Run
from freeze.journal.store import Store
from freeze.text.wording import either
from freeze.values import digest


@dataclass(frozen=True)
class Target:
    """What the rows are given to. `run(inputs, key=)` is as a graph's.

    `template` and `reference` are its task's, by which the store knows a key. `admit` takes a
    row's inputs and its key, and raises InputError if they may not start a run.
    """

    run: Callable[..., Run]
    intake: Intake
    template: str
    reference: str | None
    store: Store
    dry_run: bool = False
    admit: Callable[[dict[str, Any], str | None], object] = lambda inputs, key: None


@contextmanager
def keyed_jobs(
    target: Target, jobs: Jobs, name: str | None, note: Callable[[str], object]
) -> Iterator[Iterable[Job]]:
    """The jobs with the keys that lead the same rows back to the same runs."""
    if target.dry_run or not jobs or (jobs.source is None and name is None):
        _admit_all(target, jobs, jobs)
        yield jobs
        return
    with register_for(target.reference or target.template, target.store.name) as register:
        batch = register.batch_for(jobs, name)
        _admit_all(target, register.keyed(jobs, batch), jobs)
        for job in register.keyed(jobs, batch) if batch.key_name else ():
            _refuse_taken_key(target, job, jobs)
        if batch.name and (earlier := register.last_given(batch)):
            note(f"Carrying on the batch {batch.name}, last given {earlier}.")
        elif batch.name:
            again = either("command", "call")
            note(f"Starting the batch {batch.name}. The same {again} carries it on.")
        register.enter(jobs, batch)
        yield register.keyed(jobs, batch)


def begun(begin: Callable[..., Run], job: Job, jobs: Jobs) -> Run:
    """The job's run, from a function that starts it or finds it by its key."""
    with _naming_row(job, jobs):
        try:
            return begin(job.inputs, key=job.key)
        except KeyTaken:  # the run may have begun with the text as it is written
            return begin(job.inputs | job.as_written, key=job.key)


def _admit_all(target: Target, keyed: Iterable[Job], jobs: Jobs) -> None:
    for job in keyed:
        with _naming_row(job, jobs):
            target.admit(job.inputs, job.key)


@contextmanager
def _naming_row(job: Job, jobs: Jobs) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if jobs.source is None:
            raise
        raise InputError(f"{job.where}: {error}") from None


def _refuse_taken_key(target: Target, job: Job, jobs: Jobs) -> None:
    """Before any write, rather than on reaching the row."""
    run = target.store.runs.keyed(job.key or "", target.template, target.reference)
    if run and digest(run.inputs) not in map(digest, (job.inputs, job.inputs | job.as_written)):
        begun(target.run, job, jobs)  # refuses, unless the run has ended and was pruned
