"""What a write in doubt returned, by the word of the person who settled it."""

from collections.abc import Mapping
from typing import Any

from freeze.errors import InputError
from freeze.runtime.declarations.shapes import misfit, spell
from freeze.runtime.folder import Folder
from freeze.runtime.folder.inputs import typed
from freeze.runtime.folder.recordings import recorded_results
from freeze.values import carried


def result_given(folder: Folder, tool: str, answer: Mapping[str, Any]) -> Any:
    kind = folder.returns.get(tool, Any)
    if "result" in answer:
        return typed(f"The result of {tool}", carried(answer["result"]), kind)
    recorded = recorded_results(folder.path, tool)
    if len(recorded) > 1 and all(each == recorded[0] for each in recorded):
        return recorded[0]  # it always says the same, such as "Sent."
    if misfit(None, kind, "result"):
        raise InputError(
            f"The run goes on with what {tool} returned. Give that as the result, of type "
            f"{spell(kind)}{f', like {recorded[0]!r}' if recorded else ''}."
        )
    return None
