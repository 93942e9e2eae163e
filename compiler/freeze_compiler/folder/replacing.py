"""Puts a graph's folder in place whole or not at all, and never over someone's work."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from freeze.errors import CompileError
from freeze.runtime.folder.manifest import contents
from freeze_compiler.folder.edits.generated import MANIFEST, Generated

_HIDDEN = ".freeze-"


def _state(out: Path) -> Generated | None:
    """Raises CompileError unless the folder is missing, empty or a graph."""
    if out.exists() and not out.is_dir():
        raise CompileError(f"{out} is a file, not a folder. Move it, or compile to another folder.")
    generated = Generated.read(out)
    if generated is None and (out / MANIFEST).exists():
        raise CompileError(
            f"{out / MANIFEST} is damaged, so your edits cannot be told from generated code, and "
            "nothing was written. Restore it, or compile to another folder."
        )
    if generated is None and (others := contents(out)):
        raise CompileError(
            f"{out} holds something other than a generated graph ({_some(others)}), so nothing was "
            "written. Compile to a new or empty folder, or move those files."
        )
    return generated


@contextmanager
def replacing(out: Path) -> Iterator[Path]:
    """An empty folder that takes the place of `out` if the block ends without an error."""
    try:
        before = _state(out)
        target = out.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        with _scratch(target.parent) as scratch:
            draft, old = Path(scratch, "new"), Path(scratch, "old")
            draft.mkdir()
            yield draft
            if _state(out) != before:
                raise CompileError(
                    f"A file in {out} was saved meanwhile, so nothing was written. Compile again."
                )
            try:
                if target.exists():
                    target.rename(old)
                draft.rename(target)
            finally:
                if old.exists() and not target.exists():
                    old.rename(target)
    except OSError as error:
        raise CompileError(
            f"Cannot write {out}: {error.strerror}. Compile to a folder that you may write."
        ) from None


@contextmanager
def _scratch(parent: Path) -> Iterator[Path]:
    """A hidden folder, locked while it is in use. Those that killed compiles left are cleared."""
    with _locked(parent, fcntl.LOCK_EX):  # so that none is found between being made and locked
        for left in parent.glob(f"{_HIDDEN}*/new"):
            with suppress(OSError), _locked(left.parent, fcntl.LOCK_EX | fcntl.LOCK_NB):
                if not (left.parent / "old").exists():  # which may be the only copy of a graph
                    shutil.rmtree(left.parent)
        stack = ExitStack()
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=parent, prefix=_HIDDEN)))
        stack.enter_context(_locked(scratch, fcntl.LOCK_EX))
    with stack:
        yield scratch


@contextmanager
def _locked(folder: Path, how: int) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, how)
        except OSError:  # a file system with no such locks is never cleared
            if how & fcntl.LOCK_NB:
                raise
        yield
    finally:
        os.close(descriptor)


def write(folder: Path, files: Mapping[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(text.encode(errors="backslashreplace"))


def _some(names: list[str]) -> str:
    return ", ".join(names[:8]) + (f" and {len(names) - 8} more" if len(names) > 8 else "")
