"""One process's part in a stream. It may be told where to die."""

import os
import runpy
from pathlib import Path

import freeze

folder, store, numbers, event, environment = globals()["given"]
os.environ.update(environment)
world = runpy.run_path(str(Path(__file__).with_name("worlds.py")))["Meters"](folder)
world.die_at(event)
world.stream(freeze.learn(world.task, world, store, explore=3, agreements=3), numbers)
with (folder / "drafting").open("a") as file:
    file.write("x" * world.drafting)
