"""What passes between the stages: a Python script for the whole task, and ways to read one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from freeze_compiler.findings import Finding

Author = Literal["person", "model", "lift", "induce"]  # in order of rank


@dataclass(frozen=True, eq=False)
class Draft:
    """Inputs are variables, tools are functions, and `final_answer(x)` ends the run."""

    source: str
    author: Author
    name: str  # for messages, as in "draft 2"
    # By question, why a `decide` stays open. One that is not here was marked by its author.
    reasons: Mapping[str, Finding] = field(default_factory=dict)
    # By run, the answers that the author has found for its decisions, in the order asked.
    answers: Mapping[str, Sequence[Mapping[str, Any]]] = field(default_factory=dict)
    findings: tuple[Finding, ...] = ()
    seen: frozenset[str] | None = None  # the runs that its author was shown, if not all
    # The source with the figures kept that its agent only looked at, in case a guard needs them.
    with_figures: str = ""
