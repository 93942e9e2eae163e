"""How soon the command starts, as a ratio to `import langgraph.graph`.

Each time is that of a whole process, with its bytecode cached, as in an installed package. The run
is of the weather example, which has no decision, on a new store.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import count
from pathlib import Path

from support.examples import GRAPHS, copy_of
from support.ratios import Ratio, in_turns, report

ROUNDS = 7
INPUTS = ["--input", 'cities=["Lisbon", "Rome", "Helsinki"]', "--input", "margin=6"]


def timed(folder: Path, *arguments: object) -> float:
    began = time.perf_counter()
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}")
    return time.perf_counter() - began


def main() -> int:
    with copy_of("weather") as folder, tempfile.TemporaryDirectory() as bytecode:
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = bytecode
        python, stores = partial(timed, folder), (f"{number}.db" for number in count())
        run = ("-m", "freeze", "run", GRAPHS / "weather", *INPUTS, "--store")
        python(*run, next(stores))  # fills the cache
        python("-m", "freeze", "--help")
        helping, baseline, running = in_turns(
            ROUNDS,
            lambda: python("-m", "freeze", "--help"),
            lambda: python("-c", "import langgraph.graph"),
            lambda: python(*run, next(stores)),
        )
    return report(
        [
            Ratio("seconds, `freeze --help` to the import", helping, baseline, 0.3),
            Ratio("seconds, `freeze run` to the import", running, baseline, 1.5),
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
