from .state import State
from .tools import Tools


def list_items(state: State, tools: Tools) -> dict[str, object]:
    return {"items": tools.list_items(size=state.size)}


def tick_off_each(state: State, tools: Tools) -> dict[str, object]:
    for item in state.items:
        tools.tick_off(item=item)
    return {"output": len(state.items)}
