"""A process that has done the slow imports, and forks a child for each play of a recording."""

import gc
import json
import os
import signal
import subprocess
import sys
import threading
import traceback
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from freeze.errors import FreezeError
from freeze.testing.crashes.log import Log
from freeze.testing.crashes.playing import Stage

_PATIENCE_SECONDS = 120
_DIED = "The crash test's own process ended early. Any cause that it gave is above."
# Collecting during the imports would take time, and find nothing.
_SERVE = f"import gc; gc.disable(); import sys, {__name__} as it; it.serve(*sys.argv[1:])"


class WarmProcess:
    def __init__(self, folder: Path, task: str, *, hash_seed: int) -> None:
        self._one_at_a_time = threading.Lock()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _SERVE, folder, task],
            env=os.environ | {"PYTHONHASHSEED": str(hash_seed)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,  # Ctrl-C is for the judge, which then ends the whole group
        )

    def play(self, recording: Path, log: Log, *, kill_at: int = 0) -> None:
        """Play in a new process, which is killed at that boundary, counting from 1."""
        assert self._process.stdin and self._process.stdout
        killed_before = log.read("killed")
        request = json.dumps([str(recording.resolve()), str(log.folder.resolve()), kill_at])
        with self._one_at_a_time:
            with suppress(BrokenPipeError):  # it has left its reason on stdout
                print(request, file=self._process.stdin, flush=True)
            reply = json.loads(self._process.stdout.readline() or json.dumps(_DIED))
        if isinstance(reply, str):
            raise FreezeError(reply)
        if reply == -signal.SIGALRM:
            log.add("fault", f"The run did not end in {_PATIENCE_SECONDS} seconds.")
        elif reply != (0 if log.read("killed") == killed_before else -signal.SIGKILL):
            log.add("fault", f"The process ended with status {reply}.")

    def close(self) -> None:
        with suppress(OSError), self._process:
            os.killpg(self._process.pid, signal.SIGKILL)


def serve(folder: str, task: str) -> None:
    """Answer each request on stdin with its child's exit status, or all with one error."""
    # The user's code gets neither pipe.
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    try:
        stage = Stage(Path(folder), task)
    except FreezeError as error:
        print(json.dumps(str(error)), file=replies, flush=True)
        return
    stage.rehearse()
    gc.freeze()  # or a child's collector would copy every page
    gc.enable()
    for request in requests:
        if not (child := os.fork()):
            _play(stage, *json.loads(request))
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), file=replies, flush=True)


def _play(stage: Stage, recording: str, scratch: str, kill_at: int) -> NoReturn:
    try:
        signal.alarm(_PATIENCE_SECONDS)
        stage.play(Path(recording), Log(Path(scratch)), kill_at)
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)
