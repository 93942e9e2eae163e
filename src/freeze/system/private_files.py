"""Makes the folders and files in which freeze keeps real data."""

import os
import shutil
import tempfile
from collections.abc import Mapping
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


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """Whole or not at all. If another process is first to make it, that one's stays."""
    make_private(folder.parent)
    draft = Path(tempfile.mkdtemp(dir=folder.parent, prefix="."))
    try:
        for name, content in files.items():
            (draft / name).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            (draft / name).touch(mode=0o600)
            (draft / name).write_bytes(content)
        draft.rename(folder)
    except OSError:
        if not folder.exists():
            raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)
