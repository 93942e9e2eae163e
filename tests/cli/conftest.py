import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture
def office(tmp_path):
    """A working folder with a task, its graph and recorded replies."""
    return shutil.copytree(Path(__file__).parent / "office", tmp_path / "office")


@pytest.fixture
def command(office):
    """Runs the real command in the office, with no API key, and allows no traceback."""

    def run(line, *, code=0, stdin=subprocess.DEVNULL, **variables):
        keyless = {name: value for name, value in os.environ.items() if "API_" not in name}
        done = subprocess.run(
            [sys.executable, "-P", "-m", "freeze", *shlex.split(line)],
            cwd=office,
            env=keyless | variables,
            stdin=stdin,
            capture_output=True,
            text=True,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == code, done.stdout + done.stderr
        return done

    return run


@pytest.fixture
def paid(office):
    file = office / "paid.txt"
    return lambda: file.read_text(encoding="utf-8").splitlines() if file.exists() else []
