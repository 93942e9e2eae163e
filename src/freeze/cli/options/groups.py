"""Options that a decorator gives to a command together."""

import inspect
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any

from freeze.cli import options

Command = Callable[..., None]
Group = Mapping[str, tuple[Any, Any]]  # each option's annotation and default, by its name
_FOR_RUNS: Group = {
    "model": (options.ModelName, None),
    "replay": (options.ReplayFile, None),
    "decision_models": (options.DecisionModels, None),
    "hand_off": (options.HandOff, None),
    "hand_off_model": (options.HandOffModel, None),
    "store": (options.Store, None),
    "task": (options.OtherTask, None),
}


def for_runs(command: Command) -> Command:
    """Give a command the options that say how runs are carried on. Its `**setup` gets them."""
    return taking(_FOR_RUNS, command, lambda **given: command(**given))


def taking(group: Group, command: Command, run: Command) -> Command:
    """`run`, which typer takes for the command with these options besides its own."""
    own = inspect.signature(command)
    kept = [it for it in own.parameters.values() if it.kind is not it.VAR_KEYWORD]
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=kind)
        for name, (kind, default) in group.items()
    ]
    vars(wraps(command)(run))["__signature__"] = own.replace(parameters=[*kept, *added])
    run.__annotations__ = {it.name: it.annotation for it in (*kept, *added)}
    return run
