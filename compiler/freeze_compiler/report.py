"""What `freeze.compile` returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from freeze.text import notebook
from freeze_compiler.findings import Finding


@dataclass(frozen=True)
class NodeSummary:
    name: str
    kind: Literal["frozen", "decision"]  # a node that may ask a model is a decision
    summary: str
    reads: tuple[str, ...]
    writes: tuple[str, ...]
    asks_user: bool  # which is no write
    guards: int


@dataclass(frozen=True)
class DraftSummary:
    name: str
    author: str
    source: str  # the chosen one's has its guards
    chosen: bool
    verdicts: Mapping[str, str]  # by trace
    unfenced: str = field(default="", repr=False)  # as its author handed it in
    lost: str = ""  # why it was not chosen, as a clause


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
    fenced_off: tuple[str, ...] = ()  # the cases that guards stop, and so what to explore next
    drafts: tuple[DraftSummary, ...] = field(default=(), repr=False)  # all that were judged

    def _repr_html_(self) -> str:
        total = len(self.reproduced) + len(self.left_out)
        facts = {
            "repeats": f"{len(self.reproduced)} of {total} runs",
            "made from": next((one.name for one in self.drafts if one.chosen), ""),
            "decisions": "\n".join(f"{name}: {it.reason}" for name, it in self.decisions.items()),
            "to review": "\n".join(f"{one.reason} {one.hint}" for one in self.findings),
            "explore an input where": "\n".join(self.fenced_off),
            "left out": "\n".join(f"{name}: {why}" for name, why in self.left_out.items()),
            "edits kept": ", ".join(self.kept),
            "notes": "\n".join(self.notes),
        }
        nodes = notebook.section("Nodes", {one.name: one.summary for one in self.nodes})
        drafts = (
            notebook.section(
                f"Draft: {one.name}", {"not chosen": one.lost, "code": one.source, **one.verdicts}
            )
            for one in self.drafts
        )
        return notebook.card(f"Graph {self.folder}", facts, [nodes, *drafts])
