"""The `freeze` command. Each command imports what is heavy only when it runs."""

import io
import sys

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

__all__ = ["main"]

_app = typer.Typer(
    help="Turn a code agent's recorded runs into a typed, tested, checkpointed LangGraph graph.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for _command in (
    init.init,
    explore.explore,
    mine.mine,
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
    demo.demo,
    doctor.doctor,
):
    _app.command()(_command)
_app.command("import")(import_.import_)
_app.add_typer(runs.app, name="runs")
_app.add_typer(tokens.app, name="tokens")
_app.add_typer(traces.app, name="traces")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # an ASCII terminal must not stop a batch
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        _app(prog_name="freeze")
    except (FreezeError, OSError) as error:
        console.note(f"Error: {error}", "red")
        sys.exit(BAD_INPUT)
