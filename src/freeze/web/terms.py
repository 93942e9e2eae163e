"""Our own words, as someone who has never seen the code is told them."""

from typing import NamedTuple


class Term(NamedTuple):
    """`tone` is a class of the style sheet's."""

    label: str
    meaning: str
    tone: str = "good"


SAFEGUARDS = {
    "approve": Term("may need approval", "A person must say yes before it is called.", "approval"),
    "key": Term(
        "safe to send twice",
        "Each call carries an idempotency key, by which its receiver knows a repeat and acts once.",
    ),
    "reconcile": Term(
        "can be checked", "After a crash, freeze can look up whether the call went through."
    ),
    "undo": Term("can be undone", "If the run is cancelled, freeze can take the call back."),
}
UNPROTECTED = Term(
    "no approval or key",
    "Nobody is asked first, and its receiver cannot tell a repeat from a new call.",
    "high",
)
STATUSES = {
    "running": Term("running", "It is under way.", "read"),
    "done": Term("done", "It finished, and gave its answer."),
    "needs_model": Term("needs help", "It met something that takes a model or a person.", "medium"),
    "waiting": Term("waiting", "It waits for an approval, or for its user's reply.", "medium"),
    "in_doubt": Term("in doubt", "A call may or may not have gone through.", "high"),
    "rejected": Term("rejected", "A person refused one of its calls.", "low"),
    "cancelled": Term("cancelled", "A person ended it.", "low"),
    "undone": Term("undone", "It was ended, and its writes were taken back.", "low"),
    "failed": Term("failed", "It broke, and did not finish.", "high"),
}
