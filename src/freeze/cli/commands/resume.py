"""`freeze resume`."""

from typing import Any

from freeze.cli import options
from freeze.cli.options import executors, groups


@executors.for_graphs
@groups.for_runs
def resume(
    run: options.RunId,
    no_wait: options.NoWait = False,
    as_json: options.AsJson = False,
    **setup: Any,
) -> None:
    """Carry on a run that stopped or was cut off."""
    from freeze.cli.running.runs import Setup
    from freeze.cli.running.stored import carry_on

    carry_on(lambda graph, seen: graph.resume(seen), run, Setup(**setup, wait=not no_wait), as_json)
