from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

import pytest

from freeze import Agent, ModelUnavailable, ScriptedModel, Task, Trace, tool
from freeze.errors import DefinitionError, InputError
from freeze.model.fences import code_in
from freeze.model.replies import Unusable
from freeze.trace import Call, Place


@dataclass
class Order:
    total: Decimal
    items: list[str]


class Shop:
    def __init__(self):
        self.refunds = []
        self.tools = [tool(self.find, effect="read"), tool(self.refund), tool(self.paid, "read")]

    def find(self, order_id: str, view: Literal["short", "full"] = "short") -> Order:
        """The order with this id."""
        if order_id != "A1":
            raise LookupError(f"no order {order_id}")
        return Order(Decimal("7.50"), ["cup"])

    def refund(self, amount: Decimal, note: str = "", *, idempotency_key: str) -> str:
        self.refunds.append(amount)
        return f"R{len(self.refunds)}"

    def paid(self) -> list[Decimal]:
        return self.refunds


class Listener(ScriptedModel):
    """Replies with each piece of code in turn, and keeps the last conversation."""

    def __init__(self, *codes):
        super().__init__([f"Next.\n```python\n{code}\n```" for code in codes])

    def complete(self, messages, *, schema=None):
        self.heard = [message["content"] for message in messages]
        return super().complete(messages, schema=schema)


@pytest.fixture
def shop():
    return Shop()


def explore(shop, *codes, task="Refund {order_id}.", **options):
    model = Listener(*codes)
    trace = Agent(tools=shop.tools, model=model, **options).run(task, inputs={"order_id": "A1"})
    return trace, model.heard


REFUND = ("order = find(order_id)\nprint(order.items)", "final_answer(refund(order.total))")


def test_a_run_is_recorded(shop, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    trace, heard = explore(shop, *REFUND)
    assert (trace.status, trace.output, trace.error) == ("done", "R1", None)
    assert (trace.task, trace.model, trace.model_calls) == ("Refund {order_id}.", "scripted", 2)
    order = {"total": Decimal("7.50"), "items": ["cup"]}
    assert trace.steps[0].calls == (
        Call("find", {"order_id": "A1"}, order, None, Place(1, 8, 1, 22)),
    )
    assert (trace.steps[0].code, trace.steps[0].printed) == (REFUND[0], "['cup']\n")
    assert "['cup']" in heard[-1]
    assert list(tmp_path.iterdir()) == []
    assert Trace.load(trace.save(tmp_path)) == trace
    assert explore(Shop(), *REFUND)[0].id == trace.id


def test_the_prompt_shows_tools_and_inputs(shop):
    _, (system, task) = explore(shop, "final_answer(1)")
    signature = "def find(order_id: str, view: Literal['short', 'full'] = 'short') -> Order:"
    assert f'{signature}  # read\n    """The order with this id."""' in system
    assert "total: Decimal\n    items: list[str]" in system
    assert "idempotency_key" not in system
    assert "Refund A1." in task
    assert "order_id = 'A1'" in task


def test_each_run_has_new_variables():
    agent = Agent(model=Listener("x = 41\nfinal_answer(x)", "print(x)"), max_steps=1)
    assert agent.run("Count.").output == 41
    second = agent.run("Count.")
    assert second.steps[0].error.startswith("NameError")
    assert second.status == "max_steps"


def test_variables_are_kept_between_runs_only_when_asked():
    model = Listener("x = 41\nfinal_answer(x)", "final_answer(x + n)", "final_answer(x)")
    agent = Agent(model=model, max_steps=1)
    with agent.keeping_variables() as keeper:
        keeper.run("Count.")
        assert keeper.run("Add {n}.", {"n": 1}).output == 42
        assert "Earlier tasks set these variables: x." in model.heard[-1]
    assert agent.run("Count.").steps[0].error.startswith("NameError")


def test_a_later_change_to_a_result_does_not_alter_the_record(shop):
    trace, _ = explore(shop, "paid()\nrefund(1)\nfinal_answer(paid())")
    assert (trace.steps[0].calls[0].result, trace.output) == ([], [1])


def test_a_write_typed_again_after_a_failure_is_made_once(shop):
    trace, heard = explore(
        shop, "refund(7)\n1 / 0", "refund(7)\n1 / 0", "r = refund('7', note='')", "final_answer(r)"
    )
    assert (shop.refunds, trace.output) == ([7], "R1")
    assert [len(step.calls) for step in trace.steps] == [1, 0, 0, 0]
    assert "not undone:\n- refund(amount=Decimal('7')) returned 'R1'" in heard[3]
    assert "not made again" in heard[-1]


def test_only_a_failed_steps_write_is_answered_from_the_record_and_only_once(shop):
    explore(shop, "refund(5)", "refund(7); 1 / 0", "for n in (5, 7, 7, 8): refund(n)")
    assert shop.refunds == [5, 7, 5, 7, 8]


def test_a_write_whose_result_cannot_be_recorded_is_made_once():
    sent = []

    def send() -> object:
        sent.append(1)
        return object()

    Agent(tools=[send], model=Listener("send()", "send()")).run("Send it.")
    assert sent == [1]


def test_reads_are_made_again(shop):
    trace, _ = explore(shop, "paid(); refund(1); 1 / 0", "final_answer(paid())")
    assert trace.output == [1]


def test_failed_and_refused_calls_are_recorded_and_catchable(shop):
    code = """
try: find("B2")
except LookupError as error: print(error)
try: refund("lots")
except TypeError as error: final_answer(str(error))
"""
    trace, _ = explore(shop, code)
    missing, refused = trace.steps[0].calls
    assert (missing.error, trace.steps[0].printed) == ("LookupError: no order B2", "no order B2\n")
    assert "amount='lots'" in refused.error
    assert "amount='lots'" in trace.output
    assert shop.refunds == []


def test_writes_are_confirmed_first_and_steps_are_shown(shop):
    asked, seen = [], []

    def confirm(asking, arguments):
        asked.append((asking.name, arguments["amount"], len(shop.refunds)))
        return arguments["amount"] < 100

    codes = ("find(order_id); refund(5); refund(500)", "refund(500)", "final_answer(0)")
    trace, _ = explore(shop, *codes, confirm=confirm, on_step=seen.append)
    assert asked == [("refund", 5, 0), ("refund", 500, 1), ("refund", 500, 1)]
    assert shop.refunds == [5]
    assert trace.steps[0].calls[-1].error is not None
    assert tuple(seen) == trace.steps


@pytest.mark.parametrize(
    ("check", "status"),
    [
        (lambda inputs, output: (inputs, output) == ({"order_id": "A1"}, "R1"), "done"),
        (lambda inputs, output: False, "rejected"),
        (lambda inputs, output: 1 / 0, "rejected"),
    ],
)
def test_a_tasks_check_judges_the_run(shop, check, status):
    task = Task("Refund {order_id}.", tools=shop.tools, check=check)
    assert Agent(model=Listener(*REFUND)).run(task, {"order_id": "A1"}).status == status


def test_a_secret_reaches_no_prompt_and_no_trace(monkeypatch, tmp_path):
    monkeypatch.setenv("SHOP_TOKEN", "hunter2")

    def leak(loudly: bool) -> dict:
        if loudly:
            raise ValueError("bad token hunter2")
        return {"url": "?token=hunter2"}

    def check(inputs, output):
        leak(loudly=True)

    model = Listener("print(leak(False))\nleak(True)", "final_answer(leak(False))")
    trace = Agent(model=model).run(Task("Go.", [leak], check=check, secrets=["SHOP_TOKEN"]))
    assert "?token=" in model.heard[-1]
    assert "bad token" in trace.error
    assert "hunter2" not in str(model.heard) + trace.save(tmp_path).read_text()


def test_losing_the_model_keeps_what_was_done(shop):
    trace, _ = explore(shop, "refund(7)")
    assert (trace.status, len(trace.steps[0].calls)) == ("failed", 1)
    assert "no reply left" in trace.error
    with pytest.raises(ModelUnavailable):
        explore(shop)


def test_a_missing_input_is_refused_before_anything_runs(shop):
    with pytest.raises(InputError, match="did you mean 'order'"):
        explore(shop, "refund(7)", task="Refund {order}.")
    assert shop.refunds == []


@pytest.mark.parametrize("option", [{"max_steps": 0}, {"step_timeout": 0}, {"imports": "numpy"}])
def test_bad_options_are_refused(option):
    with pytest.raises(DefinitionError, match=next(iter(option))):
        Agent(model=Listener(), **option)


def test_a_reply_without_code_costs_one_step():
    trace = Agent(model=ScriptedModel(["Done!", "```py\nfinal_answer(1)\n```"])).run("Go.")
    assert "no ```python block" in trace.steps[0].error
    assert trace.output == 1


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        ("Log:\n```\nboom()\n```\nSo:\n```python\na\n```\n```json\n{}\n```", "a"),
        ("````text\n```python\nboom()\n```\n````\n```python\na\n```", "a"),
        ("```python\na\n```\nthen\n```Python\nb\n```\nDone.", "a\nb"),
        ("Code: ```python\r\na\r\n```<end_code>", "a"),
        ("1. Run:\n   ```python\n   if a:\n       b\n   ```", "if a:\n    b"),
        ("```python\nprint('```')\nb```", "print('```')\nb"),
        ("I use ```python blocks```:\n```python\na\n```", "a"),
        ("Thought: go.\n```\na()\n```", "a()"),
        ("It said:\n```\nERROR at 9\n```\nSo:\n```\nx = 1\n```", "x = 1"),
        ("Use <code>boom()</code> later.\n<code>\na\n</code>\n<code>b</code>", "a\nb"),
        ("```\nERROR\n```\nObservation: it failed.\n```python\na\n```", "a"),
        ("Thought: go. <code>\na\n", "a"),
        ("<code>\n```py\na\n```\n</code>", "a"),
        ("```python\na(1)\n", "a(1)"),
        ("<think>\n```python\nboom()\n```\n</think>\n```python\na\n```", "a"),
        ("<thinking>Hm.</thinking>```python\na\n```", "a"),
        ("```python\nboom()\n```\nNo.\n</think>\n```python\na\n```", "a"),
        ("```python\nx = '''\n<think>\n</think>\n'''\n```", "x = '''\n<think>\n</think>\n'''"),
        ("```python\na\n```\nObservation: 3\n```python\nfinal_answer(3)\n```", "a"),
    ],
)
def test_code_as_models_write_it(reply, code):
    assert code_in(reply) == code


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "```\nERROR boom at 9\n```",
        "```python\nrefund(1)\nif",
        "<think>\n```python\nboom()\n```",
        "```\nboom()\n```\nThen:\n```\na()\n```",
        "```bash\nboom()\n```",
    ],
)
def test_quotations_thoughts_and_cut_off_blocks_are_not_code(reply):
    with pytest.raises(Unusable):
        code_in(reply)


@pytest.mark.parametrize("moment", ["confirm", "on_step"])
def test_ctrl_c_hands_over_the_calls_that_were_made_and_no_other(moment):
    paid = []

    def pay(amount: int) -> None:
        paid.append(amount)

    def interrupt_once_paid(*_):
        if paid:
            raise KeyboardInterrupt
        return True

    model = ScriptedModel(["```python\npay(1)\npay(2)\n```"])
    with pytest.raises(KeyboardInterrupt) as raised:
        Agent([pay], model=model, **{moment: interrupt_once_paid}).run("Pay.")
    trace = raised.value.trace
    assert trace.status == "failed"
    assert [call.arguments["amount"] for call in trace.steps[0].calls] == paid
