"""Joins --input and --inputs into one checked set of inputs for each run."""

import difflib
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from freeze.cli import console
from freeze.cli.inputs.cells import Marks, Spelling, as_type
from freeze.cli.inputs.files import read_rows
from freeze.cli.inputs.jobs import Jobs
from freeze.cli.inputs.rows import Row, name_for
from freeze.errors import CodecError, ConversionError, InputError

_MOST_UNUSED_NAMED = 20
_SHORTENED = re.compile(r"[1-9][.,][0-9]{1,5}E\+[12][0-9]")


def read_jobs(
    pairs: Sequence[str],
    file: Path | None,
    *,
    types: Mapping[str, Any],
    check: Callable[[dict[str, Any]], object],
    spelling: Spelling,
    optional: Collection[str] = (),
    key: str | None = None,
) -> Jobs:
    """One job for each row of `file`, or one alone; `pairs` go into every job.

    `types` has each input's annotation, `check` raises InputError, and `key` names the input or
    column that identifies a run.
    """
    key = key and name_for(key, types)
    names = [*types, *([key] if key and key not in types else [])]
    shared = _split(pairs)
    jobs, marks = Jobs(file, list(types), key), Marks(spelling)
    unused: set[str] = set()
    for row in read_rows(file, names) if file else [Row("--input", {})]:
        try:
            if both := sorted(shared.keys() & row.values.keys()):
                raise InputError(f"{both[0]!r} is also given with --input. Give it once.")
            values = row.values | shared
            _require(types, optional, values)
            _refuse_unknown(shared, names)
            inputs = _typed(values, types, spelling, row.semicolons)
            marks.compare(row, inputs)
            if row.delimiter:
                _refuse_shortened(row.values | inputs, names)
            check(inputs)
            jobs.add(replace(row, values=values), inputs, _key(key, values | inputs))
        except (CodecError, InputError) as error:
            raise InputError(f"{row.where}: {error}" if file else str(error)) from None
        if len(unused) < _MOST_UNUSED_NAMED:
            unused |= row.values.keys() - names
    if not jobs:
        raise InputError(f"{file} has no rows of inputs. Add one for each run.")
    if unused:
        named = ", ".join(map(repr, sorted(unused)[:_MOST_UNUSED_NAMED]))
        console.note(f"Ignoring what is not an input in {file}: {named}.")
    return jobs


def _split(pairs: Sequence[str]) -> dict[str, Any]:
    values = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f"--input takes name=value, not {pair!r}. For a file, use --inputs.")
        if name in values:
            raise InputError(f"--input gives {name!r} twice. For several runs, use --inputs FILE.")
        values[name] = value
    return values


def _require(names: Collection[str], optional: Collection[str], given: Collection[str]) -> None:
    spare = [other for other in given if other not in names]
    for name in (name for name in names if name not in given):
        close = difflib.get_close_matches(name, spare, n=1)
        if close or name not in optional:
            hint = f" You gave {close[0]!r}: did you mean {name!r}?" if close else ""
            raise InputError(
                f"The input {name!r} is missing.{hint} Give each of {', '.join(names)} with "
                "--input NAME=VALUE, or in the file of --inputs."
            )


def _refuse_unknown(given: Collection[str], names: Sequence[str]) -> None:
    for name in given:
        if name not in names:
            raise InputError(
                f"There is no input {name!r}. The inputs are: {', '.join(names) or 'none'}."
            )


def _typed(
    values: Mapping[str, Any], types: Mapping[str, Any], spelling: Spelling, semicolons: bool
) -> dict[str, Any]:
    inputs = {}
    for name in (name for name in types if name in values):
        try:
            inputs[name] = as_type(values[name], types[name], spelling, semicolons=semicolons)
        except ConversionError as error:
            raise InputError(f"The input {name!r} cannot be used. {error}") from None
    return inputs


def _refuse_shortened(values: Mapping[str, Any], names: Sequence[str]) -> None:
    for name in names:
        if isinstance(text := values.get(name), str) and _SHORTENED.fullmatch(text):
            raise InputError(
                f"{name!r} is {text}, which is how a spreadsheet saves a long id once it has "
                "dropped digits. Export that column as text; if the value is meant, use JSON."
            )


def _key(name: str | None, values: Mapping[str, Any]) -> str | None:
    if name is None:
        return None
    if values.get(name) in (None, ""):
        raise InputError(
            f"--key names the input or column that identifies a run, and {name!r} has no value. "
            f"Choose from: {', '.join(values)}."
        )
    key = str(values[name])
    if not key.strip() or not key.isprintable():
        raise InputError(f"The key {key!r} is blank or has control characters. Give another.")
    return key
