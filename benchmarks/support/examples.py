"""The project's examples, each on books that nobody has used."""

import dataclasses
import functools
import importlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import freeze
from support.models import Always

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


class Instant(NamedTuple):
    """The refunds example, with tools and a model that answer at once."""

    answers: dict[str, Callable[..., Any]]
    tools: list[freeze.Tool]
    model: Always

    def load(self, store: Path) -> Any:
        return freeze.load(GRAPHS / "refunds", self.tools, self.model, store)


@contextmanager
def instant_refunds(total: str = "54.00") -> Iterator[Instant]:
    with opened("refunds") as (shop, _):
        answers = {
            "read_ticket": lambda ticket_id: shop.Ticket(f"A-{ticket_id}", "It came broken."),
            "find_order": lambda order_id: shop.Order(f"Jug {order_id}", Decimal(total)),
            "list_refunds": lambda order_id: [shop.Refund(f"RF-{order_id}", Decimal("9.00"))],
            "refund": lambda order_id, amount, idempotency_key: "RF-507",
            "close_ticket": lambda ticket_id, outcome: "closed",
        }
        tools = [
            dataclasses.replace(tool, function=functools.wraps(tool.function)(answers[tool.name]))
            for tool in shop.task.tools
        ]
        yield Instant(answers, tools, Always('{"action": "refund"}'))


@contextmanager
def payment_service(shop: ModuleType) -> Iterator[None]:
    command = [sys.executable, Path(shop.__file__).with_name("payments.py")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as service:
        try:
            os.environ["PAYMENTS_PORT"] = service.stdout.readline().partition("=")[2]
            yield
        finally:
            service.terminate()
