"""What `freeze.learn` knows of each task. A learner's rows change only under its lock."""

from datetime import datetime
from typing import Any, NamedTuple

from freeze.journal.records import BY_AGENT, FINAL
from freeze.journal.store.calls import now
from freeze.journal.store.tables import Tables, Value


class Ended(NamedTuple):
    """A run that has yet to be counted."""

    id: str
    version: str
    is_done: bool
    took_agent: bool
    model_calls: int
    cost: float


class Remark(NamedTuple):
    """Something about a run that a person should look at."""

    run: str
    kind: str
    text: str
    at: datetime


class Learning:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables

    def state(self, learner: str, known: int = -1) -> tuple[int, str] | None:
        """Its revision and its text, unless it has none or that revision is `known`."""
        newer = "SELECT revision, state FROM learners WHERE id = ? AND revision != ?"
        return next(iter(self._tables.query(newer, learner, known)), None)

    def set_state(self, learner: str, state: str) -> None:
        self._tables.change(
            "INSERT INTO learners VALUES (?, 1, ?) ON CONFLICT (id) DO UPDATE"
            " SET revision = learners.revision + 1, state = excluded.state",
            *(learner, state),
        )

    def enter(self, learner: str, run_id: str) -> None:
        statement = "INSERT INTO uncounted (run, learner) VALUES (?, ?) ON CONFLICT DO NOTHING"
        self._tables.change(statement, run_id, learner)

    def read_ahead(self, run_id: str) -> Any:
        rows = self._tables.query("SELECT read_ahead FROM uncounted WHERE run = ?", run_id)
        return self._tables.value(rows[0][0]) if rows else None

    def set_read_ahead(self, run_id: str, calls: object) -> None:
        statement = "UPDATE uncounted SET read_ahead = ? WHERE run = ?"
        self._tables.change(statement, Value(calls), run_id)

    def ended(self, learner: str) -> list[Ended]:
        """Oldest first."""
        rows = self._tables.query(
            "SELECT id, version, status, graph, surprise != 'null', model_calls, cost"
            " FROM uncounted CROSS JOIN runs"  # which keeps SQLite from going through every run
            f" WHERE id = run AND learner = ? AND status IN {FINAL!r} ORDER BY updated_at",
            learner,
        )
        return [
            Ended(run, version, status == "done", bool(met) or graph.endswith(BY_AGENT), *used)
            for run, version, status, graph, met, *used in rows
        ]

    def stopped(self, learner: str) -> int:
        """How many of its runs have not ended, and go no further by themselves."""
        [(count,)] = self._tables.query(
            "SELECT count(*) FROM uncounted CROSS JOIN runs"
            f" WHERE id = run AND learner = ? AND status NOT IN {(*FINAL, 'running')!r}",
            learner,
        )
        return int(count)

    def counted(self, run_id: str) -> None:
        self._tables.change("DELETE FROM uncounted WHERE run = ?", run_id)

    def files(self, learner: str, number: int) -> str | None:
        where = "SELECT files FROM learned_versions WHERE learner = ? AND number = ?"
        return next((files for (files,) in self._tables.query(where, learner, number)), None)

    def add_files(self, learner: str, number: int, files: str) -> None:
        self.drop_files(learner, number)  # of a compile whose state was never stored
        self._tables.change("INSERT INTO learned_versions VALUES (?, ?, ?)", learner, number, files)

    def drop_files(self, learner: str, number: int) -> None:
        statement = "DELETE FROM learned_versions WHERE learner = ? AND number = ?"
        self._tables.change(statement, learner, number)

    def lessons(self, learner: str) -> dict[str, str]:
        """The text of each one's trace, by run."""
        return dict(self._tables.query("SELECT run, trace FROM lessons WHERE learner = ?", learner))

    def add_lesson(self, learner: str, run_id: str, trace: str) -> None:
        statement = "INSERT INTO lessons VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
        self._tables.change(statement, run_id, learner, trace)

    def drop_lesson(self, run_id: str) -> None:
        self._tables.change("DELETE FROM lessons WHERE run = ?", run_id)

    def remarks(self, learner: str) -> list[Remark]:
        """Newest first."""
        rows = self._tables.query(
            "SELECT run, kind, remark, made_at FROM remarks WHERE learner = ?"
            " ORDER BY made_at DESC",
            learner,
        )
        value = self._tables.value
        return [
            Remark(run, kind, value(text), datetime.fromisoformat(at))
            for run, kind, text, at in rows
        ]

    def add_remark(self, learner: str, run_id: str, kind: str, text: str, *, keep: int) -> None:
        self._tables.change(
            "INSERT INTO remarks VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
            *(run_id, learner, kind, Value(text), now()),
        )
        self._tables.change(
            "DELETE FROM remarks WHERE learner = ? AND run NOT IN"
            f" (SELECT run FROM remarks WHERE learner = ? ORDER BY made_at DESC LIMIT {keep:d})",
            *(learner, learner),
        )
