"""Runs the real `freeze` command, without waiting for its imports each time."""

import multiprocessing
import os
import runpy
import subprocess
import tempfile
from pathlib import Path

# Each command gets a process of its own, forked from one that has done the slow imports.
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(
    [
        *("freeze.cli.running.runs", "freeze.journal.store.saver", "langgraph.graph", "pytest"),
        *("psycopg_pool", "temporalio.envconfig", "temporalio.worker"),
        *("freeze_compiler.pipeline", "freeze_review.page", "freeze_review.promotion.checks"),
    ]
)


class Forked:
    """The command, under way. It is killed on leaving the block."""

    def __init__(self, words, folder, environment):
        words = [str(word) for word in words]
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


def freeze_in(folder, *words, environment=os.environ):
    with Forked(words, Path(folder).resolve(), {**environment}) as forked:
        return forked.ended()
