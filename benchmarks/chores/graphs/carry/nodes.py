from .state import State
from .tools import Tools


def fetch(state: State, tools: Tools) -> dict[str, object]:
    return {"document": tools.fetch_document(size=state.size), "output": 0}


def tick_off(state: State, tools: Tools) -> dict[str, object]:
    tools.tick_off(item=state.document[state.output])
    return {"output": state.output + 1}
