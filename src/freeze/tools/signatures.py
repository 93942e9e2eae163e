"""Whether tools are still what a graph was compiled for, or a run began with."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from freeze.tools.spec import ToolSpec
from freeze.tools.tool import Tool


def signature(spec: ToolSpec) -> list[Any]:
    """What a graph relies on in a tool."""
    return [spec.name, spec.effect, _bare(spec.parameters), _bare(spec.returns)]


def differences(then: Iterable[ToolSpec], now: Mapping[str, Tool]) -> Iterator[str]:
    for old in then:
        if old.name not in now:
            yield f"the tool {old.name} is gone"
        elif old != now[old.name].spec:
            yield from changes(old, now[old.name].spec)


def changes(old: ToolSpec, new: ToolSpec) -> Iterator[str]:
    if old.effect != new.effect:
        yield f"{old.name} was a {old.effect} and is a {new.effect}"
    before, after = _bare(old.parameters), _bare(new.parameters)
    was, now = before.get("properties", {}), after.get("properties", {})
    if list(was) != list(now):
        yield f"{old.name} took ({', '.join(was)}) and takes ({', '.join(now)})"
    elif before != after:
        names = ", ".join(name for name in was if was[name] != now[name]) or "a parameter"
        yield f"{old.name} has another type or default for {names}"
    if _bare(old.returns) != _bare(new.returns):
        yield f"{old.name} has another return type"


def _bare(schema: Any, *, of_names: bool = False) -> Any:
    """A JSON Schema without its prose: a better docstring makes no graph stale."""
    if isinstance(schema, list):
        return [_bare(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        key: _bare(each, of_names=not of_names and key in ("properties", "$defs", "default"))
        for key, each in schema.items()
        if of_names or key not in ("description", "title", "examples")
    }
