"""The `freeze` command. Each command imports what is heavy only when it runs."""

import gc
import inspect
import io
import sys
from typing import Annotated

import typer

from freeze.cli import console
from freeze.cli.commands import (
    answer,
    approve,
    cancel,
    compile,
    demo,
    diff,
    doctor,
    explain,
    explore,
    import_,
    init,
    mine,
    promote,
    reject,
    reply,
    resume,
    review,
    run,
    runs,
    serve,
    status,
    test,
    tokens,
    traces,
    train,
    worker,
)
from freeze.cli.exits import BAD_INPUT
from freeze.errors import FreezeError
from freeze.system.extras import DISTRIBUTION

__all__ = ["main"]

_app = typer.Typer(
    help="Turn a code agent's recorded runs into a typed, tested, checkpointed LangGraph graph.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for _command in (
    demo.demo,
    doctor.doctor,
    init.init,
    explore.explore,
    mine.mine,
    import_.import_,
    compile.compile,
    test.test,
    explain.explain,
    review.review,
    diff.diff,
    promote.promote,
    train.train,
    run.run,
    status.status,
    status.pin,
    status.rollback,
    resume.resume,
    approve.approve,
    reject.reject,
    answer.answer,
    reply.reply,
    cancel.cancel,
    serve.serve,
    worker.worker,
):
    _summary = inspect.cleandoc(_command.__doc__ or "").partition("\n")[0]  # or the list cuts it
    _app.command(_command.__name__.removesuffix("_"), short_help=_summary)(_command)
_app.add_typer(runs.app, name="runs")
_app.add_typer(tokens.app, name="tokens")
_app.add_typer(traces.app, name="traces")


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib import metadata

        console.say(f"freeze {metadata.version(DISTRIBUTION)}")
        raise typer.Exit


@_app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show freeze's version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    gc.set_threshold(20_000)  # at the usual 700, collecting takes a fifth of the imports' time
    if isinstance(sys.stdout, io.TextIOWrapper):  # an ASCII terminal must not stop a batch
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        _app(prog_name="freeze")
    except (FreezeError, OSError) as error:
        console.note(f"Error: {error}", "red")
        sys.exit(BAD_INPUT)
