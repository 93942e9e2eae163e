"""The worker gives up its rights, for good, before it runs any of the agent's code."""

import os
import sys
from collections.abc import Callable

_SYSTEM = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache"),
    *("/usr/share/zoneinfo", "/etc/localtime", "/dev/urandom"),
    *("/nix/store", "/System/Library", "/var/db/timezone"),
    *("/opt/homebrew/Cellar", "/usr/local/Cellar"),
)


def confine(read: list[str], write: list[str]) -> str | None:
    """Keep only Python's own files and these. Returns what went wrong, if that did not work."""
    granted = [*read, *write]
    library = os.path.dirname(os.__file__)
    shared_objects = [os.path.dirname(library), *os.environ.get("LD_LIBRARY_PATH", "").split(":")]
    read = [*_SYSTEM, f"{sys.base_exec_prefix}/{sys.platlibdir}", *shared_objects, *read]
    read = [path for path in read if os.path.isabs(path) and os.path.exists(path)]
    write = [os.devnull, *write]
    try:
        if sys.platform == "linux":
            from freeze.executor.worker.confinement import kernel, landlock, seccomp

            kernel.drop_privileges()
            landlock.restrict(read, write)
            seccomp.restrict()
        elif sys.platform == "darwin":
            from freeze.executor.worker.confinement import seatbelt

            seatbelt.restrict(read, write)
        else:
            return f"freeze has no confinement for {sys.platform}"
    except ImportError:
        return "this Python was built without ctypes"
    except OSError as error:
        return str(error.strerror)
    return _gap(all_files="/" in granted)


def usable(read: list[str], write: list[str]) -> set[tuple[str, str]]:
    """What can be done now, of what these grants allow. Trying leaves nothing behind.

    On some mounts, such as WSL's and Docker Desktop's, a rule is taken and then matches nothing.
    """
    tries = [("read", path, os.O_RDONLY) for path in (os.path.dirname(os.__file__), *read, *write)]
    if hasattr(os, "O_TMPFILE"):
        tries += [("write in", path, os.O_TMPFILE | os.O_WRONLY) for path in write]
    worked = set()
    for verb, path, flags in tries:
        try:
            os.close(os.open(path, flags | os.O_NONBLOCK, 0o600))
        except OSError:
            continue
        worked.add((verb, path))
    return worked


def _gap(*, all_files: bool) -> str | None:
    """Try what should now be refused, in case a kernel accepts rules that it does not keep."""
    import _socket

    attempts: dict[str, Callable[[], object]] = {
        "list files": lambda: os.listdir("/"),
        "open a socket": lambda: _socket.socket().bind(("127.0.0.1", 0)),
    }
    for what, attempt in list(attempts.items())[all_files:]:
        try:
            attempt()
        except OSError:
            continue
        return f"the kernel took the rules, yet the worker could still {what}"
    return None
