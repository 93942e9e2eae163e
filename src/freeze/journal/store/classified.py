"""The decisions that a classifier was sure of, and the logged answers that it may learn from."""

from collections.abc import Iterator
from typing import Any, Literal

from freeze.journal.records import Entry
from freeze.journal.store.calls import now
from freeze.journal.store.tables import Tables
from freeze.values import digest

# All but the first are audits. "failed" is the difference that switched the classifier off.
Outcome = Literal["answered", "agreed", "differed", "failed"]


class Classified:
    """An audit holds none of its run's data, and outlasts its pruning."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables

    def put(self, entry: Entry, subject: str, classifier: str, outcome: Outcome) -> None:
        self._tables.change(
            "INSERT INTO classified VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
            *(entry.id.run, entry.position, entry.tool, subject, classifier, outcome, now()),
        )

    def is_off(self, classifier: str) -> bool:
        failed = "SELECT 1 FROM classified WHERE classifier = ? AND outcome = 'failed'"
        return bool(self._tables.query(failed, classifier))

    def audits(self, classifier: str, most: int) -> list[bool]:
        """Whether each of the latest agreed, newest first."""
        rows = self._tables.query(
            "SELECT outcome FROM classified WHERE classifier = ?"
            f" AND outcome IN ('agreed', 'differed') ORDER BY made_at DESC LIMIT {most:d}",
            classifier,
        )
        return [outcome == "agreed" for (outcome,) in rows]

    def last_failure(self, subject: str) -> str | None:
        [(time,)] = self._tables.query(
            "SELECT max(made_at) FROM classified WHERE subject = ? AND outcome = 'failed'", subject
        )
        return str(time) if time else None

    def of_run(self, run_id: str) -> list[tuple[str, str, Outcome]]:
        """The decision, the classifier and the outcome of each."""
        rows = self._tables.query(
            "SELECT decision, classifier, outcome FROM classified WHERE run = ?", run_id
        )
        return [(decision, classifier, outcome) for decision, classifier, outcome in rows]

    def logged(
        self, template: str, decision: str, most: int
    ) -> Iterator[tuple[str, dict[str, Any], dict[str, Any], dict[str, Any]]]:
        """When its run last moved, that run's inputs, what was asked, and the answer: newest first.

        No classifier's answer is among them, nor one of a run that a person turned down.
        """
        rows = self._tables.query(
            "SELECT updated_at, inputs, arguments, result FROM calls JOIN runs ON runs.id = run"
            " WHERE template = ? AND kind = 'decision' AND tool = ? AND state = 'finished'"
            " AND status NOT IN ('rejected', 'cancelled', 'undone') AND NOT EXISTS ("
            " SELECT 1 FROM classified AS own WHERE own.run = calls.run"
            " AND own.position = calls.position AND outcome = 'answered')"
            f" ORDER BY created_at DESC, position DESC LIMIT {most:d}",
            *(digest(template), decision),
        )
        value = self._tables.value
        return ((time, value(given), value(asked), value(it)) for time, given, asked, it in rows)
