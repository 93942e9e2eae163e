"""Joins rows, and the values that go into all of them, into one checked job for each run."""

import difflib
import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import Any

from freeze.errors import CodecError, ConversionError, InputError
from freeze.inputs.cells import Column
from freeze.inputs.conventions import Conventions
from freeze.inputs.intake import Expected, Intake, kinds_of
from freeze.inputs.jobs import FROM_PYTHON, NUMBERS, Jobs
from freeze.inputs.rows import Spelling, name_for
from freeze.inputs.sources import Source, opened
from freeze.text.wording import either, option

_MOST_UNUSED_NAMED = 20
_SHORTENED = re.compile(r"[1-9][.,][0-9]{1,14}E\+[12][0-9]")
_FAILED_FORMULA = re.compile(r"#(N/A|NULL!|DIV/0!|VALUE!|REF!|NAME\?|NUM!|SPILL!|CALC!|#{3,})")


def read_jobs(
    source: Source | None,
    intake: Intake,
    spelling: Spelling,
    *,
    shared: Mapping[str, Any] | None = None,
    key: str | None = None,
    note: Callable[[str], object] = lambda _: None,
) -> Jobs:
    """One job for each row of `source`, or one alone; `shared` values go into every job.

    `key` names the input or column that identifies a run. Raises InputError.
    """
    shared, expected = dict(shared or {}), intake.expected
    key = key and name_for(key, expected)
    names = [*expected, *([key] if key and key not in expected else [])]
    source = Path(source) if isinstance(source, str | os.PathLike) else source
    origin = source if isinstance(source, Path | None) else FROM_PYTHON
    jobs = Jobs(origin, list(expected), key)
    unused: set[str] = set()
    with opened(source, names, spelling, note) as rows:
        numeric = [name for name, it in expected.items() if _holds_numbers(it)]
        conventions = Conventions(spelling, rows, numeric)
        columns = [Column(name, it, conventions) for name, it in expected.items()]
        for row in rows():
            try:
                if both := sorted(shared.keys() & row.values.keys()):
                    raise InputError(f"{both[0]!r} is also given with --input. Give it once.")
                values = row.values | shared
                _require(expected, intake.optional, values)
                _refuse_unknown(shared, names)
                inputs, as_written = _typed(values, columns)
                known_by = values | inputs | as_written
                if row.from_spreadsheet:
                    _refuse_damaged(known_by, [name for name in names if name in row.values])
                intake.check(inputs)
                jobs.add(replace(row, values=values), inputs, as_written, _key(key, known_by))
            except (CodecError, InputError) as error:
                raise InputError(f"{row.where}: {error}" if origin else str(error)) from None
            if len(unused) < _MOST_UNUSED_NAMED:
                unused |= row.values.keys() - names
    if jobs.file and not jobs:
        raise InputError(f"{jobs.file} has no rows of inputs. Add one for each run.")
    if unused and jobs.file:
        named = ", ".join(map(repr, sorted(unused)[:_MOST_UNUSED_NAMED]))
        note(f"Ignoring what is not an input in {jobs.file}: {named}.")
    return jobs


def _holds_numbers(expected: Expected) -> bool:
    kinds = (*kinds_of(expected.annotation), expected.preferred)
    return expected.stands_for is Decimal or any(kind in NUMBERS for kind in kinds)


def _require(names: Collection[str], optional: Collection[str], given: Collection[str]) -> None:
    spare = [other for other in given if other not in names]
    for name in (name for name in names if name not in given):
        close = difflib.get_close_matches(name, spare, n=1)
        if close or name not in optional:
            hint = f" You gave {close[0]!r}: did you mean {name!r}?" if close else ""
            how = either("with --input NAME=VALUE, or in the file of --inputs", "in every row")
            raise InputError(
                f"The input {name!r} is missing.{hint} Give each of {', '.join(names)} {how}."
            )


def _refuse_unknown(given: Collection[str], names: Sequence[str]) -> None:
    for name in given:
        if name not in names:
            raise InputError(
                f"There is no input {name!r}. The inputs are: {', '.join(names) or 'none'}."
            )


def _typed(
    values: Mapping[str, Any], columns: Iterable[Column]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The inputs, and the text that was written for those that are now spelt otherwise."""
    inputs, as_written = {}, {}
    for column in (column for column in columns if column.name in values):
        name = column.name
        try:
            inputs[name] = value = column.typed(values[name])
            if isinstance(value, str):
                inputs[name] = column.respelt(value, values[name])
                if inputs[name] != value:
                    as_written[name] = value
        except ConversionError as error:
            raise InputError(f"The input {name!r} cannot be used. {error}") from None
    return inputs, as_written


def _refuse_damaged(values: Mapping[str, Any], names: Sequence[str]) -> None:
    for name in (name for name in names if isinstance(values[name], str)):
        if _SHORTENED.fullmatch(text := values[name]):
            raise InputError(
                f"{name!r} is {text}, which is how a spreadsheet saves a long id once it has "
                "dropped digits. Export that column as text; if the value is meant, use JSON."
            )
        if _FAILED_FORMULA.fullmatch(text):
            raise InputError(f"{name!r} is {text}, a spreadsheet's mark of an error. Mend it.")


def _key(name: str | None, values: Mapping[str, Any]) -> str | None:
    if name is None:
        return None
    if values.get(name) in (None, ""):
        raise InputError(
            f"{option('key')} names the input or column that identifies a run, and {name!r} has no "
            f"value. Choose from: {', '.join(values)}."
        )
    key = str(values[name])
    if not key.strip() or not key.isprintable():
        raise InputError(f"The key {key!r} is blank or has control characters. Give another.")
    return key
