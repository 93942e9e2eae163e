"""README.md: what a reviewer needs to know before reading the code."""

from collections.abc import Iterable, Iterator

from freeze.text.wording import counted
from freeze_compiler.backend.blueprint import Blueprint
from freeze_compiler.backend.writing.module import Module
from freeze_compiler.findings import Finding
from freeze_compiler.report import NodeSummary, Report
from freeze_review import markdown


def readme(plan: Blueprint, report: Report) -> str:
    return "\n\n".join(_sections(plan, report)) + "\n"


def _sections(plan: Blueprint, report: Report) -> Iterator[str]:
    task, runs = plan.script.evidence.task, len(report.reproduced)
    yield "# A compiled graph"
    yield f"freeze compiled it from {counted(runs, 'recorded run')} of this task:"
    yield markdown.block(task, "text")
    yield "![The steps and their order](graph.svg)"
    if plan.types.inputs:
        spell = Module("", plan.names.rows).annotation
        yield "## Inputs"
        yield _table(
            ("name", "type"),
            ((f"`{name}`", markdown.text(spell(kind))) for name, kind in plan.types.inputs.items()),
        )
    yield "## Steps"
    yield _table(("node", "what it does", "reads", "writes", "guards"), map(_step, report.nodes))
    yield "When a guard fails or a result has a new shape, the run stops as `needs_model`."
    if grants := plan.grants:
        yield "## What its code may use"
        yield "The nodes run in the sandbox, with what the recorded runs were granted."
        rights = {"Imports": grants.imports, "Reads": grants.read, "Writes": grants.write}
        listed = (f"- {what}: {markdown.text(', '.join(it))}" for what, it in rights.items() if it)
        yield "\n".join(listed) or "That is nothing beyond the default imports."
    yield "## What stays with a model"
    decisions = (f"- `{name}`: {_finding(one)}" for name, one in report.decisions.items())
    yield "\n".join(decisions) or "Nothing: a run like the recorded ones calls no model."
    if report.findings:
        yield "## To review"
        yield "\n".join(f"- {_finding(one)}" for one in report.findings)
    if report.left_out:
        yield "## Runs left out"
        yield "\n".join(
            f"- `{name}`: {markdown.text(reason)}" for name, reason in report.left_out.items()
        )
    yield "## Review and tests"
    yield (
        "This file tells of the graph as it was generated. `freeze explain` and `freeze review` on "
        "this folder read the code as it stands, and set each node beside the runs in `evidence/`."
    )
    yield (
        "`freeze test` on this folder replays the runs in `recordings/`, and variations on them, "
        "with no live tool or model."
    )


def _step(node: NodeSummary) -> tuple[str, ...]:
    summary = markdown.text(node.summary)
    return f"`{node.name}`", summary, _code(node.reads), _code(node.writes), str(node.guards)


def _finding(finding: Finding) -> str:
    reason = finding.reason[:1].upper() + finding.reason[1:].removesuffix(".")
    return f"{markdown.text(reason)}. {markdown.text(finding.hint)} (`{finding.code}`)"


def _table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def _code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)
