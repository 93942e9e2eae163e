"""The task's own `check`, on a run that the graph has brought to its end."""

import reprlib
from typing import Any

from freeze.journal.records import Stopped, Surprise
from freeze.journal.undoing import listed, writes_made
from freeze.runtime.nodes import Turn
from freeze.values import carried

NOT_ACCEPTED = "The task's check did not accept the graph's answer"


def checked(turn: Turn, output: Any) -> Any:
    """The answer, if the check accepts it. Raises Stopped.

    An agent may take over only while nothing is written: it would take a wrong write for work
    that is done, or make it good with a second one.
    """
    if (check := turn.bindings.task.check) is None:
        return output
    if (writes := writes_made(turn.history)) and turn.bindings.dry_run:  # it may look for those
        return output
    standing = f" These writes were made: {listed(writes)}." if writes else ""
    try:
        if check(*carried([turn.run.inputs, output])):
            return output
    except Exception as error:
        raised = f"The task's check raised {type(error).__name__}: {error}".removesuffix(".")
        raise Stopped("failed", f"{raised}.{standing}") from None
    refusal = f"{NOT_ACCEPTED}, {reprlib.repr(output)}."
    raise Stopped("failed", refusal + standing) if writes else Surprise(refusal)
