"""The judgements that stay with a model. Any of them can be replaced by plain code."""

from typing import Literal

from freeze.runtime import Answer, Example, decide


class EmailAnswer(Answer):
    email: str


def find_email(reply: str) -> EmailAnswer:
    """The author of the code marked this as a judgement."""
    return decide(
        EmailAnswer,
        "Which email address does the guest give?",
        evidence={"reply": reply},
        examples=FIND_EMAIL_EXAMPLES,
    )


class ConsentAnswer(Answer):
    consent: Literal["yes", "no", "only on a condition"]


def choose_consent(reply: str) -> ConsentAnswer:
    """The author of the code marked this as a judgement."""
    return decide(
        ConsentAnswer,
        "Does the guest agree to cancel?",
        evidence={"reply": reply},
        examples=CHOOSE_CONSENT_EXAMPLES,
    )


FIND_EMAIL_EXAMPLES = [
    Example(
        evidence={"reply": "Lars@example.com"}, answer={"email": "Lars@example.com"}
    ),
    Example(
        evidence={"reply": "It's ines@example.com"},
        answer={"email": "ines@example.com"},
    ),
    Example(
        evidence={"reply": "tom.okafor@example.org"},
        answer={"email": "tom.okafor@example.org"},
    ),
    Example(
        evidence={"reply": "I'm her brother, mine is arun@example.org"},
        answer={"email": "arun@example.org"},
    ),
]

CHOOSE_CONSENT_EXAMPLES = [
    Example(evidence={"reply": "Yes, please go ahead."}, answer={"consent": "yes"}),
    Example(
        evidence={"reply": "Yes, I see. In that case I would rather keep the room."},
        answer={"consent": "no"},
    ),
]
