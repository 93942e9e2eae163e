"""What is learnt, and what is refused."""

import random
from datetime import date, timedelta
from decimal import Decimal

import pytest
from tests.classifier.conftest import MESSAGES

from freeze.classifier.cases import case_of
from freeze.classifier.stored import Unfit


def ticket(number, message, amount=50, paid=50, tier="plain"):
    opened = date(2025, 1, 1) + timedelta(days=number)
    shown = {"id": number, "opened": opened, "message": message, "tier": tier}
    return case_of(
        {"ticket": shown, "amount": Decimal(amount), "paid": paid}, {"key": f"T-{number}"}
    )


def fit(answer, *, in_text=False):
    from freeze.classifier.fitting import fitted

    chance, logged = random.Random(1), []
    for number, (message, team) in enumerate(MESSAGES * 2):
        amount, paid = chance.randrange(1000), chance.randrange(1000)
        tier = "gold" if chance.random() < 0.025 else "plain"
        case = ticket(number, message, amount, paid, tier)
        if in_text:
            case = ticket(number, f"{message} It cost £{amount}.00.")
        logged.append((case, {"team": answer(team, amount, paid, tier)}))
    return fitted(logged, model="words", agreement=0.9, may_give=bool)


@pytest.mark.parametrize(
    ("answer", "in_text", "blamed"),
    [
        (lambda team, amount, *_: amount > 500, False, "amount"),
        (lambda team, amount, *_: "manager" if amount > 975 else team, False, "amount"),
        (lambda team, amount, *_: "manager" if amount > 975 else team, True, "ticket.message"),
        (lambda team, amount, *_: team == "billing" and amount > 100, True, "ticket.message"),
        (lambda team, amount, paid, _: team * (paid - amount < 750), False, "compares with paid"),
        (lambda team, *facts: "manager" if "gold" in facts else team, False, "ticket.tier"),
    ],
)
def test_an_answer_that_rests_on_more_than_wording_is_refused(answer, in_text, blamed):
    with pytest.raises(Unfit, match=f"rest on .*{blamed}"):
        fit(answer, in_text=in_text)


def test_facts_with_no_bearing_only_hold_it_to_what_it_has_seen():
    layout, message = fit(lambda team, *_: team)["layout"], MESSAGES[0][0]
    assert layout.texts == ["ticket.message"]
    assert layout.covers(ticket(5000, message))  # ids and days move on
    assert not layout.covers(ticket(1, message, amount=20_000))
    assert not layout.covers(ticket(1, message, amount=-5))
    assert not layout.covers(ticket(1, message, amount="NaN"))
    assert not layout.covers(ticket(1, message, paid="not yet"))
    assert not layout.covers(ticket(1, message, tier="staff"))
    assert not layout.covers(ticket(1, f"{message} It cost 9,000."))
    assert not layout.covers(ticket(1, message) | {"ticket.flagged": [True]})
    assert not layout.covers(ticket(1, None))


def test_answers_that_the_text_does_not_explain_give_no_threshold():
    chance = random.Random(2)
    with pytest.raises(Unfit, match="no threshold"):
        fit(lambda *_: chance.random() < 0.5)


def test_a_rare_answer_is_not_given_up_for_the_average():
    import numpy as np

    from freeze.classifier.fitting import _threshold

    chances, labels = np.linspace(1, 0.6, 1000), np.zeros(1000, int)
    labels[-100::10] = 1
    assert _threshold(chances, labels, labels == 1, np.bincount(labels), 0.96) > chances[-80]
