"""`map`: a batch from Python."""

import os
import sys
import warnings
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, overload

from freeze.batch import files
from freeze.batch.formats.rows import COLUMNS, as_table_row
from freeze.batch.pool import Brake, in_order
from freeze.batch.running import Target, begun, keyed_jobs
from freeze.errors import InputError
from freeze.inputs import Job, Spelling, read_jobs
from freeze.inputs.sources import Source
from freeze.journal.records import Run
from freeze.journal.reports import summary
from freeze.system.extras import require
from freeze.text import notebook
from freeze.text.wording import counted, options_as_keywords

MOST_AT_ONCE = 64
_MOST_SHOWN = 10


class Results(Sequence[Run]):
    """A batch's runs, one for each row, in the rows' order."""

    def __init__(self, runs: list[Run], names: list[str], index: Any) -> None:
        self._runs, self._names, self._index = runs, names, index

    def __len__(self) -> int:
        return len(self._runs)

    @overload
    def __getitem__(self, place: int) -> Run: ...
    @overload
    def __getitem__(self, place: slice) -> list[Run]: ...
    def __getitem__(self, place: int | slice) -> Run | list[Run]:
        return self._runs[place]

    def to_frame(self, *, inputs: bool = True) -> Any:
        """A pandas frame with the index of the one given. Without `inputs`, it joins onto that."""
        pandas = require("pandas", "A frame of results")
        names = self._names if inputs else []
        rows = [as_table_row(vars(run), names) for run in self]
        columns = None if rows else [*names, *COLUMNS[:-1]]
        return pandas.DataFrame(rows, index=self._index, columns=columns)

    def __repr__(self) -> str:
        statuses = Counter(run.status for run in self)
        each = ", ".join(f"{number} {status}" for status, number in statuses.items())
        return f"<{counted(len(self), 'row')}{': ' * bool(each)}{each}>"

    def _repr_html_(self) -> str:
        """Those that need attention come first."""
        shown = sorted(enumerate(self), key=lambda it: it[1].status == "done")[:_MOST_SHOWN]
        facts = {
            f"{place}: {run.status}": f"{notebook.brief(run.inputs)}\n"
            + (notebook.brief(run.output) if run.status == "done" else run.reason or "")
            for place, run in shown
        }
        return notebook.card(repr(self).strip("<>"), facts)


class Mappable(ABC):
    """Gives `map` to whatever has a graph's `run(inputs, key=)`."""

    @property
    @abstractmethod
    def _target(self) -> Target: ...

    def map(
        self,
        rows: Source,
        key: str | None = None,
        *,
        batch: str | None = None,
        jobs: int = 1,
        out: str | os.PathLike[str] | None = None,
        progress: bool | None = None,
        decimal_mark: Literal[".", ","] | None = None,
        day_first: bool | None = None,
        encoding: str | None = None,
        sheet: str | None = None,
    ) -> Results:
        """Run each row of a frame, a file or a list of dicts. All are checked before any runs.

        `key` names the column that identifies a run. The same rows again carry on where they
        stopped, and none runs twice. The other settings are the options of `freeze run`. Unless
        `progress` says otherwise, a bar is shown in a terminal or a notebook.
        """
        _check_settings(rows, key, jobs, decimal_mark)
        target, runs = self._target, []
        spelling = Spelling(decimal_mark, day_first, encoding, sheet)
        with options_as_keywords(), ExitStack() as stack:
            checked = read_jobs(rows, target.intake, spelling, key=key, note=_note)
            write = stack.enter_context(files.writing(Path(out), checked, _note)) if out else None
            keyed = stack.enter_context(keyed_jobs(target, checked, batch, _note))
            bar = stack.enter_context(_bar(len(checked), progress))

            def work(job: Job) -> tuple[Job, Run]:
                return job, begun(target.run, job, checked)

            for job, run in stack.enter_context(closing(in_order(work, keyed, jobs, Brake()))):
                runs.append(replace(run, inputs=run.inputs or job.inputs))  # a pruned run has none
                if write:
                    write(summary(runs[-1]))
                bar.update()
        index = getattr(rows, "index", None)
        return Results(runs, checked.names, None if callable(index) else index)


def _check_settings(rows: object, key: object, jobs: object, decimal_mark: object) -> None:
    if rows is None:
        raise InputError("Give a frame, a file or a list of dicts, one for each run, not None.")
    if not isinstance(key, str | None):
        raise InputError(f"key= takes the name of a column, not a {type(key).__name__}.")
    if type(jobs) is not int or not 1 <= jobs <= MOST_AT_ONCE:
        raise InputError(f"jobs= is {jobs!r}. Give a whole number from 1 to {MOST_AT_ONCE}.")
    if decimal_mark not in (None, ".", ","):
        raise InputError(f"decimal_mark= is {decimal_mark!r}. Give '.' or ','.")


def _bar(total: int, wanted: bool | None) -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # without widgets, a notebook gets the bar as text
        from tqdm.auto import tqdm

    if wanted is None:
        wanted = "ipykernel" in sys.modules or sys.stderr.isatty()
    return tqdm(total=total, unit="row", disable=not wanted)


def _note(text: str) -> None:
    print(text, file=sys.stderr)
