"""A run stays on its caller's thread, and no other LangGraph graph is touched by that."""

import threading
from typing import TypedDict

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph

from freeze.journal.store.saver import Saver


def threads_of(kind, monkeypatch):
    threads, put = set(), kind.put

    def noted(*given):
        threads.add(threading.current_thread())
        return put(*given)

    monkeypatch.setattr(kind, "put", noted)
    return threads


def test_a_graph_with_branches_side_by_side_runs_and_saves_here(load, edit, shelver, monkeypatch):
    aside = (
        'graph.add_node("aside", node(lambda state, tools: {}))\ngraph.add_edge(START, "aside")\n'
    )
    edit("graph.py", "graph.add_edge(START", f"{aside}graph.add_edge(START")
    ours, theirs = threads_of(Saver, monkeypatch), threads_of(InMemorySaver, monkeypatch)
    assert load(shelver()).run({"delivery_id": "D-101"}).output == 2
    assert ours == {threading.current_thread()}

    other = StateGraph(TypedDict("Count", {"count": int}))
    other.add_node("add", lambda state: {"count": state["count"] + 1}).add_edge(START, "add")
    other.compile(InMemorySaver()).invoke({"count": 1}, {"configurable": {"thread_id": "1"}})
    assert theirs
    assert threading.current_thread() not in theirs
