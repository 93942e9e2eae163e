"""Writes a program as a graph's folder: `blueprint` works it out, and `files` has each file."""

import shutil
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from freeze.errors import CompileError
from freeze.runtime import GraphError
from freeze_compiler.backend import formatting
from freeze_compiler.backend.blueprint import Blueprint
from freeze_compiler.backend.files import manifest, second_opinion
from freeze_compiler.backend.files.decisions import decisions_source
from freeze_compiler.backend.files.diagram import draw
from freeze_compiler.backend.files.graph import graph_source
from freeze_compiler.backend.files.nodes import nodes_source
from freeze_compiler.backend.files.readme import readme
from freeze_compiler.backend.files.server import server_settings
from freeze_compiler.backend.files.state import state_source
from freeze_compiler.backend.files.tests import replayed_files
from freeze_compiler.backend.files.tools import tools_source
from freeze_compiler.backend.summaries import as_edited, summarise
from freeze_compiler.backend.typecheck import mark_loose_lines
from freeze_compiler.choose.program import Program
from freeze_compiler.folder.edits.carry import carry
from freeze_compiler.folder.edits.generated import MANIFEST
from freeze_compiler.folder.replacing import replacing, write
from freeze_compiler.report import Report
from freeze_review.reading import originals, read_workflow

_UNCUT = "The graph is one node, since with checkpoints it did not repeat the runs."


def emit(
    program: Program,
    out: Path,
    task: str | None,
    *,
    keep: Collection[str] = (),
    discard: Collection[str] = (),
    vet: Callable[[Path], None] | None = None,
) -> Report:
    """`task` says where the task is defined, as in "refunds:task". Raises CompileError.

    `vet` is shown the finished folder before that takes the place of `out`, and may raise.
    """
    plan = Blueprint.of(program)
    with replacing(out) as draft:
        try:
            report = _write(plan, draft, out, task)
        except CompileError:
            if len(plan.graph.steps) == 1:
                raise
            # The values that were watched are samples, and one may not survive a checkpoint.
            shutil.rmtree(draft)
            draft.mkdir()
            report = replace(_write(replace(plan, is_cut=False), draft, out, task), notes=(_UNCUT,))
        kept = carry(out, draft, keep=keep, discard=discard, sort_imports=formatting.sort_imports)
        if vet:
            vet(draft)
        notes = draw(draft, out)
        with suppress(GraphError):  # which the notes tell of
            workflow = read_workflow(draft)
            nodes = tuple(map(as_edited, workflow.nodes)) if kept else report.nodes
            report = replace(report, nodes=nodes, fenced_off=tuple(workflow.fenced_off))
    return replace(report, kept=kept, notes=(*report.notes, *notes))


def _write(plan: Blueprint, draft: Path, out: Path, task: str | None) -> Report:
    """Raises CompileError unless what it has written repeats the runs."""
    report = _report(plan, out)
    described = manifest.described(plan, report, task)
    write(draft, {"ruff.toml": formatting.SETTINGS, MANIFEST: described.to_json()})
    write(draft, code := _code(plan))
    formatting.tidy(draft, list(code), mark_loose_lines)
    write(draft, replayed_files(draft, plan.program))
    formatting.tidy(draft, ["test_graph.py"])
    if second := plan.program.second:
        write(draft, {second_opinion.FILE: second_opinion.second_opinion_source(second)})
        formatting.tidy(draft, [second_opinion.FILE])
    write(draft, {"README.md": readme(plan, report), "langgraph.json": server_settings(task)})
    write(draft, {originals.FILE: originals.Originals.of(draft, described).to_json()})
    write(draft, {MANIFEST: manifest.with_hashes(described, draft).to_json()})
    return report


def _code(plan: Blueprint) -> dict[str, str]:
    return {
        "__init__.py": '"""A graph compiled by freeze. README.md says what it does."""\n',
        "state.py": state_source(plan),
        "tools.py": tools_source(plan),
        "nodes.py": nodes_source(plan),
        "graph.py": graph_source(plan),
        **({"decisions.py": decisions_source(plan)} if plan.decisions else {}),
    }


def _report(plan: Blueprint, out: Path) -> Report:
    program = plan.program
    return Report(
        folder=out,
        nodes=tuple(summarise(plan, step) for step in plan.graph.steps),
        decisions={name: one.finding for one, name in plan.names.decisions.items()},
        findings=program.findings,
        reproduced=tuple(one.run.name for one in program.repeated),
        left_out=dict(sorted(program.left_out.items())),
        notes=(),
    )
