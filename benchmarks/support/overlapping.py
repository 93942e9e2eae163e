"""Compiles a graph whose calls overlap, from runs of model-written code."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import freeze
from freeze.model import Message, Model, Reply


def compiled(
    task: str,
    code: str,
    tools: Sequence[freeze.Tool],
    cases: Sequence[dict[str, object]],
    out: Path,
    judge: Model | None = None,
) -> Path:
    """The compiler gets the runs alone. Their code has ordinary loops, which must overlap."""

    class Author:
        def complete(self, messages: Sequence[Message], *, schema: Any = None) -> Reply:
            if judge and schema:
                return judge.complete(messages, schema=schema)
            return Reply(f"```python\n{code}\n```")

    def explore(inputs: dict[str, object]) -> freeze.Trace:
        return freeze.Agent(tools=tools, model=Author()).run(task, inputs=inputs)

    folder = freeze.compile(map(explore, cases), out=out).folder
    if "ahead(" not in (folder / "nodes.py").read_text():
        raise SystemExit("The compiled graph overlaps no calls.")
    return folder
