"""`freeze run --inputs`: a batch with what the command shows, its signals, and Temporal."""

from collections import Counter
from collections.abc import Callable, Generator, Iterable
from contextlib import ExitStack, closing, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryFile

from freeze.batch import files
from freeze.batch.pool import Brake, in_order
from freeze.batch.running import begun, keyed_jobs
from freeze.cli import console
from freeze.cli.options.inputs import jobs_from
from freeze.cli.running.brake import braking_on_signals
from freeze.cli.running.runs import Setup
from freeze.inputs import Job, Jobs, Spelling
from freeze.runtime import Run

_SUBMITTERS = 4
_STOPPING = "Stopping once the runs under way have ended. Ctrl-C again cuts them off."
_Ended = Generator[tuple[Job, str, Run], None, None]  # each job, its status before, and its run


def jobs_for(
    setup: Setup, pairs: list[str], file: Path | None, key: str | None, spelling: Spelling
) -> Jobs:
    return jobs_from(pairs, file, setup.graph._target.intake, spelling, key)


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
        write = stack.enter_context(files.writing(out, jobs, console.note)) if out else None
        keyed = stack.enter_context(keyed_jobs(setup.graph._target, jobs, name, console.note))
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
    def work(job: Job) -> tuple[Job, str, Run]:
        before = _start(setup, job, jobs)
        with console.together(workers > 1):
            after = setup.finish(before)
        advance()
        return job, before.status, after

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
                yield job, status, setup.follow(remote.get(run_id))
                advance()


def _start(setup: Setup, job: Job, jobs: Jobs) -> Run:
    run = begun(setup.graph.start, job, jobs)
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

    def add(self, job: Job, before: str, after: Run) -> None:
        self.rows_left -= 1
        if job.repeats_key:
            self.repeats += 1
            return
        self.statuses[after.status] += 1
        self.model_calls += after.model_calls
        self.done_before += before == "done"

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
