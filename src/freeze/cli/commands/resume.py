"""`freeze resume`."""

from pathlib import Path

from freeze.cli import options
from freeze.cli.options import executors


@executors.for_graphs
def resume(
    run: options.RunId,
    model: options.ModelName = None,
    replay: options.ReplayFile = None,
    decision_models: options.DecisionModels = None,
    hand_off: options.HandOff = None,
    hand_off_model: options.HandOffModel = None,
    store: options.Store = None,
    task: options.OtherTask = None,
    no_wait: options.NoWait = False,
    as_json: options.AsJson = False,
) -> None:
    """Carry on a run that stopped or was cut off."""
    from freeze.cli.running.runs import Setup, carry_on

    given = (task, model, replay, store, decision_models, hand_off, hand_off_model)
    setup = Setup(Path(), *given, wait=not no_wait)
    carry_on(lambda graph, seen: graph.resume(seen), run, setup, as_json)
