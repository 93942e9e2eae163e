"""--input and --inputs, as checked jobs."""

from collections.abc import Sequence
from pathlib import Path

from freeze.cli import console
from freeze.errors import InputError
from freeze.inputs import Intake, Jobs, Spelling, read_jobs


def jobs_from(
    pairs: Sequence[str],
    file: Path | None,
    intake: Intake,
    spelling: Spelling,
    key: str | None = None,
) -> Jobs:
    shared = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f"--input takes name=value, not {pair!r}. For a file, use --inputs.")
        if name in shared:
            raise InputError(f"--input gives {name!r} twice. For several runs, use --inputs FILE.")
        shared[name] = value
    return read_jobs(file, intake, spelling, shared=shared, key=key, note=console.note)
