"""`freeze approve`."""

from freeze.cli import options


def approve(
    run: options.RunId,
    graph: options.RunFolder = None,
    model: options.ModelName = None,
    replay: options.ReplayFile = None,
    store: options.Store = None,
    task: options.OtherTask = None,
    as_json: options.AsJson = False,
) -> None:
    """Make the call that a run waits on, and carry on."""
    from freeze.cli.runs import carry_on
    from freeze.runtime import Graph

    carry_on(
        Graph.approve,
        run,
        folder=graph,
        task=task,
        store=store,
        as_json=as_json,
        model=model,
        replay=replay,
    )
