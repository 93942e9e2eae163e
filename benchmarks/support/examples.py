"""The project's examples, each on books that nobody has used."""

import importlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES, GRAPHS = ROOT / "examples", ROOT / "graphs"


@contextmanager
def copy_of(name: str) -> Iterator[Path]:
    used = shutil.ignore_patterns(".*", "*.db", "graphs", "__pycache__")
    with tempfile.TemporaryDirectory() as scratch:
        yield shutil.copytree(EXAMPLES / name, Path(scratch, name), ignore=used)


@contextmanager
def opened(name: str) -> Iterator[tuple[ModuleType, Path]]:
    """The task's module, imported afresh from a copy, and that copy's folder."""
    with copy_of(name) as folder:
        sys.path.insert(0, str(folder))
        try:
            yield importlib.import_module(name), folder
        finally:
            sys.path.remove(str(folder))
            for file in folder.glob("*.py"):
                sys.modules.pop(file.stem, None)


@contextmanager
def payment_service(shop: ModuleType) -> Iterator[None]:
    command = [sys.executable, Path(shop.__file__).with_name("payments.py")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as service:
        try:
            os.environ["PAYMENTS_PORT"] = service.stdout.readline().partition("=")[2]
            yield
        finally:
            service.terminate()
