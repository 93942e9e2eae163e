"""The command that starts a worker."""

import json
import os
import sys
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parents[2]
_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    # A fork would lose these libraries' threads.
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
}
_SUPERVISE = "from freeze.executor.worker.supervisor import supervise\nsupervise(int(sys.argv[1]))"
# Empty packages stand in for the two whose __init__ loads what only the host needs.
_FROM_DISK = f"""import sys
for name, folder in ("freeze", ""), ("freeze.executor", "/executor"):
    sys.modules[name] = type(sys)(name)
    sys.modules[name].__path__ = [sys.argv[2] + folder]
{_SUPERVISE}"""

# Elsewhere freeze is not installed, so the worker's source comes first on its standard input.
_FROM_STDIN = f"""import json, os, sys
from importlib.machinery import ModuleSpec
data, size = b"", int(sys.argv[2])
while len(data) < size:
    data += os.read(0, size - len(data)) or sys.exit(1)
sources = json.loads(data)
class Sent:
    def find_spec(name, *_):
        return ModuleSpec(name, Sent, is_package=True) if name in sources else None
    def create_module(spec):
        return None
    def exec_module(module):
        exec(compile(sources[module.__name__], module.__name__, "exec"), vars(module))
sys.meta_path.insert(0, Sent)
{_SUPERVISE}"""
_SHARED_WITH_THE_HOST = (
    *("errors.py", "limits.py", "values/*.py", "executor/protocol.py"),
    *("guards/*.py", "convert/*.py"),  # for drafts and confined nodes
)


def local_command(memory_mb: int) -> list[str]:
    return [sys.executable, "-s", "-S", "-P", "-c", _FROM_DISK, str(memory_mb), str(_PACKAGE)]


def local_environment() -> dict[str, str]:
    inherited = ("TZ", "LD_LIBRARY_PATH", "PYTHONHOME", "TMPDIR")
    return _ENVIRONMENT | {name: os.environ[name] for name in inherited if name in os.environ}


def remote_command(memory_mb: int) -> list[str]:
    """The command for another machine. Write `sources()` to it before anything else."""
    return ["python3", "-P", "-c", _FROM_STDIN, str(memory_mb), str(len(sources()))]


def remote_environment() -> dict[str, str]:
    """With this machine's time zone, so that "today" is the same day there."""
    zone = os.environ.get("TZ") or str(Path("/etc/localtime").resolve()).partition("zoneinfo/")[2]
    return _ENVIRONMENT | ({"TZ": zone} if zone else {})


@cache
def sources() -> bytes:
    files = [file for pattern in _SHARED_WITH_THE_HOST for file in sorted(_PACKAGE.glob(pattern))]
    modules = {"freeze": "", "freeze.executor": ""}
    for file in [*files, *(_PACKAGE / "executor/worker").rglob("*.py")]:
        name = ".".join(file.relative_to(_PACKAGE.parent).with_suffix("").parts)
        modules[name.removesuffix(".__init__")] = file.read_text(encoding="utf-8")
    return json.dumps(modules).encode("ascii")
