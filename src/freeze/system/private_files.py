"""Makes the folders and files in which freeze keeps real data."""

import os
import tempfile
from pathlib import Path


def make_private(folder: Path) -> None:
    """With its parents. A new .freeze/ among them keeps itself out of git."""
    new = [each for each in (folder, *folder.parents) if not each.exists()]
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for home in (each for each in new if each.name == ".freeze"):
        (home / ".gitignore").touch(mode=0o600)
        (home / ".gitignore").write_text("*\n")


def write_atomically(path: Path, content: bytes) -> None:
    make_private(path.parent)
    handle, draft = tempfile.mkstemp(dir=path.parent, prefix=".", suffix=".part")
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(handle)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
