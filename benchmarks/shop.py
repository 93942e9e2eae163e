"""The refunds example, as the benchmarks use it."""

import importlib
import shutil
import sys
from pathlib import Path
from types import ModuleType

import freeze

ROOT = Path(__file__).resolve().parent.parent
GRAPH = ROOT / "graphs" / "refunds"


def open_shop(scratch: Path) -> ModuleType:
    """The task's module, imported from a copy of the example whose books are new."""
    used = shutil.ignore_patterns(".*", "*.db", "graphs", "__pycache__")
    sys.path.insert(
        0, str(shutil.copytree(ROOT / "examples/refunds", scratch / "shop", ignore=used))
    )
    return importlib.import_module("refunds")


class AlwaysRefund:
    """A model that answers at once."""

    def complete(self, messages: object, *, schema: object = None) -> freeze.Reply:
        return freeze.Reply('{"action": "refund"}')
