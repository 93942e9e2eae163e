"""Gives a program's runs pseudonyms, such that it still repeats them."""

import difflib
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any

from freeze.errors import CompileError
from freeze.runtime.folder.manifest import contents
from freeze.trace import Trace
from freeze_compiler.choose.program import Program, UnfitDraft
from freeze_compiler.evidence.runs import Evidence, Run
from freeze_compiler.evidence.sensitive import Marks, Path, fields_of, leaves
from freeze_compiler.findings import Finding
from freeze_compiler.folder.edits.generated import text_of
from freeze_compiler.folder.privacy.draft_code import constants, masked_source
from freeze_compiler.folder.privacy.pseudonyms import Fields, Pseudonyms, field_names, secrets_in
from freeze_compiler.folder.privacy.rerun import READ, WITH_CONTENT, Rerun, masked_run
from freeze_compiler.judge.verdicts import Verdict
from freeze_compiler.report import Report

_ATTEMPTS = 24  # at one run's pseudonyms; in the later half, numbers stay near the real ones
_NO_FIT = "no pseudonyms were found with which the graph goes the way that it did"


def disguise(program: Program, traces: Iterable[Trace]) -> Program:
    """Raises CompileError if a mark fits no field, or the code itself needs a sensitive value."""
    draft, real = program.draft, program.judge.evidence
    marks = Marks.of(traces)
    if not marks.given:
        return program
    mask, verdicts = _pseudonyms(program, marks), {one.run: one for one in program.repeated}
    for run in real.runs:
        _draw(program, run, verdicts.get(run), mask)
    # Only now that all words are drawn: one run's free text may name another's customer.
    source = masked_source(draft, mask)
    reruns = [Rerun(draft.source, one, program.judge.sandbox, mask) for one in program.repeated]
    fitting = {one.run.name: one for one in reruns if one.fits}
    runs = (fitting[x.name].run if x.name in fitting else masked_run(x, mask) for x in real.runs)
    unfinished = {name: _without_values(why) for name, why in real.unfinished.items()}
    judge = program.judge.on(replace(real, runs=tuple(runs), unfinished=unfinished))
    again = (judge.verdict(source, one.run, one.answers) for one in fitting.values())
    repeated = {one.run.name: one for one in again if one.outcome == "repeats"}
    if not repeated:
        raise UnfitDraft(
            f"In every run, {_NO_FIT}: it depends on the very values of a sensitive field, or "
            "takes them from a file or from fields that are not marked. Mark only the fields that "
            "tell who a person is, and mark them where a tool gives them; or explore with made-up "
            "data."
        )

    def masked(finding: Finding) -> Finding:
        return replace(finding, reason=mask.text(finding.reason), case=mask.text(finding.case))

    return replace(
        program,
        draft=replace(
            draft,
            source=source,
            reasons={mask.text(question): masked(why) for question, why in draft.reasons.items()},
            answers={name: one.answers for name, one in repeated.items()},
            findings=tuple(map(masked, draft.findings)),
        ),
        second=program.second
        and replace(program.second, source=masked_source(program.second, mask)),
        judge=judge,
        repeated=tuple(repeated.values()),
        left_out={run.name: _NO_FIT for run in verdicts if run.name not in repeated}
        | {name: _without_values(why) for name, why in program.left_out.items()},
        findings=tuple(map(masked, program.findings)),
        mask=mask,
    )


def leaks(program: Program, report: Report) -> Iterator[str]:
    """An edit may date from before a field was marked."""
    if program.mask and report.kept:
        for name in contents(report.folder):
            if program.mask.found_in(text_of(report.folder / name)):
                yield f"{name} holds the real value of a sensitive field, in an edit. Take it out."


def _draw(program: Program, run: Run, verdict: Verdict | None, mask: Pseudonyms) -> None:
    """The run's own words, again and again until the draft goes its real way with them."""
    for attempt in range(_ATTEMPTS):
        drawn = mask.draw(run.name, attempt, near=2 * attempt >= _ATTEMPTS)
        if not (verdict and drawn):
            return
        if Rerun(program.draft.source, verdict, program.judge.sandbox, mask).fits:
            return
        mask.forget(drawn)
    mask.draw(run.name, 0, near=False)


def _pseudonyms(program: Program, marks: Marks) -> Pseudonyms:
    evidence = program.judge.evidence
    fields = {run.name: list(fields_in(run)) for run in evidence.runs}
    for verdict in program.repeated:
        if any(call.tool == READ for call in verdict.run.calls):  # a file's fields show only here
            fields[verdict.run.name] += leaves([one.evidence for one in verdict.attempt.asked], ())
    needed = [it for one in (program.draft, program.second) if one for it in constants(one)]
    mask = pseudonyms_for(evidence, marks, fields, needed)
    for constant in needed:
        if secret := mask.needed_by(constant):
            raise UnfitDraft(
                f"The graph's code would hold {constant!r}, which gives away the sensitive "
                f"{secret.mark} of trace {secret.trace}, and a pseudonym there would reach real "
                "runs. If the runs share that value by chance, explore one with another. If it is "
                f"no secret, add {'!' + secret.text!r} to the task's sensitive=[...]."
            )
    return mask


def pseudonyms_for(
    evidence: Evidence, marks: Marks, fields: Fields, needed: Sequence[str]
) -> Pseudonyms:
    """With none drawn yet. Raises CompileError if a mark fits no field."""
    specs, names = [asdict(spec) for spec in evidence.tools.values()], field_names(fields)
    _require_fields(marks, [path for own in fields.values() for path, _ in own], json.dumps(specs))
    described = [str(text) for _, text in leaves(specs, ())]
    public = [evidence.task, *described, *marks.public]
    return Pseudonyms(marks, secrets_in(fields, marks, names), public, needed, names)


def fields_in(run: Run) -> Iterator[tuple[Path, Any]]:
    calls = (call for step in run.trace.steps for call in step.calls)
    return fields_of(run.inputs, (x for x in calls if x.tool not in WITH_CONTENT), run.output)


def _require_fields(marks: Marks, paths: list[Path], schemas: str) -> None:
    """A misspelt mark must not pass for protection."""
    used = {mark for path in set(paths) for mark in marks.covering(path)}
    for mark in marks.fields:
        if mark not in used and not all(json.dumps(part) in schemas for part in mark.split(".")):
            known = sorted({part for path in paths for part in path})
            close = difflib.get_close_matches(mark.rpartition(".")[2], known, n=1)
            hint = f"Did you mean {close[0]!r}?" if close else "Correct it, or take it out."
            raise CompileError(
                f"{mark!r} is marked sensitive, but no input, parameter or result has it. {hint}"
            )


def _without_values(reason: str) -> str:
    """Some of those that it quotes were seen in no marked field."""
    return re.split(r"[:(]", re.sub(r"(?s)it answers .*", "it gives another answer", reason))[0]
