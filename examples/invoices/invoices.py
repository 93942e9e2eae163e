"""A bakery reconciles its suppliers' invoices with what its ledger says was delivered."""

from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Literal

from ledger import open_ledger

import freeze

INBOX = Path(__file__).resolve().parent / "inbox"


@dataclass
class ReceivedGoods:
    item: str
    quantity: int
    unit_price: Decimal


@dataclass
class Delivery:
    number: str
    supplier: str
    goods: list[ReceivedGoods]


@freeze.tool(effect="read")
def open_document(invoice: str) -> str:
    """The invoice with this number, as its supplier sent it."""
    documents = {path.stem: path for path in INBOX.glob("*.txt")}
    if invoice not in documents:
        raise LookupError(f"The inbox has no invoice {invoice!r}.")
    return documents[invoice].read_text(encoding="utf-8")


@freeze.tool(effect="read")
def find_delivery(number: str) -> Delivery:
    """What we counted in at the door, at the prices we had agreed."""
    with open_ledger() as ledger:
        rows = ledger.execute(
            "SELECT supplier, item, quantity, unit_price FROM deliveries"
            " JOIN received ON delivery = number WHERE number = ? ORDER BY received.rowid",
            [number],
        ).fetchall()
    if not rows:
        raise LookupError(f"The ledger has no delivery {number!r}.")
    goods = [ReceivedGoods(item, quantity, Decimal(price)) for _, item, quantity, price in rows]
    return Delivery(number, rows[0]["supplier"], goods)


@freeze.tool(effect="read")
def days_to_pay(supplier: str) -> int:
    """How many days of credit this supplier gives us."""
    with open_ledger() as ledger:
        row = ledger.execute("SELECT * FROM suppliers WHERE name = ?", [supplier]).fetchone()
    if row is None:
        raise LookupError(f"The ledger has no supplier {supplier!r}.")
    return int(row["days_to_pay"])


@freeze.tool(effect="write")
def post_payable(invoice: str, delivery: str, amount: Decimal, *, idempotency_key: str) -> str:
    """Enter what an invoice asks us to pay. An invoice can be posted only once."""
    with open_ledger() as ledger:
        ledger.execute(
            "INSERT INTO payables VALUES (?, ?, ?, ?) ON CONFLICT (idempotency_key) DO NOTHING",
            [invoice, delivery, f"{amount:.2f}", idempotency_key],
        )
    return "posted"


@freeze.tool(effect="write")
def book_variance(
    invoice: str, amount: Decimal, treatment: Literal["absorb", "reclaim"], *, idempotency_key: str
) -> str:
    """Account for a posted invoice's variance: absorb it as our cost, or reclaim it."""
    with open_ledger() as ledger:
        ledger.execute(
            "INSERT INTO variances VALUES (?, ?, ?, ?) ON CONFLICT (idempotency_key) DO NOTHING",
            [invoice, f"{amount:.2f}", treatment, idempotency_key],
        )
    return "booked"


task = freeze.Task(
    "Reconcile invoice {invoice} with the delivery that it names. Post the sum that it asks us to "
    "pay. The delivery is worth quantity times unit price, added up over its goods. If the sum "
    "asked is not what the delivery is worth, also book the variance (asked minus worth), going "
    "by the supplier's remarks: absorb a cost that we brought on ourselves, reclaim any other. "
    "Answer with the variance.",
    tools=[open_document, find_delivery, days_to_pay, post_payable, book_variance],
)
