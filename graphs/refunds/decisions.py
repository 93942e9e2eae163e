"""The judgements that stay with a model. Any of them can be replaced by plain code."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any, Literal

from freeze.runtime import Answer, Example, decide


class ActionAnswer(Answer):
    action: Literal["close_ticket", "refund"]


def choose_action(
    order: Mapping[str, Any], refunds: list[Any], ticket: Mapping[str, Any]
) -> ActionAnswer:
    """No rule in the task or in the runs' code chooses the way: close_ticket or
    refund.
    """
    return decide(
        ActionAnswer,
        "Choose what to do: close_ticket or refund.",
        evidence={"order": order, "refunds": refunds, "ticket": ticket},
        examples=CHOOSE_ACTION_EXAMPLES,
    )


CHOOSE_ACTION_EXAMPLES = [
    Example(
        evidence={
            "order": {"item": "Digital scales", "total": Decimal("21.99")},
            "refunds": [],
            "ticket": {
                "order_id": "A-7292",
                "message": (
                    "My toddler dropped the scales in the bath and now they only "
                    "show 888. Refund?"
                ),
            },
        },
        answer={"action": "close_ticket"},
    ),
    Example(
        evidence={
            "order": {"item": "Walnut chopping board", "total": Decimal("62.40")},
            "refunds": [],
            "ticket": {
                "order_id": "A-7219",
                "message": (
                    "I ordered walnut. The packing slip says walnut. What you sent "
                    "is a plastic board."
                ),
            },
        },
        answer={"action": "refund"},
    ),
]
