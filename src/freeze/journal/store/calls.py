"""Each run's journal, and the questions that its calls raised."""

from datetime import UTC, datetime
from typing import Any

from freeze.journal.records import CallId, Entry, Question, QuestionKind
from freeze.journal.store.tables import Tables, Value


class Calls:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables

    def entries(self, run_id: str) -> list[Entry]:
        value = self._tables.value
        rows = self._tables.query(
            "SELECT node, visit, ordinal, position, kind, tool, digest, arguments, state, result,"
            " error, asked FROM calls WHERE run = ? ORDER BY position",
            run_id,
        )
        return [
            Entry(
                CallId(run_id, *place),
                *(position, kind, tool, digest, value(arguments)),
                *(state, value(result), value(error), value(asked)),
            )
            for *place, position, kind, tool, digest, arguments, state, result, error, asked in rows
        ]

    def put(self, entry: Entry) -> None:
        self._tables.change(
            "INSERT INTO calls VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
            " ON CONFLICT (run, node, visit, ordinal) DO UPDATE"
            " SET state = excluded.state, result = excluded.result, error = excluded.error",
            *(*entry.id, entry.position, entry.kind, entry.tool, entry.digest),
            *(Value(entry.arguments), entry.state, Value(entry.result), Value(entry.error)),
            Value(entry.asked),
        )

    def doubt_sender(self, run_id: str) -> None:
        """Note that whoever began the run's unfinished write may yet send it."""
        self._tables.change(
            "UPDATE calls SET error = ? WHERE run = ? AND state = 'started' AND error = 'null'",
            *(Value("Its worker fell silent during it, and may yet send it."), run_id),
        )

    def questions(self, run_id: str, *, only_open: bool = False) -> list[Question]:
        """In the order in which they were asked."""
        value = self._tables.value
        rows = self._tables.query(
            "SELECT number, node, visit, ordinal, questions.kind, tool, arguments, form, asked_at,"
            " answer, answered_by, answered_at"
            " FROM questions JOIN calls USING (run, node, visit, ordinal, digest)"
            f" WHERE run = ? {'AND answered_at IS NULL' if only_open else ''} ORDER BY number",
            run_id,
        )
        return [
            Question(
                *(number, CallId(run_id, *place), kind, tool),
                **{"arguments": value(arguments)} | value(form),
                asked_at=datetime.fromisoformat(asked_at),
                answer=value(answer),
                answered_by=value(by),
                answered_at=at and datetime.fromisoformat(at),
            )
            for number, *place, kind, tool, arguments, form, asked_at, answer, by, at in rows
        ]

    def ask(
        self, entry: Entry, kind: QuestionKind, text: str | None = None, schema: Any = None
    ) -> None:
        """Open a question, unless it is open already. A run has one open question at most."""
        self._tables.change(
            "INSERT INTO questions"
            " (run, node, visit, ordinal, kind, digest, form, asked_at, number)"
            " SELECT ?, ?, ?, ?, ?, ?, ?, ?, (SELECT count(*) + 1 FROM questions WHERE run = ?)"
            " WHERE NOT EXISTS (SELECT 1 FROM questions WHERE run = ? AND answered_at IS NULL)",
            *(*entry.id, kind, entry.digest, Value({"text": text, "schema": schema}), now()),
            *(entry.id.run, entry.id.run),
        )

    def edit(self, question: Question, entry: Entry, edits: dict[str, Any]) -> None:
        """The journal gets the call as it is to be made. The question keeps it as it was."""
        self._tables.change(
            "UPDATE calls SET arguments = ?, asked = ?"
            " WHERE (run, node, visit, ordinal) = (?, ?, ?, ?)",
            *(Value(entry.arguments), Value(entry.asked), *entry.id),
        )
        form = {name: getattr(question, name) for name in ("arguments", "text", "schema")}
        self._tables.change(
            "UPDATE questions SET form = ? WHERE run = ? AND number = ?",
            *(Value(form | {"edits": edits}), entry.id.run, question.number),
        )

    def answer(self, run_id: str, answer: object, by: str) -> None:
        """Close the run's open question, if it has one. An answer of None withdraws it.

        The run stops waiting in the same commit, so that no kill leaves it waiting for nothing.
        """
        self._tables.change(
            "UPDATE runs SET status = 'running', reason = 'null'"
            " WHERE id = ? AND status IN ('waiting', 'in_doubt', 'needs_model')"
            " AND EXISTS (SELECT 1 FROM questions WHERE run = ? AND answered_at IS NULL)",
            *(run_id, run_id),
        )
        self._tables.change(
            "UPDATE questions SET answer = ?, answered_by = ?, answered_at = ?"
            " WHERE run = ? AND answered_at IS NULL",
            *(Value(answer), Value(by), now(), run_id),
        )


def now() -> str:
    return stamp(datetime.now(UTC))


def stamp(moment: datetime) -> str:
    """As the store spells a time, so that the texts sort as the times do."""
    return moment.astimezone(UTC).isoformat(timespec="microseconds")
