"""The runs that a server has taken on: it carries them on after a restart, and announces them."""

from collections.abc import Collection
from datetime import datetime

from freeze.journal.records import FINAL, Run
from freeze.journal.store.calls import stamp
from freeze.journal.store.tables import Tables, Value, marks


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

    def unannounced(self, graphs: Collection[str]) -> list[str]:
        """The runs that have stopped since they were last announced."""
        rows = self._tables.query(
            "SELECT id FROM served JOIN runs ON run = id WHERE announced IS NOT NULL"
            " AND announced != updated_at AND status != 'running'"
            f" AND graph IN ({marks(graphs)}) ORDER BY updated_at",
            *graphs,
        )
        return [run_id for (run_id,) in rows]

    def announced(self, run: Run) -> None:
        """Unless the run has moved on meanwhile."""
        self._tables.change(
            "UPDATE served SET announced = ? WHERE run = ?"
            " AND EXISTS (SELECT 1 FROM runs WHERE id = run AND updated_at = ?)",
            None if run.status in FINAL else stamp(run.updated_at),
            *(run.id, stamp(run.updated_at)),
        )
