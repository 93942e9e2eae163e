"""Runs the recipes as docs/integrations.md prints them."""

import re
from pathlib import Path

from autogen_agentchat.agents import BaseChatAgent
from autogen_agentchat.base import Response
from autogen_agentchat.messages import TextMessage
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import interrupt

import freeze

MANUAL = (Path(__file__).parents[2] / "docs" / "integrations.md").read_text()


def recipe(heading, **given):
    exec(re.search(rf"### {heading}\n\n```py\n(.*?)```", MANUAL, re.DOTALL)[1], given)
    return next(it for it in given.values() if isinstance(it, freeze.Tool))


def graph_that_asks(tool, folder):
    reply = f"```python\nfinal_answer({tool.name}(topic))\n```"
    agent = freeze.Agent([tool], model=freeze.ScriptedModel([reply] * 3))
    traces = [agent.run("Ask about {topic}.", {"topic": it}) for it in ("eels", "weirs", "reeds")]
    freeze.compile(traces, out=folder / "graph")
    return freeze.load(folder / "graph", [tool], store=folder / "runs.db")


def test_a_langgraph_graph_is_a_tool(tmp_path):
    def research(state):
        question = state["messages"][-1].text
        return {"messages": [("ai", interrupt("?") if question == "secrets" else question[::-1])]}

    researcher = StateGraph(MessagesState).add_node(research).add_edge(START, "research").compile()
    graph = graph_that_asks(recipe("A LangGraph graph", researcher=researcher), tmp_path)
    assert graph.run({"topic": "otters"}).output == "sretto"
    stopped = graph.run({"topic": "secrets"})
    assert stopped.status == "needs_model" and "stopped to ask" in stopped.reason


class Editor(BaseChatAgent):
    produced_message_types = (TextMessage,)

    def __init__(self, name, reply):
        super().__init__(name, name)
        self.reply = reply

    async def on_messages(self, messages, cancellation_token):
        text = self.reply(messages[-1].to_text())
        return Response(chat_message=TextMessage(source=self.name, content=text))

    async def on_reset(self, cancellation_token):
        pass


def test_an_autogen_group_chat_is_a_tool(tmp_path, monkeypatch):
    monkeypatch.setenv("AUTOGEN_DISABLE_RUNTIME_TRACING", "true")

    def new_editors():
        critic = Editor("critic", lambda draft: "mud" if "MUD" in draft else "APPROVE")
        return Editor("writer", str.upper), critic

    graph = graph_that_asks(recipe("An AutoGen group chat", new_editors=new_editors), tmp_path)
    assert graph.run({"topic": "otters"}).output == "OTTERS"
    stopped = graph.run({"topic": "mud"})
    assert stopped.status == "needs_model" and "did not agree" in stopped.reason
