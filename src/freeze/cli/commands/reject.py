"""`freeze reject`."""

from freeze.cli import options


def reject(
    run: options.RunId,
    graph: options.RunFolder = None,
    store: options.Store = None,
    task: options.OtherTask = None,
    as_json: options.AsJson = False,
) -> None:
    """End a waiting run without making its call."""
    from freeze.cli.runs import carry_on
    from freeze.runtime import Graph

    carry_on(Graph.reject, run, folder=graph, task=task, store=store, as_json=as_json)
