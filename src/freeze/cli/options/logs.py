"""What `import` and `mine` share: the reading of logs, and its options."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from freeze.cli import console

if TYPE_CHECKING:
    from freeze.adapters.logs.runs import LoggedRun

SHOWN = 10

Logs = Annotated[
    list[Path], Argument(metavar="LOG...", help="JSON or JSON Lines, gzipped or not, or folders.")
]
Messages = Annotated[
    str | None, Option("--messages", metavar="KEY", help="Where a run's messages are, as in a.b.")
]
Success = Annotated[
    str | None,
    Option("--success", metavar="FIELD", help="What marks a good run: a.b, a=good, a>=4 or none."),
]
NoAnswer = Annotated[bool, Option("--no-answer", help="The model's last words are not a result.")]


def read(
    logs: list[Path], encoding: str | None, messages: str | None, success: str | None
) -> "list[LoggedRun]":
    """Says what it took for success, since all that is learned depends on that."""
    from freeze.adapters.logs.fields import Layout
    from freeze.adapters.logs.files import read_runs
    from freeze.adapters.logs.runs import LogError

    layout = Layout(messages, success)
    runs = read_runs(logs, encoding, layout)
    if not any(run.calls or run.lack() for run in runs):
        raise LogError(
            "These runs call no tool, so there is nothing to compile. Log the model's tool "
            "calls and their results as well."
        )
    if layout.judged_by:
        failed = sum(run.succeeded is False for run in runs)
        fields = " and ".join(map(repr, sorted(layout.judged_by)))
        console.note(
            f"By {fields}, {failed} of {console.counted(len(runs), 'run')} did not succeed, and "
            "nothing is learned from those."
        )
    elif not success:
        console.note(
            "No field says which runs succeeded, so each that finished counts. If there is one, "
            "name it with --success."
        )
    return runs


def listed(lines: list[str]) -> str:
    more = [f"and {len(lines) - SHOWN} more"] * (len(lines) > SHOWN)
    return "".join(f"\n  {line}" for line in (*lines[:SHOWN], *more))


def repeated(options: Iterable[tuple[str, str | bool | None]]) -> list[str]:
    """Those that were given, as words for the next command."""
    given = ([name] if it is True else [name, str(it)] for name, it in options if it)
    return [word for words in given for word in words]
