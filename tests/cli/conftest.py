import os
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from tests.support.commands import Forked, freeze_in


@pytest.fixture
def background(office):
    """Starts the real command in the office, and does not wait for it."""
    with ExitStack() as running:
        yield lambda line: running.enter_context(Forked(shlex.split(line), office, {**os.environ}))


@pytest.fixture
def office(tmp_path):
    """A working folder with a task, its graph and recorded replies."""
    return shutil.copytree(Path(__file__).parent / "office", tmp_path / "office")


@pytest.fixture
def command(office):
    """Runs the real command in the office, with no API key, and allows no traceback."""

    def run(line, *, code=0, stdin=None, **variables):
        keyless = {name: value for name, value in os.environ.items() if "API_" not in name}
        if stdin is None and not variables:
            done = freeze_in(office, *shlex.split(line), environment=keyless)
        else:  # Python reads these as it starts
            done = subprocess.run(
                [sys.executable, "-P", "-m", "freeze", *shlex.split(line)],
                cwd=office,
                env=keyless | variables,
                stdin=stdin or subprocess.DEVNULL,
                capture_output=True,
                text=True,
            )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == code, done.stdout + done.stderr
        return done

    return run


@pytest.fixture
def warm_mypy(office, tmp_path_factory):
    """One cache for all promotions, since a first check of types is most of their cost."""
    (cache := tmp_path_factory.getbasetemp() / "mypy").mkdir(exist_ok=True)
    (office / ".freeze").mkdir(exist_ok=True)
    (office / ".freeze" / "mypy").symlink_to(cache)


@pytest.fixture
def paid(office):
    file = office / "paid.txt"
    return lambda: file.read_text(encoding="utf-8").splitlines() if file.exists() else []
