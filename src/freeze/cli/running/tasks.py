"""Tells a task's file from a graph's folder, for the commands that take either."""

from pathlib import Path

from freeze.cli.running.runs import Setup
from freeze.errors import InputError


def names_a_task(given: Path) -> bool:
    return not given.is_dir() and (given.suffix == ".py" or ":" in given.name)


def learning_tasks(
    setups: list[Setup],
    drafter: str | None,
    agreements: int | None,
    bound: float | None,
    imports: list[str] | None,
    read: list[Path] | None,
    write: list[Path] | None,
) -> list[Setup]:
    """The setups, with each that names a task made one that learns it."""
    tasks = [it for it in setups if names_a_task(it.folder)]
    if not tasks:
        for_a_task: dict[str, object] = {
            "--drafter": drafter,
            "--agreements": agreements,
            "--bound": bound,
            "--import": imports,
            "--read": read,
            "--write": write,
        }
        if given := [flag for flag, value in for_a_task.items() if value is not None]:
            raise InputError(f"{given[0]} is for a task's file, and {setups[0].folder} is a graph.")
        return setups
    if len(tasks) == len(setups):
        _refuse_options_for_graphs(tasks[0])
    if not (tasks[0].model or tasks[0].replay):
        raise InputError("An agent does a task's first runs, and needs a model. Give --model.")
    from freeze.cli.running.learning import Learning
    from freeze.executor.choice import chosen

    agent = {"imports": imports or [], "executor": chosen().granted(read or [], write or [])}
    rules = {"bound": bound} | ({"agreements": agreements} if agreements else {})
    return [
        Learning(
            *(it.folder, None, it.model, it.replay, it.store),
            drafter=drafter,
            agent=agent,
            rules=rules | {"promoted": it.promoted},
        )
        if it in tasks
        else it
        for it in setups
    ]


def _refuse_options_for_graphs(setup: Setup) -> None:
    for_a_graph = {
        "--dry-run": setup.dry_run,
        "--undo-on-failure": setup.undo_on_failure,
        "--engine": setup.queue,
        "--decision-model": setup.decision_models,
        "--no-hand-off": setup.hand_off is False,
        "--hand-off-model": setup.hand_off_model,
        "--task": setup.task,
    }
    if given := [flag for flag, value in for_a_graph.items() if value]:
        raise InputError(f"{given[0]} is for a graph's folder, and {setup.folder} is a task.")
