"""The search as an author among others: it fills holes, spells exactly, and never crashes."""

from dataclasses import replace

import pytest
from tests.compiler.workshop import World, explore, read, write

import freeze
from freeze.trace import Call, Step
from freeze_compiler.evidence.runs import gather
from freeze_compiler.propose import induce


class Shop(World):
    @read
    def list_sales(self, code: str) -> list[dict]:
        """The sales of a product."""
        return []

    @write
    def register(self, label: str | float) -> str:
        """Register a label."""
        return "Registered."


@pytest.fixture(scope="module")
def runs():
    """Makes the evidence of runs that typed each call, from their inputs and calls."""
    trace = explore("Register {code}.", Shop(), {"code": "a"}, "final_answer('done')")

    def made(*cases, code="", task=trace.task):
        steps = ((name, (Step("", code, calls=tuple(calls)),)) for name, *calls in cases)
        return gather(replace(trace, task=task, inputs={"code": x}, steps=own) for x, own in steps)

    return made


def registered(label):
    return Call("register", {"label": label}, "Registered.")


def sales(code, rows):
    return Call("list_sales", {"code": code}, rows)


def value_of(code, variables):
    *before, last = code.splitlines()
    exec("\n".join(before), variables)
    return eval(last, variables)


def offers(*prices):
    return [{"offer_id": f"F{price}", "price": price} for price in prices]


def test_a_hole_is_filled_from_the_variables_at_hand_and_hides_none(runs):
    evidence = runs(*[(x,) for x in "abcd"], task="Take the offer for {code} at the lowest price.")
    prices = [(7, 3, 9), (2, 8, 5), (6, 4, 1), (12, 11, 13)]
    cases = dict(zip((run.name for run in evidence.runs), prices, strict=True))
    at_hand = {run: {"offers": offers(*own), "least": "kept"} for run, own in cases.items()}
    wanted = {run: f"F{min(own)}" for run, own in cases.items()}
    code = induce.explain(evidence, wanted, at_hand)
    assert value_of(code, variables := {"offers": offers(30, 20, 40), "least": "kept"}) == "F20"
    assert variables["least"] == "kept"
    assert induce.explain(evidence, {run: run[::-1] for run in cases}, at_hand) is None


@pytest.mark.parametrize(
    ("labels", "new"),
    [
        ({"ab": "AB", "cd": "CD", "EF": "EF", "GH": "GH", "IJ": "IJ"}, "KL"),
        ({"ab": "ab", "cd": "cd", "ef": "ef", "gh": "gh", "ij": "Ij"}, "kl"),
        ({"ebay": "eBay", "ipod": "iPod", "paypal": "PayPal", "mcrae": "McRae"}, None),
    ],
    ids=["some were upper already", "one run spelt it otherwise", "no rule"],
)
def test_letter_case_is_repeated_exactly_or_left_to_a_model(runs, labels, new):
    (draft,) = induce.drafts(runs(*[(code, registered(x)) for code, x in labels.items()]))
    assert bool(draft.reasons) == (new is None)
    if new:
        shop = Shop()
        exec(draft.source, {"register": shop.register, "code": "kl", "final_answer": str})
        assert shop.written == [("register", new)]


@pytest.mark.parametrize(("cents", "rounds"), [(0.25, False), (0.1234, True)])
def test_a_total_is_rounded_only_if_a_run_was(runs, cents, rounds):
    amounts = {code: [n + cents, 3 * n + 14.5, 7.25] for n, code in enumerate("abcd", 2)}
    cases = (
        (code, sales(code, [{"amount": x} for x in own]), registered(round(sum(own), 2)))
        for code, own in amounts.items()
    )
    (draft,) = induce.drafts(runs(*cases))
    assert ("sum(" in draft.source, "round(" in draft.source) == (True, rounds)


def test_a_round_number_of_rows_that_every_run_had_is_no_full_page(runs):
    rows = {code: [{"amount": n * k} for k in range(500)] for n, code in enumerate("abc", 2)}
    cases = (
        (code, sales(code, own), registered(sum(row["amount"] for row in own)))
        for code, own in rows.items()
    )
    (draft,) = induce.drafts(runs(*cases))
    assert (len(draft.answers), draft.reasons) == (3, {})


def test_deep_code_is_passed_over_and_a_run_too_long_to_search_is_refused(runs):
    deep = "label = " + " + ".join(["code"] * 900)
    assert induce.drafts(runs(*[(x, registered(x)) for x in "abc"], code=deep))
    with pytest.raises(freeze.CompileError, match="too long"):
        induce.drafts(runs(("a", *[registered("a")] * 200)), budget=0)


def test_no_condition_lists_the_inputs_of_some_runs(runs):
    task = "It is 2031-11-05. If the gauge is past {code}, register it."
    cases = [("11",), ("05",), ("7", registered("7")), ("40", registered("40"))]
    (draft,) = induce.drafts(runs(*cases, task=task))
    assert '"11"' not in draft.source and draft.reasons


def test_one_call_does_not_show_that_a_date_is_always_tomorrow(runs):
    task = "It is 2031-11-05. Register {code} if it has no sales."
    cases = [(day, sales(day, [{"amount": 4}])) for day in ("Monday", "Friday")]
    cases.append(("Thursday", sales("Thursday", []), registered("2031-11-06")))
    (draft,) = induce.drafts(runs(*cases, task=task))
    assert "timedelta" not in draft.source and draft.reasons
