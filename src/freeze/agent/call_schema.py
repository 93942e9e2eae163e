"""The JSON Schema of a tool-calling agent's reply, with each tool's own parameters."""

from typing import Any

from freeze.agent.step import FINAL_ANSWER
from freeze.tools import Task

Schema = dict[str, Any]
_DEFINITIONS = ("$defs", "definitions")


def reply_schema(task: Task) -> Schema:
    from freeze.tools.schemas import annotations

    answer = {} if task.answer is None else annotations.result_schema(task.answer)
    definitions: Schema = {}
    arguments = {it.name: _adopted(it.spec.parameters, it.name, definitions) for it in task.tools}
    arguments[FINAL_ANSWER] = _object(answer=_adopted(answer, FINAL_ANSWER, definitions))
    calls = [
        _object(
            tool={"type": "string", "enum": [name]},
            arguments={"additionalProperties": False} | own,
        )
        for name, own in arguments.items()
    ]
    reply = _object(thought={"type": "string"}, calls={"type": "array", "items": {"anyOf": calls}})
    return reply | ({"$defs": definitions} if definitions else {})


def _object(**properties: Schema) -> Schema:
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}


def _adopted(schema: Schema, owner: str, definitions: Schema) -> Schema:
    """Its definitions move to the root, under its owner's name, lest two tools' clash."""

    def moved(part: Any) -> Any:
        match part:
            case {"$ref": str(reference), **rest}:
                _, _, name = reference.rpartition("/")
                is_defined = reference in (f"#/{key}/{name}" for key in _DEFINITIONS)
                return moved(rest) | ({"$ref": f"#/$defs/{owner}.{name}"} if is_defined else {})
            case dict():
                return {key: moved(it) for key, it in part.items()}
            case list():
                return list(map(moved, part))
        return part

    own: Schema = moved(schema)
    for key in _DEFINITIONS:
        definitions |= {f"{owner}.{name}": it for name, it in own.pop(key, {}).items()}
    return own
