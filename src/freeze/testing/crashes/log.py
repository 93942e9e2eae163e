"""What the processes of one trial did, kept in a file that a kill does not harm."""

import json
from pathlib import Path
from typing import Any, Literal

Event = Literal["boundary", "effect", "killed", "in_doubt", "route", "fault"]


class Log:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._path = folder / "log.jsonl"
        self._path.touch()

    def add(self, event: Event, detail: object) -> None:
        with self._path.open("a") as file:
            file.write(json.dumps([event, detail]) + "\n")

    def read(self, event: Event) -> list[Any]:
        lines = map(json.loads, self._path.read_text().splitlines())
        return [detail for kind, detail in lines if kind == event]
