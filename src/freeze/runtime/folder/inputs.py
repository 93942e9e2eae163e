"""Checks a run's inputs against its graph's `Inputs`."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import date, datetime
from functools import partial
from typing import Any

from pydantic import PydanticUserError, TypeAdapter, ValidationError

from freeze.errors import InputError
from freeze.inputs.intake import Expected, Intake, declared
from freeze.runtime.declarations.shapes import as_declared, misfit, spell
from freeze.runtime.folder import Folder
from freeze.tools import Task, check_inputs, slots
from freeze.values import Frame, carried, decode, plain

_SPELLINGS = {
    "day": ("YYYY-MM-DD", r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?![0-9])"),
    "month": ("YYYY-MM", r"[0-9]{4}-(0[1-9]|1[0-2])\Z"),
}


def intake_of(folder: Folder, task: Task) -> Intake:
    fields = folder.inputs.model_fields
    annotations: dict[str, Any] = dict.fromkeys(slots(folder.manifest.task), Any)
    annotations |= {name: field.annotation for name, field in fields.items()}
    runs, code = list(_recorded_inputs(folder)), b"".join(folder.sources.values())
    return Intake(
        {name: declared(name, it, task, runs, code) for name, it in annotations.items()},
        partial(checked, folder, secrets=task.secrets),
        optional=[name for name, field in fields.items() if not field.is_required()],
    )


def misspelt_date(inputs: Mapping[str, Any], expected: Mapping[str, Expected]) -> str | None:
    """Code that has met only 2025-03-04 may misread another spelling, or compare it as text."""
    for name, value in inputs.items():
        it = expected[name]
        unit = "month" if it.is_month else "day" if it.stands_for in (date, datetime) else ""
        if unit and value and isinstance(value, str) and not re.match(_SPELLINGS[unit][1], value):
            return (
                f"The input {name!r} is {value!r}, and this graph may misread that. "
                f"Write the {unit} as {_SPELLINGS[unit][0]}."
            )
    return None


def _recorded_inputs(folder: Folder) -> Iterator[dict[str, Any]]:
    for path in sorted((folder.path / "recordings").glob("*.json")):
        with suppress(KeyError, OSError, TypeError, ValueError):  # `freeze test` reports damage
            yield dict(decode(json.loads(path.read_bytes())["inputs"]))


def checked(folder: Folder, inputs: Mapping[str, Any], secrets: Iterable[str]) -> dict[str, Any]:
    """The inputs as plain data. Text, as from a CSV file, is read as the type that is needed."""
    fields = folder.inputs.model_fields
    required = [name for name, field in fields.items() if field.is_required()]
    required += [name for name in slots(folder.manifest.task) if name not in required]
    check_inputs(required, inputs, secrets=secrets)
    if unknown := [name for name in inputs if name not in fields and name not in required]:
        known = ", ".join(fields) or "none"
        raise InputError(f"This graph has no input {unknown[0]!r}. Its inputs are: {known}.")
    return {
        name: typed(f"The input {name!r}", value, fields[name].annotation)
        if name in fields
        else value
        for name, value in plain(carried(dict(inputs))).items()
    }


def typed(what: str, value: Any, kind: Any) -> Any:
    value = as_declared(value, kind)
    if kind is Frame and type(value) is list and all(isinstance(row, dict) for row in value):
        return Frame(value)
    fault = misfit(value, kind, what)
    if fault is None:
        return value
    if isinstance(value, str):
        for read in (TypeAdapter.validate_strings, TypeAdapter.validate_json):
            try:
                return read(TypeAdapter(kind, config={"allow_inf_nan": False}), value, strict=True)
            except (PydanticUserError, ValidationError):
                continue
    raise InputError(f"{fault}. Give it as {spell(kind)}.")
