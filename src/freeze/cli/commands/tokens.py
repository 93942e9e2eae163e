"""`freeze tokens`: create, list and revoke."""

from typing import Annotated

import typer

from freeze.cli import console, options
from freeze.errors import InputError

app = typer.Typer(help="Say who may use `freeze serve`.", rich_markup_mode=None)
Name = Annotated[
    str, typer.Argument(metavar="NAME", help="The owner, as the record is to name them.")
]


@app.callback(invoke_without_command=True)
@app.command("list")
def list_tokens(
    context: typer.Context, store: options.Store = None, as_json: options.AsJson = False
) -> None:
    """List who has or had a token."""
    if context.invoked_subcommand:
        if store or as_json:
            raise InputError(f"Give the options after `tokens {context.invoked_subcommand}`.")
        return
    from freeze.cli.showing.records import existing_store

    with console.reporting(as_json) as report:
        tokens = existing_store(store).tokens.all()
        report["tokens"] = [each._asdict() for each in tokens]
        if not tokens:
            console.say("No tokens. Make one with `freeze tokens create NAME --role ROLE`.")
            return
        rows = [
            (name, ", ".join(roles), f"{made:%Y-%m-%d}", f"{ended:%Y-%m-%d}" if ended else "")
            for name, roles, made, ended in tokens
        ]
        console.table(["owner", "roles", "created", "revoked"], rows)


@app.command()
def create(
    name: Name,
    roles: Annotated[
        list[str],
        typer.Option("--role", metavar="ROLE", help="start, approve or view. Repeat it for each."),
    ],
    store: options.Store = None,
    as_json: options.AsJson = False,
) -> None:
    """Make a token, and print it. Only its hash is kept."""
    from freeze.journal.store import Store

    with console.reporting(as_json) as report:
        token = Store(store).tokens.create(name, (it for each in roles for it in each.split(",")))
        report.update(name=name, token=token)
        if not as_json:
            console.say(token)
        console.note(f"Give this token to {name}. It cannot be shown again.")


@app.command()
def revoke(name: Name, store: options.Store = None) -> None:
    """End a token at once, and the sign-ins that were made with it."""
    from freeze.cli.showing.records import existing_store

    opened = existing_store(store)
    opened.tokens.revoke(name)
    opened.commit()
    console.say(f"Revoked the token of {name}.")
