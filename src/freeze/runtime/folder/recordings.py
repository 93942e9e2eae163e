"""Results for writes that were not made or not heard back from, out of the graph's recordings."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from freeze.values import decode


def recorded_results(folder: Path, tool: str) -> list[Any]:
    calls = (call for calls in recorded_calls(folder) for call in calls)
    return [it["result"] for it in calls if it["tool"] == tool and "result" in it]


def recorded_calls(folder: Path) -> list[list[dict[str, Any]]]:
    """Those of each recording."""
    runs = []
    for path in sorted((folder / "recordings").glob("*.json")):
        with suppress(KeyError, OSError, TypeError, ValueError):  # `freeze test` reports damage
            calls = decode(json.loads(path.read_bytes()))["calls"]
            runs.append([{**it, "tool": it["tool"], "arguments": it["arguments"]} for it in calls])
    return runs
