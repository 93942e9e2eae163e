"""Records a person's answer to a run's open question."""

import getpass
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from freeze.errors import InputError
from freeze.journal.history import finished
from freeze.journal.records import Question
from freeze.journal.store import Store
from freeze.runtime.folder import Folder
from freeze.runtime.inputs import typed
from freeze.runtime.shapes import misfit, spell
from freeze.runtime.stand_ins import recorded_results
from freeze.values import decode, encode


def whoever(by: str | None) -> str:
    """The name for the record: the one given, or the user's on this machine."""
    try:
        return by or getpass.getuser()
    except (KeyError, OSError):
        return "unknown"


def settle_doubt(
    store: Store, folder: Folder, question: Question, answer: Mapping[str, Any], by: str
) -> None:
    happened = answer.get("happened")
    if not isinstance(happened, bool) or answer.keys() - {"happened", "result"}:
        raise InputError(
            f'Say whether {question.tool} happened: {{"happened": False}}, or '
            '{"happened": True, "result": ...} with what it would have returned.'
        )
    [entry] = [it for it in store.calls.entries(question.call.run) if it.id == question.call]
    if happened:
        entry = finished(entry, _result(folder, question.tool, answer))
    else:
        entry = replace(entry, state="planned", error=None)
    store.calls.put(entry)
    store.calls.answer(question.call.run, dict(answer), by)


def _result(folder: Folder, tool: str, answer: Mapping[str, Any]) -> Any:
    kind = folder.returns.get(tool, Any)
    if "result" in answer:
        return typed(f"The result of {tool}", decode(encode(answer["result"])), kind)
    recorded = recorded_results(folder.path, tool)
    if len(recorded) > 1 and all(each == recorded[0] for each in recorded):
        return recorded[0]  # it always says the same, such as "Sent."
    if misfit(None, kind, "result"):
        raise InputError(
            f"The run goes on with what {tool} returned. Give that as the result, of type "
            f"{spell(kind)}{f', like {recorded[0]!r}' if recorded else ''}."
        )
    return None
