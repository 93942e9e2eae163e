"""What a model wrote for a task, and the file that keeps it beside the traces."""

import json
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from pydantic import TypeAdapter

from freeze.errors import TraceError
from freeze.system.private_files import write_atomically
from freeze.text.wording import counted

FILE = "model.drafts"  # not *.json, which are the traces
FORMAT, VERSION = "freeze-drafts", 1


@dataclass(frozen=True)
class Written:
    source: str
    model: str
    seen: tuple[str, ...]  # the runs that the model was shown, by id
    unseen: Mapping[str, str]  # the first verdict on each run that it had not been shown by then


@dataclass(frozen=True)
class ModelDrafts:
    """The drafts that a model wrote. The notes and the costs are of writing them, and not saved."""

    written: tuple[Written, ...] = ()
    notes: tuple[str, ...] = field(default=(), compare=False)
    model_calls: int = field(default=0, compare=False)
    tokens: int = field(default=0, compare=False)
    cost: float = field(default=0.0, compare=False)

    @property
    def spent(self) -> str:
        used = [counted(self.model_calls, "model call")]
        used += [f"{self.tokens:,} tokens"] * bool(self.tokens)
        used += [f"${self.cost:.4f}"] * bool(self.cost)
        return f"Drafting took {', '.join(used)}."

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Write them to `<folder>/model.drafts`, whole or not at all."""
        data = {"format": FORMAT, "version": VERSION, "drafts": list(map(asdict, self.written))}
        try:
            write_atomically(path := Path(folder, FILE), f"{json.dumps(data, indent=2)}\n".encode())
        except OSError as error:
            raise TraceError(
                f"Cannot save drafts in {folder}: {error.strerror}. Choose a writable folder."
            ) from None
        return path

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> Self:
        """Those saved in a folder, if any are. Raises TraceError with the cause and the fix."""
        if not (path := Path(folder, FILE)).exists():
            return cls()
        try:
            data = json.loads(path.read_bytes())
            if data["format"] == FORMAT and data["version"] == VERSION:
                return cls(TypeAdapter(tuple[Written, ...]).validate_python(data["drafts"]))
            is_newer = data["format"] == FORMAT and data["version"] > VERSION
        except OSError as error:
            raise TraceError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
        except (KeyError, RecursionError, TypeError, ValueError):
            is_newer = False
        fault = "is of a newer format. Upgrade freeze" if is_newer else "is damaged. Restore it"
        raise TraceError(f"{path} {fault}, or remove it and compile with a model.")
