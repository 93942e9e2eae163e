"""`freeze reply`."""

from pathlib import Path
from typing import Annotated

import typer

from freeze.cli import options
from freeze.cli.options import executors


@executors.for_graphs
def reply(
    run: options.RunId,
    text: Annotated[str, typer.Argument(help="The user's words, in quotes.")],
    question: options.Question = None,
    by: options.By = None,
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
    """Give a run the user's reply to its message, and carry on."""
    from freeze.cli.running.runs import Setup, carry_on

    given = (task, model, replay, store, decision_models, hand_off, hand_off_model)
    setup = Setup(Path(), *given, wait=not no_wait)
    carry_on(lambda graph, seen: graph.reply(seen, text, by=by), run, setup, as_json, question)
