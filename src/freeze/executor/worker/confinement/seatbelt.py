"""Confinement on macOS, by the sandbox behind `sandbox-exec`."""

import ctypes
import errno
import json
import os

_RULES = """(version 1)
(deny default)
(allow process-fork)
(allow signal (target same-sandbox))
(allow file-read-metadata)
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "kern.os")
    (sysctl-name "kern.hostname") (sysctl-name "kern.version"))
"""


def restrict(read: list[str], write: list[str]) -> None:
    rules = f"{_RULES}(allow file-read* {_under(read + write)})(allow file-write* {_under(write)})"
    problem = ctypes.c_char_p()
    if ctypes.CDLL(None).sandbox_init(rules.encode(), ctypes.c_uint64(0), ctypes.byref(problem)):
        raise OSError(errno.EPERM, f"macOS refused the sandbox ({problem.value!r})")


def _under(paths: list[str]) -> str:
    quoted = (json.dumps(os.path.realpath(path), ensure_ascii=False) for path in paths)
    return " ".join(f"(subpath {path})" for path in quoted)
