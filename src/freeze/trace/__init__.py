"""The record of one explored run, and its file format."""

from freeze.trace.files import Status
from freeze.trace.records import (
    BY_THE_GRAPH,
    DECLINED,
    DENIED,
    IN_DOUBT,
    IN_PART,
    UNANSWERED,
    UNAPPROVED,
    Call,
    Judgement,
    Place,
    Review,
    Step,
    Trace,
    spell_call,
    writes_of,
)

__all__ = [
    "BY_THE_GRAPH",
    "DECLINED",
    "DENIED",
    "IN_DOUBT",
    "IN_PART",
    "UNANSWERED",
    "UNAPPROVED",
    "Call",
    "Judgement",
    "Place",
    "Review",
    "Status",
    "Step",
    "Trace",
    "spell_call",
    "writes_of",
]
