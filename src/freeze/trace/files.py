"""A trace's file: JSON, under a header that names its format."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from freeze.errors import TraceError
from freeze.limits import MB, TRACE_BYTES
from freeze.system.private_files import write_atomically

FORMAT = "freeze-trace"
VERSION = 1

Status = Literal["done", "rejected", "max_steps", "failed", "dry_run"]


def write(path: Path, data: dict[str, Any]) -> None:
    """A file that holds a review gives way only to another review."""
    with suppress(TraceError):
        if "review" not in data and read(path).get("review"):
            return
    text = json.dumps({"format": FORMAT, "version": VERSION} | data, indent=2, ensure_ascii=False)
    try:
        # A lone surrogate has no UTF-8 form; its backslash form is its JSON escape.
        write_atomically(path, f"{text}\n".encode(errors="backslashreplace"))
    except OSError as error:
        raise TraceError(
            f"Cannot save a trace in {path.parent}: {error.strerror}. Choose a writable folder."
        ) from None


def read(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > TRACE_BYTES:
            raise TraceError(
                f"{path} is over the limit of {TRACE_BYTES // MB} MB for a trace. "
                "Remove it, and explore again with tools that return less."
            )
        data = json.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise TraceError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError as error:
        cut = error.reason == "unexpected end of data"
        raise TraceError(
            f"{path} is cut off. Restore it, or remove it and explore again."
            if cut
            else f"{path} is not UTF-8 text. Save it as UTF-8, or remove it if it is not a trace."
        ) from None
    except (RecursionError, ValueError) as error:
        raise TraceError(
            f"{path} is cut off or is not JSON ({error}). Restore it, or remove it and explore "
            "again."
        ) from None
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise TraceError(f"{path} is not a freeze trace. Move it away from the traces.")
    version = data.get("version")
    if isinstance(version, int) and version > VERSION:
        raise TraceError(
            f"{path} has the newer trace format {version}, and this freeze reads format {VERSION}. "
            "Upgrade freeze, or remove the trace and explore again."
        )
    if version != VERSION:
        raise TraceError(f"{path} has no valid format version. Remove it, or explore again.")
    return data
