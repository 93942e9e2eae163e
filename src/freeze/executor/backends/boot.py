"""The command that starts a worker."""

import os
import sys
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


def local_command(memory_mb: int) -> list[str]:
    return [sys.executable, "-s", "-S", "-P", "-c", _FROM_DISK, str(memory_mb), str(_PACKAGE)]


def local_environment() -> dict[str, str]:
    inherited = ("TZ", "LD_LIBRARY_PATH", "PYTHONHOME")
    return _ENVIRONMENT | {name: os.environ[name] for name in inherited if name in os.environ}
