"""Where each run stands."""

import re
import uuid
from collections.abc import Collection
from datetime import UTC, datetime
from typing import Any

from freeze.errors import KeyTaken, StoreError
from freeze.journal.records import FINAL, Cancellation, Run, Status, Terms
from freeze.journal.store.calls import Calls, now, stamp
from freeze.journal.store.tables import Cell, Tables, Value, dumps, marks
from freeze.values import digest

PRUNED = "Its details were pruned."
_WILD, _TAMED = re.compile("[!%_]"), r"!\g<0>"  # for LIKE
_RUN = (
    "SELECT id, run_key, graph, version, inputs, status, output, reason, surprise, trace,"
    " model_calls, tokens, cost, created_at, updated_at FROM runs"
)


class Runs:
    def __init__(self, tables: Tables, calls: Calls, store_name: str) -> None:
        self._tables = tables
        self._calls = calls
        self._store_name = store_name
        # Terms are long, and the same for run after run: the latest are not encoded or read again.
        self._latest = Terms(), Cell.of(vars(Terms()))

    def start(
        self,
        inputs: object,
        *,
        key: str | None,
        template: str,
        task: str | None,
        graph: str,
        version: str,
        terms: Terms,
    ) -> Run:
        """A new run, or the one that has this key for the same task, by text or by name."""
        run_id, text, given, time = uuid.uuid4().hex[:16], digest(template), digest(inputs), now()
        if (latest := self._latest)[0] is not terms:
            latest = self._latest = terms, Cell.of(vars(terms))
        self._tables.change(
            "INSERT INTO runs (id, run_key, template, task, graph, version, terms, inputs,"
            " inputs_digest, status, created_at, updated_at)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 'running', ?, ?) ON CONFLICT DO NOTHING",
            *(run_id, key, text, task, graph, version, latest[1], Value(inputs)),
            *(given, time, time),
        )
        (found, its_inputs), *_ = self._tables.query(
            "SELECT id, inputs_digest FROM runs"
            " WHERE id = ? OR (run_key = ? AND (template = ? OR task = ?)) ORDER BY created_at",
            *(run_id, key, text, task),
        )
        if its_inputs != given:
            raise KeyTaken(
                f"The key {key!r} belongs to run {found}, which had other inputs. "
                "Give those inputs, or use a new key."
            )
        return self.get(found)

    def get(self, run_id: str) -> Run:
        if run := self.having(run_id):
            return run
        raise StoreError(f"No run {run_id!r} in {self._store_name}. Check the id and the store.")

    def having(self, run_id: str) -> Run | None:
        rows = self._tables.query(f"{_RUN} WHERE id = ?", run_id if run_id.isalnum() else "")
        return self._run(rows[0]) if rows else None

    def status(self, run_id: str) -> str:
        [(status,)] = self._tables.query("SELECT status FROM runs WHERE id = ?", run_id)
        return str(status)

    def keyed(self, key: str, template: str, task: str | None) -> Run | None:
        where = "run_key = ? AND (template = ? OR task = ?) ORDER BY created_at"
        rows = self._tables.query(f"{_RUN} WHERE {where}", key, digest(template), task)
        return self._run(rows[0]) if rows else None

    def find(
        self,
        statuses: Collection[str] = (),
        *,
        graphs: Collection[str] = (),
        key: str | None = None,
        text: str | None = None,
        before: Run | None = None,
        limit: int | None = None,
    ) -> list[Run]:
        """The runs that match, newest first, without those that were pruned.

        `text` is looked for in the id, the key and the inputs. `before` ended the last page.
        """
        among = {"status": statuses, "graph": graphs, "run_key": [key] if key else []}
        tests = {f"{column} IN ({marks(it)})": [*it] for column, it in among.items() if it}
        if text:
            inputs = "coalesce((SELECT body FROM blobs WHERE hash = inputs), inputs)"
            holds = (f"lower({it}) LIKE lower(?) ESCAPE '!'" for it in ("id", "run_key", inputs))
            spellings = text, text, dumps(text)[1:-1]
            tests[f"({' OR '.join(holds)})"] = [f"%{_WILD.sub(_TAMED, it)}%" for it in spellings]
        if before:
            tests["(created_at, id) < (?, ?)"] = [stamp(before.created_at), before.id]
        rows = self._tables.query(
            f"{_RUN} WHERE {' AND '.join(['pruned_at IS NULL', *tests])}"
            " ORDER BY created_at DESC, id DESC" + ("" if limit is None else f" LIMIT {limit:d}"),
            *(each for parameters in tests.values() for each in parameters),
        )
        return [self._run(row) for row in rows]

    def terms(self, run_id: str) -> Terms:
        [(cell,)] = self._tables.query("SELECT terms FROM runs WHERE id = ?", run_id)
        terms, encoded = self._latest
        return terms if cell == encoded.text else Terms(**self._tables.value(cell))

    def cancellation(self, run_id: str) -> Cancellation | None:
        fields = self._read(run_id, "cancellation")
        return Cancellation(**fields) if fields else None

    def cancel(self, run_id: str, *, undo: bool, by: str, cause: str | None = None) -> Cancellation:
        """Withdraws the open question too, unless it is a doubt, which must still be settled."""
        if any(it.kind != "doubt" for it in self._calls.questions(run_id, only_open=True)):
            self._calls.answer(run_id, None, by)
        cancellation = Cancellation(undo, by, datetime.now(UTC), cause)
        self._set(run_id, cancellation=Value(vars(cancellation)), status="running")
        if self.get(run_id).status != "running":  # which commits, so that no pruning takes it now
            raise StoreError(f"Run {run_id} was pruned, so its writes are no longer known.")
        return cancellation

    def set_status(
        self, run_id: str, status: Status, *, output: object = None, reason: str | None = None
    ) -> None:
        self._set(run_id, status=status, output=Value(output), reason=Value(reason))

    def set_surprise(self, run_id: str, surprise: str) -> None:
        self._set(run_id, surprise=Value(surprise))

    def set_trace(self, run_id: str, path: str | None) -> None:
        self._set(run_id, trace=Value(path))

    def last_span(self, run_id: str) -> str | None:
        [(address,)] = self._tables.query("SELECT last_span FROM runs WHERE id = ?", run_id)
        return str(address) if address else None

    def set_last_span(self, run_id: str, address: str) -> None:
        self._set(run_id, last_span=address)

    def set_usage(self, run_id: str, model_calls: int, tokens: int, cost: float) -> None:
        self._set(run_id, model_calls=model_calls, tokens=tokens, cost=cost)

    def prune(self, before: datetime) -> int:
        """Delete the runs that ended before then, and say how many.

        Of a run with a key, that and its status stay, so that the key never starts another.
        """
        old = f"status IN {FINAL!r} AND updated_at < ? AND pruned_at IS NULL"
        time, mark = stamp(before), now()
        self._tables.change(
            "UPDATE runs SET pruned_at = ?, terms = '{}', inputs = '{}', output = 'null',"
            f" surprise = 'null', reason = ? WHERE {old}",
            *(mark, Value(PRUNED), time),
        )
        [(count,)] = self._tables.query("SELECT count(*) FROM runs WHERE pruned_at = ?", mark)
        pruned = "(SELECT id FROM runs WHERE pruned_at IS NOT NULL)"
        self._tables.change(  # its cause may quote the run's data
            "UPDATE runs SET cancellation = 'null'"
            " WHERE pruned_at IS NOT NULL AND cancellation != 'null'"
        )
        for table in ("calls", "questions", "queued", "served", "lessons", "remarks", "uncounted"):
            self._tables.change(f"DELETE FROM {table} WHERE run IN {pruned}")
        self._tables.change(
            f"DELETE FROM classified WHERE outcome = 'answered' AND run IN {pruned}"
        )
        for table in ("checkpoints", "channels", "task_writes"):
            self._tables.change(f"DELETE FROM {table} WHERE thread IN {pruned}")
        self._tables.change("DELETE FROM runs WHERE pruned_at IS NOT NULL AND run_key IS NULL")
        self._tables.drop_unused_blobs()
        return int(count)

    def _read(self, run_id: str, column: str) -> Any:
        if not (rows := self._tables.query(f"SELECT {column} FROM runs WHERE id = ?", run_id)):
            raise StoreError(f"Run {run_id} is no longer in {self._store_name}: it was pruned.")
        return self._tables.value(rows[0][0])

    def _set(self, run_id: str, **cells: object) -> None:
        columns = "".join(f"{column} = ?, " for column in cells)
        statement = f"UPDATE runs SET {columns}updated_at = ? WHERE id = ? AND pruned_at IS NULL"
        self._tables.change(statement, *cells.values(), now(), run_id)

    def _run(self, row: Any) -> Run:
        run_id, key, graph, version, inputs, status, *outcome, calls, tokens, cost, born, moved = (
            row
        )
        output, reason, surprise, trace = map(self._tables.value, outcome)
        asked = [] if status in FINAL else self._calls.questions(run_id, only_open=True)
        return Run(
            *(run_id, key, graph, version, self._tables.value(inputs), status, output, reason),
            *(surprise, trace, calls, tokens, cost),
            *(datetime.fromisoformat(born), datetime.fromisoformat(moved)),
            question=asked[0] if asked else None,
        )
