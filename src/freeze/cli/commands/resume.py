"""`freeze resume`."""

from freeze.cli import options


def resume(
    run: options.RunId,
    graph: options.RunFolder = None,
    model: options.ModelName = None,
    replay: options.ReplayFile = None,
    store: options.Store = None,
    task: options.OtherTask = None,
    as_json: options.AsJson = False,
) -> None:
    """Carry on a run that stopped or was cut off."""
    from freeze.cli.runs import carry_on
    from freeze.runtime import Graph

    carry_on(
        Graph.resume,
        run,
        folder=graph,
        task=task,
        store=store,
        as_json=as_json,
        model=model,
        replay=replay,
    )
