"""One difference between two graphs."""

from dataclasses import dataclass
from typing import Literal

from freeze_review.diff.edits import Edit
from freeze_review.workflow import Line

Topic = Literal[
    "task",
    "approvals",
    "tools",
    "writes",
    "reads",
    "guards",
    "decisions",
    "answer",
    "steps",
    "types",
    "code",
    "tests",
    "recordings",
]
Kind = Literal["added", "removed", "changed"]
Lines = frozenset[Line]


@dataclass(frozen=True)
class Change:
    """`before` and `after` are the lines that only the old side has, and only the new.

    A change of code is `about` some lines of each side, which lead to the `edits` that made it.
    `risk` is the code under which a reviewer is told of it, and `tool` the one that it bears on.
    """

    topic: Topic
    kind: Kind
    text: str
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    about: tuple[Lines, Lines] | None = None
    nodes: tuple[str, ...] = ()
    tool: str = ""
    risk: str = ""
    edits: tuple[Edit, ...] = ()
    renames: tuple[str, str] | None = None  # a node
