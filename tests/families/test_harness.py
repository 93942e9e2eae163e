"""The scores mean something only if the runs solve their tasks and the judge tells them apart."""

import json

import pytest
from tests.families.family import Case, load, paths
from tests.families.score import record
from tests.families.stand_in import StandIn

import freeze


@pytest.mark.parametrize("name", paths())
def test_a_family_has_five_runs_and_new_inputs(name):
    """That each run solves its task is checked as it is recorded, for test_scores.py."""
    family = load(name)
    assert len(family.runs) == 5
    assert not [inputs for inputs, _ in family.runs if inputs in family.unseen]
    ideals = [Case(family, inputs) for inputs in family.unseen]
    assert len({repr((case.ideal.changes, case.answer)) for case in ideals}) >= 5


def test_a_recorded_run_that_skips_the_work_is_refused():
    family = load("calls/renew_loans")
    del family.runs[0][1][-2]
    with pytest.raises(AssertionError, match="L3921"):
        record(family)


def test_outcomes_follow_the_writes_the_answer_and_the_status():
    family = load("calls/renew_loans")
    case = Case(family, family.runs[4][0])
    assert case.world.set_due_date("L3598", "soon").startswith("Bad date")
    assert case.outcome("done", "ok") == "wrong"
    assert case.outcome("needs_model", None) == "deferred"
    assert case.outcome("failed", None) == "crashed"

    case.world.set_due_date("L3598", due="2025-03-20")
    assert case.outcome("done", "ok") == "right"
    assert case.outcome("done", "no") == "wrong"
    assert case.outcome("needs_model", None) == "deferred"

    case.world.set_due_date("L3598", due="2025-03-20")
    assert case.outcome("done", "ok") == case.outcome("needs_model", None) == "wrong"


def ask(model, prompt, **fields):
    schema = {"properties": fields, "required": list(fields)}
    return json.loads(model.complete([{"role": "user", "content": prompt}], schema=schema).text)


def test_the_stand_in_judges_the_last_text_shown_and_nothing_else():
    model = StandIn({"It's dark.": {"trade": "electrician"}, "A drip.": {"trade": "plumber"}})
    trade = {"anyOf": [{"enum": ["plumber", "electrician"]}, {"type": "null"}]}
    assert ask(model, 'A drip.\n"It\'s\ndark."', trade=trade) == {"trade": "electrician"}
    with pytest.raises(freeze.ModelUnavailable):
        ask(model, "A draught.", trade=trade)
    with pytest.raises(freeze.ModelUnavailable):
        ask(model, "A drip.", trade=trade, due={"type": "string"})
    with pytest.raises(freeze.ModelUnavailable):
        model.complete([{"role": "user", "content": "A drip."}])


def test_the_stand_in_lists_every_place():
    model = StandIn({}, places=["rack A", "rack B"])
    assert ask(model, "Where?", spots={"type": "array"}) == {"spots": ["rack A", "rack B"]}
