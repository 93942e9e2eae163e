"""What a tape knows of files, the clock and chance, beyond the very calls that its run made."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from freeze.limits import VALUE_TEXT
from freeze.tools import is_built_in
from freeze.tools.built_in.files import FOLDER, Change, as_changed, as_read, bearing_on
from freeze.trace import Call


def overwritten(calls: Sequence[Call]) -> Iterator[int]:
    """The places of the files' writes that were replaced before any tool could see them."""
    last: dict[str, int] = {}
    for place, call in enumerate(calls):
        if call.tool == "files.write" and not call.error:
            if (earlier := last.get(call.arguments["path"])) is not None:
                yield earlier
            last[call.arguments["path"]] = place
        elif not is_built_in(call.tool):
            last.clear()


class Disk:
    """The files as a run found them, and as the code that repeats it has changed them."""

    def __init__(self, calls: Sequence[Call], started: datetime | None) -> None:
        self._started = started
        self._calls = [call for call in calls if is_built_in(call.tool) and not call.error]
        self.changes: list[Change] = []

    def answer(
        self, tool: str, arguments: dict[str, Any], recorded: Call | None, *, in_turn: bool
    ) -> Call | None:
        """`recorded` is the run's own such call. One `in_turn` followed the same writes."""
        if tool == "clock.now":
            return recorded or Call(tool, arguments, self._start())
        if tool == "chance.seed":
            return recorded or Call(tool, arguments, arguments["by"])
        path = arguments["path"]
        found = self._whole(recorded) if recorded else self._implied(tool, path)
        if (in_turn and found) or not (changes := bearing_on(path, self.changes)):
            return found

        def before() -> Any:
            if found is None:
                raise LookupError
            if found.error:
                raise FileNotFoundError(path)
            return found.result

        try:
            return Call(tool, arguments, as_changed(tool, path, changes, before))
        except OSError as error:
            return Call(tool, arguments, error=f"{type(error).__name__}: {error}")
        except LookupError:
            return None

    def _start(self) -> datetime:
        """The run's first reading of the clock, or else its start if that is known."""
        times = (call.result for call in self._calls if call.tool == "clock.now")
        return next(times, None) or self._started or datetime.now().astimezone()

    def _whole(self, call: Call) -> Call | None:
        """Where only a file's hash was kept, the real file will do if it has not changed."""
        if call.tool != "files.read" or call.error or call.result["content"] is not None:
            return call
        file = Path(call.arguments["path"])
        with suppress(OSError):
            if file.is_file() and file.stat().st_size == call.result["size"] < VALUE_TEXT:
                read = as_read(file.read_bytes())
                if read["sha256"] == call.result["sha256"]:
                    return replace(call, result=read)
        return None

    def _implied(self, tool: str, path: str) -> Call | None:
        """What the run's other reads say of a path that it did not ask about."""
        for call in self._calls if tool == "files.stat" else ():
            other = call.arguments.get("path", "")
            if call.tool == "files.read" and other == path:
                about = {"kind": "file", "size": call.result["size"]}
                return Call(tool, {"path": path}, about)
            if call.tool in ("files.read", "files.list") and f"{other}/".startswith(f"{path}/"):
                return Call(tool, {"path": path}, FOLDER)
            is_listed = call.tool == "files.list" and Path(other) == Path(path).parent
            if is_listed and Path(path).name not in call.result:
                return Call(tool, {"path": path}, None)
        return None
