"""A tool's reply must be like those that the runs accepted."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import libcst as cst

from freeze.guards import fields, is_refusal
from freeze_compiler.drafts.changes import Change
from freeze_compiler.drafts.syntax import called
from freeze_compiler.evidence.events import Event
from freeze_compiler.evidence.prose import has_prose
from freeze_compiler.evidence.refusals import reply_forms
from freeze_compiler.evidence.values import columns_of, distinct
from freeze_compiler.fence.survey import Survey


def of_writes(survey: Survey, *, worded: bool = True) -> Iterator[Change]:
    """Without `worded`, a reply that is a sentence is left to the draft's own checks."""
    for call in survey.script.calls:
        tool = survey.evidence.tools[called(call)]
        if tool.effect == "read" or tool.asks_user or tool.returns.get("type") == "null":
            continue
        accepted = survey.evidence.calls_of(tool.name, "write")
        refused = survey.evidence.calls_of(tool.name, "refused")
        handled = [one for one in refused if not one.error] * _is_tested(survey, call)
        replies = [one.result for one in accepted]
        if replies and all(isinstance(one, str) for one in replies):
            known = reply_forms(accepted, handled)
            yield from survey.on_result(call, "expect_reply", *map(repr, known)) if worded else ()
        elif handled or (
            _is_tested(survey, call) and not all(isinstance(it, dict) for it in replies)
        ):
            continue
        elif signs := _signs(survey, accepted):
            yield from survey.on_result(call, "expect_accepted", repr(signs))
        elif all(isinstance(one, dict | bool | None) and not is_refusal(one) for one in replies):
            yield from survey.on_result(call, "expect_reply")


def of_reads(survey: Survey) -> Iterator[Change]:
    """A look-up that answers with a name or an id may also answer that it found none."""
    for call in survey.reads():
        results = survey.results(called(call))
        short = (isinstance(it, str) and not has_prose(it) and "\n" not in it for it in results)
        if call.args and results and all(short) and not any(map(is_refusal, results)):
            yield from survey.on_result(call, "expect_reply")


def of_late_reads(survey: Survey) -> Iterator[Change]:
    """An agent's slowness may have hidden that a write takes time to show."""
    for call in survey.reads():
        events = [one for one in survey.judge.world.calls(called(call)) if not one.error]
        results = [one.result for one in events]
        if not events or not all(one.epoch for one in events) or _is_tested(survey, call):
            continue
        if all(isinstance(it, dict) for it in results):
            keys = [key for key in results[0] if all(key in it for it in results)]
            if keys and survey.may_quote(keys):
                yield from survey.on_result(call, "expect_keys", repr(keys))
            if signs := _signs(survey, events):
                yield from survey.on_result(call, "expect_fields", repr(signs))
        elif all(isinstance(it, str) and ("\n" in it or has_prose(it)) for it in results):
            yield from survey.on_result(call, "expect_reply")


def _is_tested(survey: Survey, call: cst.Call) -> bool:
    return survey.usage.tests(call) or survey.usage.tests(survey.name_of(call))


def _signs(survey: Survey, accepted: Sequence[Event]) -> dict[str, list[Any]]:
    """The flags, codes and words that each reply has, and that are no echo of the run's data."""
    replies = [list(fields(one.result)) for one in accepted if isinstance(one.result, dict)]
    runs = survey.evidence.runs
    if not replies or len(replies) != len(accepted):
        return {}
    own = set(accepted)
    reads = (call for run in runs for call in run.reads if call not in own)
    data = [*(run.inputs for run in runs), *(call.result for call in reads)]
    data += [one.arguments for one in accepted]
    echoes = {(name, repr(it)) for name, it in fields(data)}
    given = {repr(it) for one in accepted for _, it in fields(one.arguments)}
    signs: dict[str, list[Any]] = {}
    for name, column in columns_of([one.result for one in accepted]).items():
        values = distinct(column)
        few = len(values) == 1 or 2 * len(values) <= len(replies)
        echoed = all((name, repr(it)) in echoes or repr(it) in given for it in values)
        everywhere = all(name in dict(reply) for reply in replies)
        if few and everywhere and not echoed and all(_is_sign(it, len(replies)) for it in values):
            signs |= {name: values} if survey.may_quote(values) else {}
    return signs


def _is_sign(value: Any, replies: int) -> bool:
    if isinstance(value, str):
        return len(value) < 30 and not re.search(r"\d", value)
    return (
        value in ([], {})
        or isinstance(value, bool | None)
        or (isinstance(value, int) and replies > 2)
    )
