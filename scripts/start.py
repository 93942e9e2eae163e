"""Make .venv, install freeze into it, then run the demo or the tests.

python3 scripts/start.py demo [options of `freeze demo`]
python3 scripts/start.py test [options of pytest]
"""

# Old Pythons must be able to parse this file, to be told that they are too old.
import hashlib
import importlib.util
import os
import subprocess
import sys
from pathlib import Path

OLDEST_PYTHON = (3, 11)
ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
INSTALLS = {"demo": ".", "test": ".[dev]"}
MODULES = {"demo": ["freeze", "demo"], "test": ["pytest"]}


def succeeds(*command: object) -> bool:
    try:
        return subprocess.call([str(word) for word in command], cwd=str(ROOT)) == 0
    except OSError:
        return False


def make_venv() -> None:
    if succeeds(PYTHON, "-c", "import pip"):
        return
    if not all(importlib.util.find_spec(name) for name in ("venv", "ensurepip")):
        sys.exit(
            "This Python cannot make a virtual environment: it lacks venv or ensurepip. "
            "On Debian or Ubuntu, run `sudo apt install python3-venv`, then try again."
        )
    print("Making .venv", file=sys.stderr)
    if not succeeds(sys.executable, "-m", "venv", VENV):
        sys.exit("Could not make .venv. Mend the cause above, delete .venv and try again.")


def install(action: str) -> None:
    """Install what the action needs, unless that was done for this very pyproject.toml."""
    stamp = VENV / ("installed-for-" + action)
    wanted = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print("Installing freeze into .venv, which can take a few minutes", file=sys.stderr)
    pip = [PYTHON, "-m", "pip", "--disable-pip-version-check", "--quiet"]
    if not succeeds(*pip, "install", "--editable", INSTALLS[action]):
        sys.exit("pip could not install freeze. Mend the cause above and try again.")
    stamp.write_text(wanted)


def main() -> int:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(
            "freeze needs Python 3.11 or newer, and this is " + sys.version.split()[0] + ". "
            "Run this script with a newer one, such as python3.12."
        )
    if len(sys.argv) < 2 or sys.argv[1] not in INSTALLS:
        sys.exit(__doc__)
    action, *options = sys.argv[1:]
    make_venv()
    install(action)
    command = [str(PYTHON), "-m", *MODULES[action], *options]
    return subprocess.call(command, cwd=str(ROOT) if action == "test" else None)


if __name__ == "__main__":
    sys.exit(main())
