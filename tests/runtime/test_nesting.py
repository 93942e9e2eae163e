import asyncio
from typing import TypedDict

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command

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
