"""A constant that nobody stated may have been worked out from an input that never varied."""

import re
from collections.abc import Iterator

from freeze.guards import day_in
from freeze_compiler.drafts.changes import Change, Insert
from freeze_compiler.evidence.prose import token
from freeze_compiler.fence.survey import Survey, seen_among
from freeze_compiler.findings import Finding


def unvaried_dates(survey: Survey) -> Iterator[Change | Finding]:
    """Other inputs are held as labels are. A date is held only beside such a constant."""
    spelt = (it for one in survey.constants for it in re.findall(r"\d[\d./-]{2,}\d", str(one)))
    dated = (it for it in spelt if day_in(it) or re.fullmatch(r"(19|20)\d\d(-\d\d)?", it))
    if all(it in survey.evidence.brief for it in dated):
        return
    for name in sorted(survey.script.inputs):
        seen = seen_among(one.run.inputs[name] for one in survey.verdicts)
        if len(seen) == 1 and day_in(seen[0]) and survey.may_quote([str(seen[0])]):
            value = name if isinstance(seen[0], str) else f"str({name})"
            guard = f"expect_among({value}, [{str(seen[0])!r}], {name!r})"
            yield Insert(survey.script.module.body[0], guard)
            reason = f"The code has a date of its own, so it holds only while {name} is {seen[0]}."
            yield Finding("held-input", reason)


def lookalikes(survey: Survey) -> Iterator[Change]:
    """No run tells whether a constant that equals such an input is that input, typed back."""
    for name in sorted(survey.script.inputs):
        seen = seen_among(run.inputs[name] for run in survey.evidence.runs)
        if seen[1:] or not survey.usage.is_used((name,)) or not survey.may_quote(seen):
            continue
        alone = token(str(seen[0]))
        spelt = any(it == seen[0] or alone.search(str(it)) for it in survey.constants)
        if spelt and not isinstance(seen[0], bool) and not alone.search(survey.evidence.brief):
            yield Insert(survey.script.module.body[0], f"expect_among({name}, {seen!r}, {name!r})")
