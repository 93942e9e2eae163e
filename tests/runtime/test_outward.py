import asyncio
from typing import TypedDict

import langsmith
import pytest
from langchain_core.tools import tool as langchain_tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command

import freeze
from freeze.errors import FreezeError

THREAD = {"configurable": {"thread_id": "t"}}


class Outer(TypedDict):
    delivery_id: str
    shelved: int


@pytest.fixture(params=["invoke", "ainvoke"])
def nest(request):
    def nest(graph):
        outer = StateGraph(Outer)
        outer.add_node("receive", graph.as_node(key="delivery_id", output="shelved"))
        outer.add_edge(START, "receive")
        compiled = outer.compile(InMemorySaver())
        if request.param == "invoke":
            return lambda given: compiled.invoke(given, THREAD)
        return lambda given: asyncio.run(compiled.ainvoke(given, THREAD))

    return nest


def asked(state):
    [interrupt] = state["__interrupt__"]
    return interrupt.value


def test_a_nested_graph_writes_once_and_asks_once(load, world, shelver, nest):
    invoke = nest(load(shelver(), approve=lambda weight: weight > 100))
    assert asked(invoke({"delivery_id": "D-101"}))["question"]["arguments"]["parcel_id"] == "P-2"
    assert "True to approve" in asked(invoke(Command(resume="no")))["error"]
    assert len(world.calls("shelve_parcel")) == 1
    assert invoke(Command(resume=True)) == {"delivery_id": "D-101", "shelved": 2}
    assert len(world.calls("shelve_parcel")) == 2


def test_each_answer_meets_its_own_question(load, world, shelver, nest):
    invoke = nest(load(shelver(), approve=True))
    invoke({"delivery_id": "D-101"})
    assert asked(invoke(Command(resume=True)))["question"]["arguments"]["parcel_id"] == "P-2"
    with pytest.raises(FreezeError, match="ended as rejected"):
        invoke(Command(resume=False))
    assert [call[0] for call in world.calls("shelve_parcel")] == ["P-1"]


def test_an_answer_to_a_question_that_was_settled_elsewhere_is_dropped(load, world, shelver, nest):
    invoke = nest(graph := load(shelver(), approve=True))
    graph.approve(asked(invoke({"delivery_id": "D-101"}))["run"])
    assert asked(invoke(Command(resume=True)))["question"]["number"] == 2
    assert len(world.calls("shelve_parcel")) == 1


def test_a_nested_run_needs_a_key(load, shelver):
    outer = StateGraph(Outer).add_node("receive", load(shelver()).as_node(key="shelved"))
    with pytest.raises(FreezeError, match="no 'shelved' to take the run's key from"):
        outer.add_edge(START, "receive").compile().invoke({"delivery_id": "D-101", "shelved": None})


def test_invoke_pauses_and_resumes_by_its_thread(load, world, shelver):
    heavy = {"approve": lambda weight: weight > 100}
    state = load(shelver(), **heavy).invoke({"delivery_id": "D-101"}, THREAD)
    assert (state["shelves"], asked(state)["status"]) == (["chilled", "dry"], "waiting")
    assert asyncio.run(load(**heavy).ainvoke(Command(resume=True), THREAD))["output"] == 2
    assert load().invoke(None, THREAD)["output"] == len(world.calls("shelve_parcel")) == 2
    with pytest.raises(FreezeError, match="No run has the thread_id"):
        load().invoke(Command(resume=True))


def test_stream_gives_each_node_and_then_the_interrupt(load, shelver):
    graph = load(shelver(), approve=lambda weight: weight > 100)
    events = list(graph.stream({"delivery_id": "D-101"}, THREAD))
    assert [name for each in events for name in each] == [
        *("read_delivery", "choose_shelves", "__interrupt__")
    ]
    [last] = graph.stream(Command(resume=True), THREAD, stream_mode="values")
    assert (last["delivery_id"], last["output"]) == ("D-101", 2)


@pytest.mark.parametrize("variable", ["LANGSMITH_TRACING", "LANGCHAIN_TRACING"])
def test_langsmith_hears_nothing_unless_it_is_chosen_for_freeze(
    load, world, shelver, monkeypatch, variable
):
    sent = []

    class Recorder(langsmith.Client):
        def create_run(self, name, *_, **__):
            sent.append(name)

        def update_run(self, *_, **__):
            pass

    @langchain_tool
    def weigh(parcel: str) -> int:
        """Weigh it."""
        return 3

    def use_freeze():
        langsmith.utils.get_env_var.cache_clear()
        assert load(shelver()).run({"delivery_id": "D-101"}).status == "done"
        assert freeze.tool(weigh).invoke({"parcel": "P-1"}, idempotency_key="k") == 3

    client = Recorder("http://127.0.0.1", api_key="k", auto_batch_tracing=False, info={})
    monkeypatch.setattr(langsmith.run_trees, "_CLIENT", client)
    try:
        with monkeypatch.context() as patch:
            patch.setenv(variable, "true")
            use_freeze()
            assert sent == []
            patch.setenv("FREEZE_LANGSMITH", "true")
            use_freeze()
            assert {"read_delivery", "weigh"} <= set(sent)
    finally:
        langsmith.utils.get_env_var.cache_clear()


def test_what_a_notebook_shows_stays_text(load, folder, edit):
    hostile = "<script>alert(1)</script>"
    edit("freeze.json", "Receive delivery", hostile)
    (folder / "graph.svg").write_text(f"<svg>{hostile}</svg>")
    model = freeze.ScriptedModel([f"```python\nprint(note)\nfinal_answer({hostile!r})\n```"])
    trace = freeze.Agent(model=model).run("Echo {note}.", {"note": hostile})
    for shown in (trace, graph := load(), graph.run({"delivery_id": hostile}, key=hostile)):
        assert "&lt;script&gt;" in shown._repr_html_()
        assert "<script" not in shown._repr_html_()
