"""Exit codes. docs/reference.md lists them, and scripts rely on them."""

from collections.abc import Iterable

FAILED = 1
BAD_INPUT = 2
INTERRUPTED = 130

# The most urgent first: a batch exits with the first status here that any of its runs has.
_BY_STATUS = {
    "in_doubt": 5,
    "failed": FAILED,
    "max_steps": FAILED,
    "needs_model": 3,
    "waiting": 4,
    "running": 9,
    "rejected": 6,
    "cancelled": 7,
    "undone": 8,
    "done": 0,
    "dry_run": 0,
}


def exit_code(statuses: Iterable[str]) -> int:
    return _BY_STATUS[min(statuses, key=list(_BY_STATUS).index)]
