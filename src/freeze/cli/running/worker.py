"""A worker's process: its graphs, its log and its signals."""

import asyncio
import logging
from contextlib import suppress

from freeze.cli import console
from freeze.cli.running.brake import braking_on_signals
from freeze.cli.running.runs import Setup
from freeze.errors import FreezeError
from freeze.journal.store import Store
from freeze.runtime import Graph, Run
from freeze.runtime.folder import versions
from freeze.temporal.worker import Service

_STOPPING = "Stopping once the calls under way have ended. A second signal cuts them off."


def work(setups: list[Setup], queue: str, slots: int) -> None:
    store = Store(setups[0].store)
    served: dict[str, Setup] = {}
    for setup in setups:
        assert isinstance(setup.graph, Graph)  # no worker learns
        folder = setup.graph._folder
        versions.keep(folder, store)  # this machine can then serve it after the folder has changed
        served[folder.version] = setup

    def ready() -> None:
        for version, setup in served.items():
            console.note(f"Serving {setup.folder}, version {version}, on the queue {queue}.")
        names = {setup.folder.resolve().name for setup in setups}
        for graph, version, count in store.queues.unfinished(queue):
            if graph in names and version not in served:
                console.note(
                    f"Keep a worker on version {version} of {graph}: it has "
                    f"{console.counted(count, 'unfinished run')}.",
                    "yellow",
                )

    logging.getLogger("temporalio.activity").setLevel(logging.ERROR)  # `_log` has said it
    graphs = {version: setup.graph for version, setup in served.items()}
    service = Service(store, graphs, slots, lambda run: served[run.version].cue(run), _log)
    with suppress(KeyboardInterrupt), braking_on_signals(_STOPPING) as brake:
        asyncio.run(service.serve(queue, ready, until=lambda: brake.on))
    console.note("Stopped.")


def _log(run_id: str, outcome: Run | Exception) -> None:
    if isinstance(outcome, Run):
        console.say(f"{run_id}  {outcome.graph}  {outcome.status}")
    else:
        cause = outcome if isinstance(outcome, FreezeError) else repr(outcome)
        console.note(f"{run_id}  is to be tried again: {cause}", "red")
