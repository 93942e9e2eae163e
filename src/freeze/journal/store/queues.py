"""The runs that workers carry on: each one's queue, and any answer that is left for its worker."""

from typing import Any, NamedTuple

from freeze.journal.records import FINAL
from freeze.journal.store.tables import Tables, Value


class LeftAnswer(NamedTuple):
    question: int
    answer: dict[str, Any]
    by: str


class Queues:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables

    def enter(self, run_id: str, queue: str) -> None:
        statement = "INSERT INTO queued (run, queue) VALUES (?, ?) ON CONFLICT DO NOTHING"
        self._tables.change(statement, run_id, queue)

    def of(self, run_id: str) -> str | None:
        rows = self._tables.query("SELECT queue FROM queued WHERE run = ?", run_id)
        return rows[0][0] if rows else None

    def leave_answer(self, run_id: str, question: int, answer: dict[str, Any], by: str) -> None:
        self._tables.change(
            "UPDATE queued SET question = ?, answer = ?, refusal = 'null' WHERE run = ?",
            *(question, Value([answer, by]), run_id),
        )

    def left_answer(self, run_id: str) -> LeftAnswer | None:
        left = "SELECT question, answer FROM queued WHERE run = ? AND question IS NOT NULL"
        for question, cell in self._tables.query(left, run_id):
            return LeftAnswer(question, *self._tables.value(cell))
        return None

    def close_answer(self, run_id: str, question: int, refusal: str | None) -> None:
        self._tables.change(
            "UPDATE queued SET question = NULL, answer = 'null', refusal = ?"
            " WHERE run = ? AND question = ?",
            *(Value(refusal), run_id, question),
        )

    def refusal(self, run_id: str) -> str | None:
        """Why the last answer that was left could not be used."""
        rows = self._tables.query("SELECT refusal FROM queued WHERE run = ?", run_id)
        return self._tables.value(rows[0][0]) if rows else None

    def unfinished(self, queue: str) -> list[tuple[str, str, int]]:
        """How many runs have yet to end, by graph and version."""
        return self._tables.query(
            "SELECT graph, version, count(*) FROM runs JOIN queued ON run = id"
            f" WHERE queue = ? AND status NOT IN {FINAL!r} GROUP BY graph, version",
            queue,
        )
