"""tools.py: the tools that a graph may call, and the shapes of their results."""

from typing import Any

from freeze.tools import ToolSpec
from freeze_compiler.backend.blueprint import Blueprint
from freeze_compiler.backend.types import model as m
from freeze_compiler.backend.types.model import Type
from freeze_compiler.backend.writing.module import Module, definition

_SUMMARY = """The only tools that this graph may call, and what they return.

A row lists the keys that the graph uses. A result of another shape stops the run."""


def tools_source(plan: Blueprint) -> str:
    summary = _SUMMARY if plan.names.rows else _SUMMARY.partition("\n")[0]
    module = Module(summary, plan.names.rows, rows_from="")
    module.imports("typing", "Protocol")
    for row, name in plan.names.rows.items():
        module.define_row(name, row)
    specs = (plan.script.tools[name] for name in plan.types.results)
    module.define("class Tools(Protocol)", "\n\n".join(_method(plan, module, one) for one in specs))
    return module.source()


def _method(plan: Blueprint, module: Module, tool: ToolSpec) -> str:
    hidden = plan.types.results
    parameters, optional = ["self"], False
    for name, schema in tool.parameters.get("properties", {}).items():
        kind = plan.types.parameter(tool.name, name)
        required = name in tool.parameters.get("required", ())
        if required and optional and "*" not in parameters:
            parameters.append("*")
        optional |= not required
        default = "" if required else f" = {_default(module, schema.get('default', ...), kind)}"
        parameters.append(f"{name}: {module.annotation(kind, hidden)}{default}")
    result = module.annotation(plan.types.results[tool.name], hidden)
    header = f"def {tool.name}({', '.join(parameters)}) -> {result}"
    return definition(
        header, "" if tool.description.strip() else "...", doc=tool.description.strip()
    )


def _default(module: Module, value: Any, kind: Type) -> str:
    """A schema holds a default as JSON, which may not be of the parameter's type."""
    plain = value is None or isinstance(value, str | int | float)
    return module.value(value) if plain and m.join(kind, m.options([value])) == kind else "..."
