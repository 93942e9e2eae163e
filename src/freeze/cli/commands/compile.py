"""`freeze compile`."""

import tokenize
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import freeze
from freeze.cli import console, options
from freeze.cli.graphs import drafting
from freeze.cli.graphs.trials import trace_files
from freeze.cli.options import executors
from freeze.errors import CompileError
from freeze.tools import ASK_USER, is_built_in
from freeze.tools.lookup import FoundTask, find_task
from freeze.trace import Trace

if TYPE_CHECKING:
    from freeze_compiler.findings import Finding
    from freeze_compiler.report import DraftSummary, NodeSummary, Report

_MOST_CASES = 6


@executors.for_graphs
def compile(
    task: options.TaskFile,
    traces: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="A trace or a folder of them, if not those explored."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Where to write, if not graphs/TASK.")
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="A litellm model, to write drafts in place of the stored ones."
        ),
    ] = None,
    draft: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A Python script for the whole task, to be judged."),
    ] = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="EDIT", help="Settle a conflict: keep this edit as it is."),
    ] = None,
    discard: Annotated[
        list[str] | None,
        typer.Option(metavar="EDIT", help="Give up this edit, and take the generated code."),
    ] = None,
    accept_worse: Annotated[
        bool, typer.Option("--accept-worse", help="Replace the graph even with a worse one.")
    ] = False,
    verbose: Annotated[
        bool, typer.Option("--verbose", help="Show each draft, and how it fares on each trace.")
    ] = False,
    as_json: options.AsJson = False,
) -> None:
    """Turn a task's traces into a graph. It needs no model, and calls no tool.

    Your edits to the graph's folder are kept. If one conflicts, nothing is written.
    """
    with console.reporting(as_json) as report:
        found, drafts = find_task(task), {str(path): _source(path) for path in draft or ()}
        compiled = compile_task(
            found, traces, out, model, keep or (), discard or (), drafts, accept_worse=accept_worse
        )
        report.update(summary(compiled))
        for one in compiled.drafts if verbose else ():
            _show_draft(one)
        show(compiled)
        console.note(f"Next: {console.command('test', compiled.folder)}")


def compile_task(
    found: FoundTask,
    sources: list[Path] | None = None,
    out: Path | None = None,
    model: str | None = None,
    keep: Collection[str] = (),
    discard: Collection[str] = (),
    drafts: Mapping[str, str] | None = None,
    *,
    accept_worse: bool = False,
) -> "Report":
    traces = _load_traces(found, sources or [found.traces])
    folders = [one for one in sources or [found.traces] if one.is_dir()]
    drafted = model and drafting.write(found.task, traces, model, next(iter(folders), None))
    out = out or Path("graphs", found.name)
    with console.working(f"Compiling {console.counted(len(traces), 'trace')}"):
        report = freeze.compile(
            traces,
            out=out,
            task=found.reference,
            drafted=drafted if drafted and drafted.written else drafting.stored(folders),
            drafts=drafts or (),
            keep=keep,
            discard=discard,
            accept_worse=accept_worse,
            tools=found.task.tools,
        )
    called = {
        tool
        for node in report.nodes
        for tool in (*node.reads, *node.writes, *[ASK_USER] * node.asks_user)
        if not is_built_in(tool)
    }
    if missing := sorted(called - {tool.name for tool in found.task.tools}):
        warning = (
            f"The graph calls {', '.join(missing)}, which {found.reference} lacks, so it will not "
            "run. Put that back among the task's tools, or explore again without it."
        )
        return replace(report, notes=(*report.notes, warning))
    return report


def _source(path: Path) -> str:
    try:
        with tokenize.open(path) as file:
            return file.read()
    except OSError as error:
        raise CompileError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except (SyntaxError, UnicodeError):
        raise CompileError(f"{path} is not text that Python can read. Save it in UTF-8.") from None


def _load_traces(found: FoundTask, sources: list[Path]) -> list[Trace]:
    traces: dict[Path, Trace] = {}
    for source in sources:
        if not (paths := trace_files(source)):
            explore = console.command("explore", found.reference)
            raise CompileError(
                f"There are no traces in {source}. Record some with `{explore}`, or say where "
                "they are with --traces."
            )
        traces |= {path: Trace.load(path) for path in paths}
    if others := [path for path, trace in traces.items() if trace.task != found.task.template]:
        raise CompileError(
            f"These traces are of a different task from {found.reference}, or of another wording "
            f"of it: {', '.join(map(str, others))}. The first was told {traces[others[0]].task!r}. "
            "Move them away, and explore again if none is left."
        )
    return [replace(trace, sensitive=found.task.sensitive) for trace in traces.values()]


def _show_draft(draft: "DraftSummary") -> None:
    console.say(f"{'Chosen' if draft.chosen else 'Not chosen'}: {draft.name}", "bold")
    for number, line in enumerate(draft.source.splitlines(), 1):
        console.say(f"{number:>4}  {line}")
    for trace, verdict in draft.verdicts.items():
        console.say(f"  {trace}  {verdict}")
    if draft.lost:
        console.say(f"  It lost because {draft.lost}.")
    console.say()


def show(report: "Report") -> None:
    total = console.counted(len(report.reproduced) + len(report.left_out), "trace")
    console.say(f"Wrote {report.folder}, which reproduces {len(report.reproduced)} of {total}.")
    console.say(f"It is made from {next(one.name for one in report.drafts if one.chosen)}.\n")
    console.table(
        ["node", "kind", "guards", "what it does"],
        [[node.name, node.kind, node.guards, _described(node)] for node in report.nodes],
    )
    console.say()
    if not report.decisions:
        console.say("No decision stays with a model.")
    for name, finding in report.decisions.items():
        if f"decisions.{name}" in report.kept:
            console.say(f"Stays as you wrote it: {name}.")
        else:
            console.say(f"Stays with a model: {name}. {_explained(finding)}")
    for finding in report.findings:
        console.say(f"To review: {_explained(finding)}", "yellow")
    if cases := report.fenced_off:
        console.say("Guards stop what no run showed. To widen the graph, explore an input where:")
        for case in cases[:_MOST_CASES]:
            console.say(f"  {case}")
        if cases[_MOST_CASES:]:
            console.say(f"  ... and {len(cases) - _MOST_CASES} more, which `freeze explain` lists")
    for trace, reason in report.left_out.items():
        console.say(f"Left out trace {trace}: {reason}", "yellow")
    if report.kept:
        console.say(f"Kept your edits: {', '.join(report.kept)}.")
    for note in report.notes:
        console.note(f"Note: {note}")


def summary(report: "Report") -> dict[str, Any]:
    def with_hint(finding: "Finding") -> dict[str, str]:
        return {"code": finding.code, "reason": finding.reason, "hint": finding.hint}

    return vars(report) | {
        "decisions": {name: with_hint(finding) for name, finding in report.decisions.items()},
        "findings": [with_hint(finding) for finding in report.findings],
    }


def _described(node: "NodeSummary") -> str:
    return f"{node.summary}\nWrites: {', '.join(node.writes)}" if node.writes else node.summary


def _explained(finding: "Finding") -> str:
    return f"{finding.reason} [{finding.code}]\n  {finding.hint}"
