"""The judgements that stay with a model. Any of them can be replaced by plain code."""

from typing import Literal

from freeze.runtime import Answer, Example, decide


class TreatmentAnswer(Answer):
    treatment: Literal["absorb", "reclaim"]


def choose_treatment(document: str) -> TreatmentAnswer:
    """The author of the code marked this as a judgement."""
    return decide(
        TreatmentAnswer,
        (
            "By the supplier's remarks, do we absorb the variance, as a cost "
            "that we brought on ourselves, or reclaim it?"
        ),
        evidence={"document": document},
        examples=CHOOSE_TREATMENT_EXAMPLES,
    )


CHOOSE_TREATMENT_EXAMPLES = [
    Example(
        evidence={
            "document": (
                "TOLLGATE MILL\n"
                "Weir Road, Aldermoor\n\n"
                "To Harbour Lane Bakery                       No. TM-2340\n"
                "Against delivery GR-0428                   12 March 2025\n\n"
                " Qty  Item                              Each        Line\n"
                "--------------------------------------------------------\n"
                "  55  Strong white flour, 16 kg        19.60    1,078.00\n"
                "  10  Spelt flour, 8 kg                16.20      162.00\n"
                "--------------------------------------------------------\n"
                "      Please pay                               £1,240.00\n\n"
                "Remarks\n"
                "The usual white was gone, so we sent the organic at 19.60, as "
                "you chose on the phone.\n"
            )
        },
        answer={"treatment": "absorb"},
    ),
    Example(
        evidence={
            "document": (
                "PENNY & WICK PACKAGING\n"
                "7 Ropewalk, Saltby Quay\n\n"
                "To Harbour Lane Bakery                       No. PW-5530\n"
                "Against delivery GR-0419                    6 March 2025\n\n"
                " Qty  Item                              Each        Line\n"
                "--------------------------------------------------------\n"
                "   8  Bread bags, 1000                 27.90      223.20\n"
                "   9  Cake boxes, 100                  34.15      307.35\n"
                "--------------------------------------------------------\n"
                "      Please pay                                 £530.55\n\n"
                "Remarks\n"
                "Four packs of cake boxes are out of stock. We have billed them "
                "now and hope to send them in May.\n"
            )
        },
        answer={"treatment": "reclaim"},
    ),
]
