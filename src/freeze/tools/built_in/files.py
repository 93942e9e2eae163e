"""The built-in tools for granted folders. The worker calls them as the code opens and lists files.

A path is named from the working folder if it lies in it. Content is text where it is UTF-8.
"""

import os
import posixpath
import shutil
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from hashlib import file_digest, sha256
from pathlib import Path
from typing import Any, Self

from freeze.limits import FILE_CONTENT
from freeze.tools.grants import Grants
from freeze.values import as_content

Content = str | bytes
Change = tuple[str, Mapping[str, Any]]  # a tool's name, and its arguments


@dataclass(frozen=True)
class Files:
    """Holds each path to the grants, whatever the worker says."""

    _base: Path
    _read: tuple[str, ...]
    _write: tuple[str, ...]

    @classmethod
    def of(cls, grants: Grants, base: Path) -> Self:
        return cls(base, (*grants.read, *grants.write), tuple(grants.write))

    def read(self, path: str) -> dict[str, Any]:
        """Read a granted file. A large one is known by its hash alone."""
        file = self._granted(path, self._read)
        if file.exists() and not (file.is_file() or file.is_dir()):
            raise PermissionError(f"{path} is not a regular file")
        with file.open("rb") as stream:
            if (size := os.fstat(stream.fileno()).st_size) <= FILE_CONTENT:
                return as_read(stream.read())
            digest = file_digest(stream, "sha256").hexdigest()
        return {"sha256": digest, "size": size, "content": None}

    def stat(self, path: str) -> dict[str, Any] | None:
        """The kind, size and time of what is at a granted path, if anything is."""
        if not (found := self._granted(path, self._read)).exists():
            return None
        if found.is_dir():
            return FOLDER
        return {"kind": "file", "size": found.stat().st_size, "modified": found.stat().st_mtime}

    def list(self, path: str) -> dict[str, str]:
        """The names in a granted folder, each with its kind."""
        found = sorted(self._granted(path, self._read).iterdir())
        return {it.name: "folder" if it.is_dir() else "file" for it in found}

    def write(self, path: str, content: Content, idempotency_key: str) -> None:
        """Put a file in place, whole or not at all."""
        file = self._granted(path, self._write)
        if file.is_dir():
            raise IsADirectoryError(path)
        file.parent.mkdir(parents=True, exist_ok=True)
        draft = file.with_name(f".{idempotency_key}.part")  # a second try takes the first's place
        try:
            _add(draft, "wb", content)
            with suppress(FileNotFoundError):
                shutil.copymode(file, draft)
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)

    def append(self, path: str, content: Content) -> None:
        """Add to the end of a file, which other runs may be adding to as well."""
        _add(self._granted(path, self._write), "ab", content)

    def remove(self, path: str, idempotency_key: str) -> None:
        """Remove a file, or an empty folder."""
        named = self._base / path  # a link goes, and not what it leads to
        found = self._granted(named.parent, self._write) / named.name
        if found.is_dir() and not found.is_symlink():
            return found.rmdir()
        return found.unlink(missing_ok=True)

    def make_folder(self, path: str, idempotency_key: str) -> None:
        """Make a folder, and those above it."""
        self._granted(path, self._write).mkdir(parents=True, exist_ok=True)

    def _granted(self, path: str | Path, folders: Iterable[str]) -> Path:
        found = self._resolved(path)
        if not found.startswith(tuple(map(self._resolved, folders))):
            raise PermissionError("This is outside the granted folders")
        return Path(found)

    def _resolved(self, path: str | Path) -> str:
        """With a slash at its end, so that what lies in a folder starts as the folder does."""
        return os.path.realpath(self._base / path).rstrip("/") + "/"


FOLDER = {"kind": "folder", "size": 0}


def changed_nothing(error: BaseException) -> bool:
    """Only a fault in a file that is already open, which names no path, can leave a part of it."""
    return not (isinstance(error, OSError) and error.errno and error.filename is None)


def as_bytes(content: Content) -> bytes:
    return content.encode() if isinstance(content, str) else content


def as_read(content: bytes) -> dict[str, Any]:
    digest = sha256(content).hexdigest()
    return {"sha256": digest, "size": len(content), "content": as_content(content)}


def bearing_on(path: str, changes: Iterable[Change]) -> list[Change]:
    """The changes to this path, or to what lies in it."""
    inside = "" if path == "." else f"{path}/"
    return [it for it in changes if f"{it[1]['path']}/".startswith(inside)]


def as_changed(tool: str, path: str, changes: list[Change], before: Callable[[], Any]) -> Any:
    """What a read would give if these changes, which bear on its path, had really been made.

    `before` gives its result without them. Raises FileNotFoundError.
    """
    own = [(name, it.get("content")) for name, it in changes if it["path"] == path]
    if tool == "files.list":
        return _listed(path, changes, {} if own else before())
    if not own or own[-1][0] == "files.make_folder":
        if tool == "files.read":
            raise IsADirectoryError(path)
        return FOLDER
    if own[-1][0] == "files.remove":
        if tool == "files.read":
            raise FileNotFoundError(path)
        return None
    content, earlier = b"", None
    for name, given in own:
        content = content * (name == "files.append") + as_bytes(given or b"")
    if all(name == "files.append" for name, _ in own):
        with suppress(FileNotFoundError):
            earlier = before()
    if tool == "files.stat":
        size = len(content) + (earlier["size"] if earlier else 0)
        return {"kind": "file", "size": size}
    if earlier and earlier["content"] is None:
        return earlier
    return as_read(as_bytes(earlier["content"] if earlier else b"") + content)


def _listed(path: str, changes: list[Change], before: Mapping[str, str]) -> dict[str, str]:
    kinds = dict(before)
    for tool, arguments in changes:
        name, deeper, _ = posixpath.relpath(arguments["path"], path).partition("/")
        if tool == "files.remove" and not deeper:
            kinds.pop(name, None)
        elif name != ".":
            kinds[name] = "folder" if deeper or tool == "files.make_folder" else "file"
    return dict(sorted(kinds.items()))


def _add(path: Path, mode: str, content: Content) -> None:
    with path.open(mode) as file:
        file.write(as_bytes(content))
        file.flush()
        os.fsync(file.fileno())
