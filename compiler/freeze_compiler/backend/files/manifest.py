"""freeze.json: what the graph was compiled from, and a hash of all that was generated."""

from pathlib import Path

from freeze.runtime.folder import manifest
from freeze.tools.spec import is_built_in
from freeze_compiler.backend.blueprint import Blueprint
from freeze_compiler.backend.files.decisions import examples
from freeze_compiler.evidence.runs import Run
from freeze_compiler.findings import Finding
from freeze_compiler.folder.edits.generated import file_hashes, function_hashes, part_hashes
from freeze_compiler.report import Report


def described(plan: Blueprint, report: Report, task: str | None) -> manifest.Manifest:
    """All but the hashes."""
    evidence, names, mask = plan.script.evidence, plan.names, plan.program.mask
    asked = [(it.evidence, it.answer) for one in names.decisions for it in examples(one)]
    nodes = {
        one: name for step, name in reversed(names.steps.items()) for one in names.decided_in(step)
    }
    made = {made.call.tool for one in plan.program.repeated for made in one.attempt.made}
    tools = [*plan.types.results, *filter(is_built_in, sorted(made))]
    author, seen = plan.program.draft.author, plan.program.draft.seen
    return manifest.Manifest(
        task=evidence.task,
        task_reference=task,
        author=author if author in ("person", "model") else None,
        method=author if author in ("lift", "induce") else None,
        held_back=[run.name for run in evidence.runs if seen is not None and run.name not in seen],
        traces=[_used(one.run) for one in plan.program.repeated],
        left_out=[manifest.LeftOut(id=name, reason=why) for name, why in report.left_out.items()],
        decisions=[_finding(one.finding, nodes.get(one)) for one in names.decisions],
        findings=[_finding(one, None) for one in report.findings],
        sensitive=mask.marks.given if mask else [],
        pseudonyms=mask.shown_in(repr(asked)) if mask else [],
        tools=[evidence.tools[name] for name in tools if name in evidence.tools],
        grants=plan.grants,
    )


def with_hashes(bare: manifest.Manifest, folder: Path) -> manifest.Manifest:
    """`folder` holds every other file, as formatted."""
    whole = bare.model_copy(
        update={"functions": function_hashes(folder), "parts": part_hashes(folder)}
    )
    whole.files = file_hashes(folder, whole.model_dump(exclude={"files"}))
    return whole


def _used(run: Run) -> manifest.UsedTrace:
    spent = {name: getattr(run.trace, name) for name in ("model_calls", "tokens", "cost")}
    return manifest.UsedTrace(id=run.name, **spent)


def _finding(finding: Finding, node: str | None) -> manifest.Finding:
    return manifest.Finding(code=finding.code, reason=finding.reason, hint=finding.hint, node=node)
