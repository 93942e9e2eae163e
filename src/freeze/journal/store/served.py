"""The runs that a server has taken on: it carries them on after a restart, and announces them."""

from collections.abc import Collection
from datetime import datetime

from freeze.journal.records import FINAL, Run
from freeze.journal.store.calls import stamp
from freeze.journal.store.tables import Tables, Value, marks

Place = tuple[str, str]  # in a list by age: a time as it is stored, and a run's id


class Served:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables

    def enter(self, run_id: str, started_by: str | None, *, announce: bool) -> None:
        """`announced` is null for a run with nothing to announce, and else the last stop told."""
        self._tables.change(
            "INSERT INTO served VALUES (?, ?, ?) ON CONFLICT (run) DO UPDATE"
            " SET announced = coalesce(served.announced, excluded.announced)",
            *(run_id, Value(started_by), "" if announce else None),
        )

    def starter(self, run_id: str) -> str | None:
        rows = self._tables.query("SELECT started_by FROM served WHERE run = ?", run_id)
        return self._tables.value(rows[0][0]) if rows else None

    def under_way(self, graphs: Collection[str], untouched_since: datetime) -> list[str]:
        rows = self._tables.query(
            "SELECT id FROM runs JOIN served ON run = id WHERE status = 'running'"
            f" AND updated_at <= ? AND graph IN ({marks(graphs)}) ORDER BY created_at",
            *(stamp(untouched_since), *graphs),
        )
        return [run_id for (run_id,) in rows]

    def asking(self, graphs: Collection[str], limit: int, after: Place = ("", "")) -> list[Place]:
        """The runs that have stopped at a question, oldest question first."""
        return self._tables.query(
            # CROSS keeps SQLite from reading every run before it takes the first few.
            "SELECT asked_at, run FROM questions CROSS JOIN runs WHERE id = run"
            f" AND answered_at IS NULL AND status NOT IN {('running', *FINAL)!r}"
            f" AND graph IN ({marks(graphs)}) AND (asked_at, run) > (?, ?)"
            f" ORDER BY asked_at, run LIMIT {limit:d}",
            *(*graphs, *after),
        )

    def stopped(self, graphs: Collection[str], limit: int, after: Place = ("", "")) -> list[Place]:
        """The runs that cannot go on and have no question to ask, oldest first."""
        return self._tables.query(
            "SELECT created_at, id FROM runs WHERE status IN ('failed', 'needs_model')"
            " AND NOT EXISTS (SELECT 1 FROM questions WHERE run = runs.id AND answered_at IS NULL)"
            f" AND graph IN ({marks(graphs)}) AND (created_at, id) > (?, ?)"
            f" ORDER BY created_at, id LIMIT {limit:d}",
            *(*graphs, *after),
        )

    def unannounced(self, graphs: Collection[str]) -> list[Place]:
        """The runs that have stopped since they were last announced, oldest stop first."""
        return self._tables.query(
            "SELECT updated_at, id FROM served JOIN runs ON run = id WHERE announced IS NOT NULL"
            " AND announced != updated_at AND status != 'running'"
            f" AND graph IN ({marks(graphs)}) ORDER BY updated_at",
            *graphs,
        )

    def announced(self, run: Run) -> None:
        """Unless the run has moved on meanwhile."""
        self._tables.change(
            "UPDATE served SET announced = ? WHERE run = ?"
            " AND EXISTS (SELECT 1 FROM runs WHERE id = run AND updated_at = ?)",
            None if run.status in FINAL else stamp(run.updated_at),
            *(run.id, stamp(run.updated_at)),
        )
