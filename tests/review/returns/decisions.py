from typing import Literal

from freeze.runtime import Answer, decide


class ReasonAnswer(Answer):
    reason: Literal["faulty", "unwanted"]


def choose_reason(note: str) -> ReasonAnswer:
    return decide(ReasonAnswer, "Why was it sent back?", evidence={"note": note})
