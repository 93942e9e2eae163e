"""What `freeze.compile` returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from freeze_compiler.findings import Finding


@dataclass(frozen=True)
class NodeSummary:
    name: str
    kind: Literal["frozen", "decision"]  # a node that may ask a model is a decision
    summary: str
    reads: tuple[str, ...]
    writes: tuple[str, ...]
    guards: int


@dataclass(frozen=True)
class Report:
    folder: Path
    nodes: tuple[NodeSummary, ...]
    decisions: Mapping[str, Finding]  # by name: why each stays with a model
    findings: tuple[Finding, ...]  # what else a reviewer should know
    reproduced: tuple[str, ...]  # ids of the traces that the graph replays
    left_out: Mapping[str, str]  # ids of the others, with the reason
    notes: tuple[str, ...]  # about this machine rather than the graph, such as a missing `dot`
    kept: tuple[str, ...] = ()  # the edits carried over, as in "nodes.refund" or "notes.txt"
