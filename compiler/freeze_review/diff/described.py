"""The differences in what two graphs are said to be: their task, tools, rules and recordings."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from freeze.runtime import GraphError
from freeze.tools.approval import in_words, same_rule
from freeze_compiler.folder.edits.generated import text_of
from freeze_review import wording
from freeze_review.diff import edits
from freeze_review.diff.change import Change
from freeze_review.diff.edits import Edit
from freeze_review.diff.pairing import by_name, unshared
from freeze_review.reading.runs import read_runs
from freeze_review.reading.waiting import shift, waiting
from freeze_review.workflow import Tool, Workflow, Written


def as_described(old: Workflow, new: Workflow) -> Iterator[Change]:
    yield from _task(old, new)
    yield from _grants(old, new)
    for name, was, now in by_name(old.tools, new.tools):
        if was and now:
            yield from _safeguards(was, now)
            yield from _rule(name, old, new)
    if new.edits_of_policy:
        how = "was edited" if new.policy else "is gone"
        text = f"The task's policy, which says what calls wait or are denied, {how}."
        found = _edits(new.edits_of_policy)
        yield Change("approvals", "changed", text, risk="changed-approval", edits=found)


def recordings(old: Workflow, new: Workflow) -> Iterator[Change]:
    """Those of the runs that both folders have."""
    kept = {one.id for one in old.manifest.traces} & {one.id for one in new.manifest.traces}
    for run in sorted(filter(str.isalnum, kept)):
        file = f"recordings/{run}.json"
        texts = (text_of(side.folder / file) for side in (old, new))
        if found := tuple(edits.of_text(file, *texts)):
            text = f"The recording of run {run} is changed."
            yield Change("recordings", "changed", text, risk="edited-recording", edits=found)


def _task(old: Workflow, new: Workflow) -> Iterator[Change]:
    if (before := old.manifest.task) != (after := new.manifest.task):
        yield Change("task", "changed", "The task is worded otherwise.", (before,), (after,))
    homes = ([side.manifest.task_reference or "nowhere"] for side in (old, new))
    if any(lines := unshared(*homes)):
        yield Change("task", "changed", "The task and its tools come from another place.", *lines)
    if any(lines := unshared(old.manifest.sensitive, new.manifest.sensitive)):
        yield Change("task", "changed", "Other fields are marked sensitive.", *lines)
    if any(lines := unshared([wording.author(old.manifest)], [wording.author(new.manifest)])):
        yield Change("task", "changed", "It has another author.", *lines)
    doubts = (
        [it.reason for it in side.manifest.findings if it.code == "doubt"] for side in (old, new)
    )
    if any(lines := unshared(*doubts)):
        yield Change("task", "changed", "The runs leave other doubts.", *lines)
    was, now = ({one.id for one in side.manifest.traces} for side in (old, new))
    if was != now:
        counts = ((len(now - was), "new"), (len(was - now), "gone"))
        how = ", ".join(f"{count} {word}" for count, word in counts if count)
        yield Change("task", "changed", f"It rests on {wording.counted(len(now), 'run')}: {how}.")


def _grants(old: Workflow, new: Workflow) -> Iterator[Change]:
    was, now = old.manifest.grants, new.manifest.grants
    if (was is None) != (now is None):
        where = "in the sandbox" if now else "in your own process, with all of its rights"
        yield Change("tools", "changed", f"Its nodes now run {where}.", risk="changed-tool")
    if any(lines := unshared(wording.grants(was), wording.grants(now))):
        yield Change("tools", "changed", "Its code has other grants.", *lines, risk="changed-tool")


def _safeguards(was: Tool, now: Tool) -> Iterator[Change]:
    change = Change("tools", "changed", "", tool=now.name, risk="changed-tool")
    if was.effect != now.effect:
        yield replace(change, text=f"{now.name} was a {was.effect} and is a {now.effect}.")
    if set(was.protections) != set(now.protections):
        before, after = (wording.protections(one.protections) for one in (was, now))
        text = f"{now.name} is protected otherwise."
        yield replace(change, text=text, before=(before,), after=(after,))


def _rule(tool: str, old: Workflow, new: Workflow) -> Iterator[Change]:
    """The old side counts as compiled, since both folders may be beside one file of the task's."""
    was, now = old.tools[tool], new.tools[tool]
    rule = new.rule_of(tool)
    is_unknown = any("approve" in one.protections and not one.approval for one in (was, now))
    if not rule.edited and (is_unknown or same_rule(was.approval, rule.approval)):
        return
    before, after = in_words(was.approval), in_words(rule.approval)
    how = f"now waits for approval {after}; it waited {before}"
    text = f"A call of {tool} {how if before != after else 'waits by a rule that was edited'}."
    with suppress(GraphError):
        runs = {run.id: run.recording.calls for run in read_runs(new)}
        text += shift(*(waiting(new, tool, it, runs) for it in (was.approval, rule.approval)))
    helpers = (
        [line for code in (one["helpers"] if one else ()) for line in code.split("\n")]
        for one in (was.approval, rule.approval)
    )
    yield Change(
        *("approvals", "changed", text, *(((), ()) if rule.edited else unshared(*helpers))),
        nodes=tuple(n.name for n in new.nodes if any(call.tool == tool for call in n.calls)),
        tool=tool,
        risk="changed-approval",
        edits=_edits(rule.edited),
    )


def _edits(parts: tuple[Written, ...]) -> tuple[Edit, ...]:
    return tuple(
        Edit(it.file, it.first, None, tuple(enumerate(it.lines, it.first))) for it in parts
    )
