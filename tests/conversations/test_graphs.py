"""A graph that asks its user, and each way in which the reply may come."""

import shutil

import pytest
from langgraph.types import Command
from tests.conversations.desk import CAREFUL, Reader, careful, code

import freeze
from freeze.errors import FreezeError, InputError
from freeze.journal.store import Store

FAY = {"account_id": "A-66"}


@pytest.fixture
def load(closing, desk, store):
    def load(folder=closing, task=None, **options):
        options = {"model": Reader(), "hand_off": False} | options
        return freeze.load(folder, task or desk.task(), store=store, **options)

    return load


def messages(store, run):
    return [it.text for it in Store(store).calls.questions(run.id) if it.kind == "message"]


@pytest.mark.each_store
def test_it_waits_and_sends_its_message_once(load, desk, store):
    task = desk.task(budget=freeze.Budget(writes=1))
    run = load(task=task).run(FAY, key="fay")
    assert (run.status, run.question.kind) == ("waiting", "message")
    assert "I pay out 75" in run.question.text
    assert load(task=task).resume(run).question == run.question
    done = load(task=task).reply(run, "Yes, do.", by="fay")
    assert (done.output, desk.closed, len(messages(store, run))) == ("closed", ["A-66"], 1)
    assert [it.tool for it in load().writes(done)] == ["close_account"]
    assert load().reply(run, "Yes, do.").status == "done"
    with pytest.raises(FreezeError, match="not taken"):
        load().reply(run, "No, wait!")


def test_only_words_are_a_reply(load, desk, monkeypatch):
    monkeypatch.setenv("PIN", "s3cr3t-4711")
    graph = load(task=desk.task(secrets=["PIN"]))
    run = graph.run(FAY)
    for bad in (True, {"reply": "yes"}, " \n", "It is s3cr3t-4711"):
        with pytest.raises(InputError):
            graph.reply(run, bad)
    with pytest.raises(FreezeError, match="Reply to that"):
        graph.approve(run)
    assert graph.cancel(run, undo=True).status == "undone"


def test_a_dry_run_ends_at_the_message(load):
    run = load(dry_run=True).run(FAY)
    assert (run.status, run.question) == ("needs_model", None)
    assert "where it would ask: " in run.reason


def test_it_is_an_interrupt_to_langgraph(load):
    graph, config = load(), {"configurable": {"thread_id": "t"}}
    [stop] = graph.invoke(FAY, config)["__interrupt__"]
    assert stop.value["question"]["kind"] == "message"
    assert graph.invoke(Command(resume="No, keep it."), config)["output"] == "kept"


def test_an_agent_takes_over_a_condition_and_repeats_no_message(load, desk, store, tmp_path):
    run = load().run(FAY)
    again = code(f"print(ask_user({run.question.text!r}))")
    further = code('print(ask_user("There is no fee. Shall I close it, then?"))')
    agent = freeze.Agent(model=freeze.ScriptedModel([again, further]))
    run = load(hand_off=agent, traces=tmp_path).reply(run, "Yes, but only if it is free.")
    assert (run.status, desk.closed) == ("waiting", [])
    assert messages(store, run)[1:] == ["There is no fee. Shall I close it, then?"]
    closer = freeze.ScriptedModel([code("final_answer(close_account(account_id))")])
    run = load(hand_off=freeze.Agent(model=closer), traces=tmp_path).reply(run, "Yes.")
    assert (run.output, desk.closed, len(messages(store, run))) == ("closed", ["A-66"], 2)


@pytest.mark.parametrize(("asks", "status"), [(True, "done"), (False, "needs_model")])
def test_a_second_opinion_may_word_a_message_otherwise(
    load, closing, store, tmp_path, asks, status
):
    folder = shutil.copytree(closing, tmp_path / "closing")
    hasty = 'close_account(account_id)\nfinal_answer("closed")\n'
    source = CAREFUL.format(opening="In other words:") if asks else hasty
    (folder / "second_opinion.py").write_text(source)
    with load(folder) as graph:
        run = graph.run(FAY)
        run = graph.reply(run, "Yes.") if asks else run
    assert (run.status, len(messages(store, run))) == (status, int(asks)), run.reason


def test_a_shadow_hears_the_real_reply_and_sends_nothing(desk, store):
    class Explorer(Reader):
        def complete(self, messages, *, schema=None):
            opening = careful(f"Hello{'!' * len(self.asked)}")
            return super().complete(messages, schema=schema) if schema else freeze.Reply(opening)

    said = {
        "A-11": "Yes",
        "A-22": "No, keep it.",
        "A-33": "Fine",
        "A-44": "No, thanks.",
        "A-55": "Ok",
    }
    options = {"drafter": freeze.ScriptedModel([]), "explore": 2, "agreements": 2}
    with freeze.learn(desk.task(), Explorer(), store, **options) as learner:
        runs = [learner.reply(learner.run({"account_id": it}), said[it]) for it in said]
    assert [it.output for it in runs] == ["closed", "kept", "closed", "kept", "closed"]
    assert [len(messages(store, it)) for it in runs] == [1] * 5
    assert desk.closed == ["A-11", "A-33", "A-55"]
    assert not runs[-1].is_an_agents
