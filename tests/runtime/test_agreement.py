import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

import freeze
from freeze.cli import _app
from freeze.testing.agreement import put_to, recorded_decisions

REFUNDS = Path(__file__).parents[2] / "graphs/refunds"


@pytest.fixture(scope="module")
def recorded():
    return recorded_decisions(REFUNDS)


def test_a_like_case_takes_a_decisions_place_among_its_own_examples(recorded, judge):
    assert len(recorded) > 1
    for one in recorded:
        model = judge(one.answer)
        assert put_to(model, one, recorded).outcome == "agrees"
        [(chat, _)] = model.asked
        message = json.dumps(one.judgement.evidence["ticket"]["message"])
        assert [said for said in chat if message in said["content"]] == chat[-1:]
        answers = [json.loads(said["content"]) for said in chat if said["role"] == "assistant"]
        assert answers == [each.answer for each in one.judgement.examples]


def test_other_answers_are_told_apart(recorded, judge):
    refund = next(one for one in recorded if one.answer == {"action": "refund"})
    assert put_to(judge({"action": "close_ticket"}), refund, recorded).outcome == "differs"
    assert put_to(judge({"action": None}), refund, recorded).outcome == "defers"
    assert put_to(judge("Hm.", "Well.", "So."), refund, recorded).outcome == "defers"
    assert put_to(judge("Hm.", refund.answer), refund, recorded).outcome == "agrees"
    with pytest.raises(freeze.ModelUnavailable):
        put_to(judge("Hm."), refund, recorded)


def test_a_model_that_is_asked_twice_defers_where_it_wavers(recorded, judge):
    one = next(one for one in recorded if one.answer == {"action": "refund"})
    wavering = judge({"action": "close_ticket"}, one.answer, ask_twice=True)
    verdict = put_to(wavering, one, recorded)
    assert verdict.outcome == "defers"
    assert '"close_ticket" and then "refund"' in verdict.fault
    message = json.dumps(one.judgement.evidence["ticket"]["message"])
    assert wavering.asked[1][0][-1]["content"].count(message) == 1


def test_a_free_text_is_not_marked(folder, judge):
    recorded = recorded_decisions(folder)
    [refusal] = [one for one in recorded if one.answer.get("message")]
    reworded = judge(refusal.answer | {"message": "Take it back."})
    assert put_to(reworded, refusal, recorded).outcome == "agrees"


def test_the_command_counts_and_fails_on_a_difference(recorded, judge, monkeypatch):
    always = judge(*[{"action": "refund"}] * len(recorded))
    monkeypatch.setattr("freeze.model.naming.named_model", lambda name: always)
    done = CliRunner().invoke(_app, ["test", str(REFUNDS), "--model", "m"])
    assert done.exit_code == 1
    assert "ActionAnswer, 8 times: agrees on 5, differs on 3." in done.output
    assert done.output.count("recorded: action='close_ticket'\n  answered: action='refund'") == 3
