"""Only a whole, final answer counts, whoever asked. The replies are model-written."""

import pytest
from tests.agent.till import Heard, answer, py

import freeze
from freeze.model.fences import code_in, json_in
from freeze.model.forms import Form
from freeze.model.judgement import Judgement
from freeze.model.replies import Unusable
from freeze.runtime import Answer

MARKS = [
    ("<think>", "</think>"),
    ("Well. <Thinking>", "</Thinking>"),
    ('<reasoning effort="low">', "</reasoning>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<seed:think>", "</seed:think>"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|channel>thought", "<channel|>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
]
DRAFT = '\n```python\nship(9)\n```\n```json\n{"crates": 9}\n```\n'


@pytest.mark.parametrize(("start", "end"), MARKS)
def test_a_draft_in_a_thought_is_passed_over(start, end):
    for thought in (f"{start}{DRAFT}{end}", f"{DRAFT}No: two.{end} ", f"{DRAFT}```text\nx{end}"):
        assert code_in(thought + py("ship(2)")) == "ship(2)"
        assert json_in(thought + '{"crates": 2}') == [{"crates": 2}]


@pytest.mark.parametrize(("start", "end"), MARKS)
@pytest.mark.parametrize("read", [code_in, json_in])
def test_a_reply_with_nothing_but_a_draft_is_unusable(start, end, read):
    for reply in (start + DRAFT, start + DRAFT + end, DRAFT + start, f"{DRAFT}{start}No.{end}"):
        with pytest.raises(Unusable):
            read(reply)


def test_a_thought_does_not_end_with_one_inside_it():
    begun = f"<thinking>Hm. <reflection>No.</reflection>{DRAFT}"
    assert code_in(f"{begun}</thinking>{py('ship(2)')}") == "ship(2)"
    with pytest.raises(Unusable):
        code_in(begun)


def test_a_mark_in_the_answer_itself_is_text():
    said = {"a": "</think>", "b": ['"<think>']}
    assert json_in('<think>Hm.</think>{"a": "</think>", "b": ["\\"<think>"]}') == [said]
    assert code_in("I drop `<think>`.\n" + py("x.split('</think>')")) == "x.split('</think>')"


def test_of_two_answers_neither_is_taken():
    with pytest.raises(Unusable):
        json_in(f'Perhaps{DRAFT}No:\n{{"crates": 2}}')


class Load(Answer):
    answer: int


UNFINISHED = [
    freeze.Reply('{"answer": 9}', cut_off=True),
    '<think>\n```json\n{"answer": 9}\n```\n',
    '```json\n{"answer": 9}\n```\n</think>',
]


@pytest.mark.parametrize("first", UNFINISHED)
def test_a_graph_and_an_agent_ask_a_decision_again_in_the_same_words(first):
    graphs = Heard(first, '{"answer": 2}')
    judgement = Judgement("Ship.", {}, "How many?", Form(Load, {}), {"note": "Two."}, [])
    assert judgement.answer(lambda chat, _: graphs.complete(chat)) == {"answer": 2}
    code = py("final_answer(decide('How many?', int, note='Two.'))")
    agents = Heard(code, first, '{"answer": 2}')
    assert freeze.Agent(model=agents).run("Ship.").output == 2
    assert agents.last == graphs.last


def test_the_tool_calling_agent_makes_no_call_that_it_only_considered():
    model = Heard(f"So. [THINK]\n{answer(9)}", f"[THINK]\n{answer(9)}[/THINK]{answer(2)}")
    trace = freeze.Agent(model=model, tool_calling=True).run("Count.")
    assert (trace.output, "inside its reasoning" in trace.steps[0].error) == (2, True)
