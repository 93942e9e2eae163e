"""Where a rival does something else on a value that no run had, that value stops the run."""

from collections.abc import Iterator, Sequence

from freeze_compiler.choose.doubts import Doubt
from freeze_compiler.drafts.changes import Change
from freeze_compiler.drafts.syntax import called
from freeze_compiler.fence.survey import Survey, seen_among


def unseen_labels(survey: Survey, doubts: Sequence[Doubt]) -> Iterator[Change]:
    for tape in (one.variation for one in doubts if not one.is_held_back):
        seen = seen_among(survey.columns(tape.tool).get(tape.field, ()))
        if seen and tape.value not in seen and len(seen) <= 2 and survey.may_quote(seen):
            for call in (one for one in survey.reads() if called(one) == tape.tool):
                yield from survey.on_result(call, "expect_fields", repr({tape.field: seen}))
