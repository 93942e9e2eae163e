"""What came of trying a graph on a trace. The compiler's `trial` does the trying."""

from dataclasses import dataclass
from typing import Literal

Outcome = Literal["agrees", "defers", "differs", "unknown"]


@dataclass(frozen=True)
class Verdict:
    """How a graph fares on one trace, named by its id.

    agrees:  it makes the run's writes and gives its answer.
    defers:  it stops for a model or a person, having written nothing that the run did not.
    differs: it makes another write, leaves one out, gives another answer, or breaks.
    unknown: the trace cannot tell, as when it lacks a look-up that the graph makes.
    """

    trace: str
    outcome: Outcome
    reason: str
