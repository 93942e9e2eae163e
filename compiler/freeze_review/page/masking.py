"""A timeline with pseudonyms for its sensitive fields."""

from dataclasses import replace

from freeze.errors import FreezeError
from freeze.web.timeline import Deed, Moment, Timeline
from freeze_compiler.evidence.sensitive import OUTPUT, Marks, fields_of
from freeze_compiler.folder.privacy.agent_code import masked_code, retyped
from freeze_compiler.folder.privacy.pseudonyms import Pseudonyms, field_names, secrets_in


def masked(timeline: Timeline) -> Timeline:
    """Without what the agent said and printed, or a decision saw, which may hold anything."""
    if timeline.sensitive is None:
        raise FreezeError(
            f"The graph that run {timeline.id} began on is not at hand to say which fields are "
            "sensitive. Restore that folder, or give --real for a page of its real data."
        )
    marks = Marks(timeline.sensitive)
    if not marks.fields:
        return timeline
    calls = (deed.call for moment in timeline.moments for deed in moment.deeds)
    fields = {timeline.id: list(fields_of(timeline.inputs, calls, timeline.output))}
    names = field_names(fields)
    public = [timeline.task, *marks.public]
    mask = Pseudonyms(marks, secrets_in(fields, marks, names), public, (), names)
    mask.draw(timeline.id, 0, near=False)

    def deed(real: Deed) -> Deed:
        call = real.call
        if real.kind == "decision":  # whose name may be a question that the agent wrote
            call = replace(call, tool=text(call.tool), arguments={})
        return replace(real, call=mask.call(call))

    def moment(real: Moment) -> Moment:
        return replace(
            real,
            deeds=tuple(map(deed, real.deeds)),
            said="",
            code=retyped(masked_code(real.code, mask), mask.short_numbers(timeline.id)),
            printed="",
            error=real.error and real.error.partition(":")[0],
            surprise=text(real.surprise),
        )

    def text(real: str | None) -> str:
        return retyped(mask.text(real or ""), mask.short_numbers(timeline.id))

    return replace(
        timeline,
        inputs=mask.value(dict(timeline.inputs)),
        facts=tuple(map(mask.text, timeline.facts)),
        moments=tuple(map(moment, timeline.moments)),
        output=mask.value(timeline.output, OUTPUT),
        reason=text(timeline.reason),
        pseudonyms=tuple(marks.fields),
    )
