"""The judgements that stay with a model. Any of them can be replaced by plain code."""

from typing import Literal

from freeze.runtime import Answer, Example, decide, only_if


class RemarkAnswer(Answer):
    next: Literal["refuse_delivery", "shelve_parcel"]
    message: str = only_if(next="refuse_delivery")


def judge_remark(remark: str | None) -> RemarkAnswer:
    return decide(
        RemarkAnswer,
        "Which action does the remark call for?",
        evidence={"remark": remark},
        examples=[
            Example(
                evidence={"remark": "The pallet tipped over and two boxes are leaking."},
                answer={"next": "refuse_delivery", "message": "Two boxes arrived leaking."},
            ),
            Example(
                evidence={"remark": "Came to the side gate, an hour late."},
                answer={"next": "shelve_parcel"},
            ),
        ],
    )


class ShelfAnswer(Answer):
    shelf: str


def choose_shelf(contents: str, shelves: list[str]) -> ShelfAnswer:
    return decide(
        ShelfAnswer,
        "Which shelf suits this parcel?",
        evidence={"contents": contents},
        options={"shelf": shelves},
        examples=[
            Example(evidence={"contents": "Salted butter"}, answer={"shelf": "chilled"}),
            Example(evidence={"contents": "Rye flour"}, answer={"shelf": "dry"}),
        ],
    )
