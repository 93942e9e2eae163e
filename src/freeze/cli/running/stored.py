"""Takes a stored run up again, with whatever began it: a graph, an agent, a learner or workers."""

from dataclasses import replace

import typer

from freeze.cli import console
from freeze.cli.exits import exit_code
from freeze.cli.running.runs import Action, Setup
from freeze.cli.showing.records import existing_store
from freeze.errors import FreezeError, InputError
from freeze.journal.reports import summary
from freeze.runtime.folder.versions import home_of


def carry_on(
    action: Action, run_id: str, setup: Setup, as_json: bool, question: int | None = None
) -> None:
    """Apply `action` to a stored run, on the code that it began on. Exit with its status."""
    with console.reporting(as_json) as report:
        store = existing_store(setup.store)
        before = store.runs.get(run_id)
        if question is not None and (not before.question or before.question.number != question):
            raise FreezeError(
                f"Question {question} of run {run_id} is not open. To see where the run stands: "
                f"{console.command('runs', 'show', run_id)}"
            )
        if queue := store.queues.of(run_id):
            if setup.hand_off is not None:
                raise InputError("Workers carry this run on. Give --hand-off to `freeze worker`.")
            setup = replace(setup, queue=queue)
        elif "learning" in store.runs.terms(run_id).settings:
            from freeze.cli.running.learning import taken_up

            setup = taken_up(before, setup, store)
        else:
            setup = replace(setup, folder=home_of(before, store))
        run = setup.finish(before, action)
        report["runs"] = [summary(run)]
    raise typer.Exit(exit_code([run.status]))
