import multiprocessing
import os
import runpy
import shlex
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

# Each command gets a process of its own, forked from one that has done the slow imports.
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(
    [
        *("freeze.cli.running.runs", "freeze.journal.store.saver", "langgraph.graph", "pytest"),
        *("psycopg_pool", "temporalio.envconfig", "temporalio.worker"),
        *("freeze_compiler.backend", "freeze_review.promotion.checks"),
    ]
)


class Forked:
    """The command, under way. It is killed on leaving the block."""

    def __init__(self, words, folder, environment):
        self._words, self._scratch = words, tempfile.TemporaryDirectory()
        self.stdout, self.stderr = (Path(self._scratch.name, name) for name in ("out", "err"))
        self.stdout.touch()
        self.stderr.touch()
        command = (words, folder, environment, self.stdout, self.stderr)
        launcher = str(Path(__file__).parent / "launch.py")
        self.process = FORKS.Process(target=runpy.run_path, args=(launcher, {"command": command}))

    def __enter__(self):
        self.process.start()
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.join()
        self._scratch.cleanup()

    def ended(self):
        self.process.join()
        printed = self.stdout.read_text(), self.stderr.read_text()
        return subprocess.CompletedProcess(self._words, self.process.exitcode, *printed)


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
            with Forked(shlex.split(line), office, keyless) as forked:
                done = forked.ended()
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
