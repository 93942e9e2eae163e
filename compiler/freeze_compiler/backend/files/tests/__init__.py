"""Replays the folder that was just written, and makes its recordings, evidence and tests of that.

`sampling` shortens a long run, `variations` has ways to vary a recording, `cases` runs the folder
to find those that make a test, and `source` writes them out.
"""

from dataclasses import replace
from pathlib import Path

from freeze.runtime import GraphError
from freeze.runtime.folder import Folder
from freeze.runtime.nodes import workers
from freeze.testing import Decided, Recording
from freeze.testing.recording import hashed
from freeze_compiler.backend.files.evidence import evidence_source
from freeze_compiler.backend.files.tests.cases import cases
from freeze_compiler.backend.files.tests.sampling import sampled
from freeze_compiler.backend.files.tests.source import tests_source
from freeze_compiler.choose.program import Program, UnfitDraft
from freeze_compiler.judge.attempts import Guess
from freeze_compiler.judge.folders import Played, play

_SMALL_FILE = 100_000  # bytes
_BUG = "Nothing was written. Report this as a bug."


def replayed_files(draft: Path, program: Program) -> dict[str, str]:
    """Raises UnfitDraft unless the folder repeats each run that the program does."""
    try:
        folder = Folder.read(draft)
    except GraphError as error:
        raise UnfitDraft(f"The generated code does not load: {error}\n{_BUG}") from None
    try:
        return _files(folder, program)
    finally:
        workers.release(folder.path)


def _files(folder: Folder, program: Program) -> dict[str, str]:
    plays = [play(folder, program.judge, one.run, one.answers) for one in program.repeated]
    for verdict in (one.verdict for one in plays):
        if verdict.outcome != "repeats":
            raise UnfitDraft(
                f"The generated code does not repeat run {verdict.run.name}, as the program that "
                f"it was made from does: {verdict.reason.removesuffix('.')}. {_BUG}"
            )
    recorded = {one.verdict.run.name: _recorded(folder, program, one) for one in plays}
    recordings = {name: recording for name, (_, recording) in recorded.items()}
    files = {"test_graph.py": tests_source(recordings, cases(folder, program, recorded))}
    for name, (played, recording) in recorded.items():
        files[f"recordings/{name}.json"] = recording.to_json()
        files[f"evidence/{name}.json"] = evidence_source(played, program.mask)
    return files


def _recorded(folder: Folder, program: Program, whole: Played) -> tuple[Played, Recording]:
    played = sampled(folder, program, whole)
    return played, replace(_recording(played, program), sampled=played is not whole)


def _recording(played: Played, program: Program) -> Recording:
    attempt = played.verdict.attempt
    answers = [
        Decided(form.name, asked.answer, asked.evidence, isinstance(asked.answer, Guess))
        for form, asked in zip(played.forms, attempt.asked, strict=True)
    ]
    calls = [hashed(made.call, over=0 if program.mask else _SMALL_FILE) for made in attempt.made]
    return Recording(attempt.run.inputs, calls, answers, attempt.ending.output)
