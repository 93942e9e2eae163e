"""The cases of unseen_decisions.toml, as the examples' graphs would be given them."""

import tomllib
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

_INVOICE = """\
FENWICK PROVISIONS
3 Canal Side, Aldermoor

To Harbour Lane Bakery                       No. FP-{number}
Against delivery GR-{number}                   18 March 2025

 Qty  Item                              Each        Line
--------------------------------------------------------
  12  Rolled oats, 10 kg               14.50      174.00
   1  {item:31}{price:>7}{price:>12}
--------------------------------------------------------
      Please pay                                 £{total}

Remarks
{text}
"""


def unseen(name: str) -> Iterator[tuple[dict[str, Any], dict[str, Any], str]]:
    """The inputs, the evidence and the right answer of each case."""
    cases = tomllib.loads(Path(__file__).with_name("unseen_decisions.toml").read_text("utf-8"))
    for answer, own in cases[name].items():
        for number, (item, price, text) in enumerate(own, 7300):
            if name == "refunds":
                ticket = {"order_id": f"A-{number}", "message": text}
                evidence = {"order": {"item": item, "total": Decimal(price)}, "refunds": []}
                yield {"ticket_id": f"T-{number}"}, evidence | {"ticket": ticket}, answer
            else:
                parts = {"item": item, "price": price, "total": 174 + Decimal(price), "text": text}
                document = _INVOICE.format(number=number, **parts)
                yield {"invoice": f"FP-{number}"}, {"document": document}, answer
