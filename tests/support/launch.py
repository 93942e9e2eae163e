"""Makes a freshly forked process into the `freeze` command. commands.py supplies `command`."""

import gc
import os
import sys

from freeze.cli import main


def launch(words, folder, environment, stdout, stderr):
    gc.freeze()  # or the collector would copy every page
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for descriptor, path in enumerate([os.devnull, stdout, stderr]):
        os.dup2(os.open(path, os.O_RDWR), descriptor)
    sys.argv = ["freeze", *words]
    main()


launch(*globals()["command"])
