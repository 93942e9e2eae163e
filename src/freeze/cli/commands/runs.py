"""`freeze runs`: list, show and prune."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, get_args

import typer

from freeze.cli import console, options
from freeze.errors import InputError

app = typer.Typer(help="List, show and prune stored runs.", rich_markup_mode=None)


@app.callback(invoke_without_command=True)
@app.command("list")
def list_runs(
    context: typer.Context,
    waiting: Annotated[
        bool, typer.Option("--waiting", help="Only those that need a person or a model.")
    ] = False,
    status: Annotated[
        list[str] | None, typer.Option(metavar="STATUS", help="Only those with this status.")
    ] = None,
    graph: Annotated[str | None, typer.Option(metavar="NAME", help="Only this graph's.")] = None,
    key: Annotated[str | None, typer.Option(metavar="KEY", help="Only with this key.")] = None,
    limit: Annotated[int, typer.Option(min=1, help="The most to list.")] = 50,
    stats: Annotated[
        bool, typer.Option("--stats", help="Instead, sum up each graph's runs and what they saved.")
    ] = False,
    store: options.Store = None,
    as_json: options.AsJson = False,
) -> None:
    """List stored runs, newest first."""
    if context.invoked_subcommand:
        if store or as_json:
            raise InputError(f"Give the options after `runs {context.invoked_subcommand}`.")
        return
    from pathlib import Path

    from freeze.cli.showing.records import existing_store, show_runs
    from freeze.journal.records import Status
    from freeze.journal.reports import summary

    with console.reporting(as_json) as report:
        statuses = [*(status or ()), *(("waiting", "in_doubt", "needs_model") if waiting else ())]
        if unknown := [each for each in statuses if each not in get_args(Status)]:
            raise InputError(f"No status is {unknown[0]!r}. Use: {', '.join(get_args(Status))}.")
        runs = (opened := existing_store(store)).runs
        graphs = [Path(graph).name] if graph else []
        if stats:
            from freeze.cli.showing.stats import show_stats, stats_of

            every = runs.find(statuses, graphs=graphs, key=key)
            report["graphs"] = stats_of(every, opened)
            show_stats(report["graphs"])
            return
        found = runs.find(statuses, graphs=graphs, key=key, limit=limit + 1)
        report.update(runs=[summary(run) for run in found[:limit]], more=len(found) > limit)
        show_runs(found[:limit])
        if report["more"]:
            console.note(f"These are the newest {limit}. Raise --limit for more.")


@app.command()
def show(run: options.RunId, store: options.Store = None, as_json: options.AsJson = False) -> None:
    """Show a run: its calls, its questions, and who decided what and when."""
    from freeze.cli.showing.advice import Advice
    from freeze.cli.showing.records import existing_store, show_record
    from freeze.journal.reports import record_of

    with console.reporting(as_json) as report:
        opened = existing_store(store)
        found = opened.runs.get(run)
        report.update(record_of(found, opened))
        show_record(report)
        for step in Advice(store, on_workers=bool(opened.queues.of(run))).next_steps(found):
            console.note(step)


@app.command()
def prune(
    days: Annotated[
        float,
        typer.Option(
            "--older-than", metavar="DAYS", min=0, max=36500, help="Days since they ended."
        ),
    ],
    store: options.Store = None,
    as_json: options.AsJson = False,
) -> None:
    """Delete the data of runs that have ended. Their keys stay used."""
    from freeze.cli.showing.records import existing_store

    with console.reporting(as_json) as report:
        report["pruned"] = existing_store(store).prune(datetime.now(UTC) - timedelta(days=days))
        console.say(f"Pruned {console.counted(report['pruned'], 'run')}.")
