"""`freeze train`."""

from typing import Annotated

import typer

from freeze.cli import console, options
from freeze.cli.exits import FAILED


def train(
    folder: options.Folder,
    decision: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="This decision alone. Repeat for more.")
    ] = None,
    agreement: Annotated[
        float, typer.Option(metavar="SHARE", help="How often it must agree with the model.")
    ] = 0.97,
    audit: Annotated[
        float, typer.Option(metavar="SHARE", help="How much of its work the model checks.")
    ] = 0.02,
    embedding: Annotated[
        str | None,
        typer.Option(metavar="NAME|FOLDER", help="A sentence-transformers model, if not MiniLM."),
    ] = None,
    store: options.Store = None,
    as_json: options.AsJson = False,
) -> None:
    """Have a small local classifier learn a decision from its logged answers.

    It then answers where it is sure, and the rest still goes to the model.
    """
    from freeze.classifier.embedding import DEFAULT
    from freeze.runtime import training

    with console.reporting(as_json) as report:
        results = training.train(
            *(folder, store),
            decisions=decision or (),
            agreement=agreement,
            audit=audit,
            embedding=embedding or DEFAULT,
        )
        report["ok"] = any(one.file for one in results)
        report["decisions"] = [
            vars(one) | {"file": one.file and str(one.file), "trial": one.trial and vars(one.trial)}
            for one in results
        ]
        for one in results:
            if one.file:
                console.say(f"{one.decision} has a classifier, in {one.file}. {one.trial}")
            else:
                console.say(f"{one.decision} was not learnt. {one.reason}", "yellow")
        if not results:
            console.say(f"{folder} has no decision to learn.")
        elif report["ok"]:
            console.note(f"Next: {console.command('review', folder)}")
    raise typer.Exit(0 if report["ok"] else FAILED)
