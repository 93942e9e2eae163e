"""Tools of smolagents and LangChain, as typed functions. Neither package is imported for this."""

import inspect
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from inspect import Parameter
from typing import Annotated, Any, Literal, get_type_hints

from freeze.errors import DefinitionError
from freeze.system.telemetry import without_langsmith
from freeze.tools.foreign.described import from_parameters, from_schemas

_SMOLAGENTS_TYPES = {
    "string": str,
    "integer": int,
    "number": float,
    "boolean": bool,
    "array": list,
    "object": dict,
    "null": None,
}


def function_of(given: Any) -> Any:
    """The function for another framework's tool. Anything else comes back as it is."""
    if _is(given, "smolagents.tools", "Tool"):
        return _from_smolagents(given)
    if _is(given, "smolagents.agents", "MultiStepAgent"):
        return _from_managed_agent(given)
    if _is(given, "langchain_core.tools.base", "BaseTool"):
        return _from_langchain(given)
    return given


def is_final_answer(given: Any) -> bool:
    """smolagents keeps this among an agent's tools; to freeze it is no tool."""
    return _is(given, "smolagents.tools", "Tool") and given.name == "final_answer"


def fault(given: Any) -> str | None:
    if isinstance(given, str) and "/" in given:
        return (
            "freeze fetches no code by name. If you trust that Hub tool to run on this machine, "
            f"pass smolagents.load_tool({given!r}, trust_remote_code=True)."
        )
    if isinstance(given, Iterable) and not isinstance(given, str) and not callable(given):
        return "it is a collection. Unpack it, as in tools=[*these, another]."
    return None


def _is(given: Any, module: str, kind: str) -> bool:
    return isinstance(given, getattr(sys.modules.get(module), kind, ()))


def _from_smolagents(tool: Any) -> Callable[..., Any]:
    """`forward` says most where it is annotated; `output_type` is too often wrong to rely on."""
    own, hints = inspect.signature(tool.forward).parameters, _hints(tool.forward)
    parameters = []
    for name in [it for it in own if it in tool.inputs] or tool.inputs:
        said = tool.inputs[name]
        unstated = None if said.get("nullable") else Parameter.empty
        default = own[name].default if name in own else unstated
        kind = hints.get(name, _smolagents_type(said))
        parameters.append(_parameter(name, kind, default, said["description"]))
    returns = hints.get("return", Parameter.empty)
    return from_parameters(tool.name, tool.description, parameters, lambda it: tool(**it), returns)


def _smolagents_type(said: dict[str, Any]) -> Any:
    names = [said["type"]] if isinstance(said["type"], str) else said["type"]
    kinds: list[Any] = [_SMOLAGENTS_TYPES.get(name, Any) for name in names]
    if said.get("enum"):
        kinds = [Literal[tuple(said["enum"])]]
    if Any in kinds:
        return Any
    kind = kinds[0]
    for other in [*kinds[1:], *[None] * bool(said.get("nullable"))]:
        kind = kind if kind is other else kind | other
    return kind


def _from_managed_agent(agent: Any) -> Callable[..., Any]:
    def ask(task: str, additional_args: dict[str, Any] | None = None) -> str:
        report = agent(task, additional_args=additional_args)
        if not getattr(agent.memory.steps[-1], "is_final_answer", False):
            raise RuntimeError(f"The agent {agent.name} ran out of steps.")
        return str(report)

    if not (agent.name and agent.description):
        raise DefinitionError("To be a tool, a smolagents agent needs a name and a description.")
    ask.__name__, ask.__doc__ = agent.name, agent.description
    return ask


def _from_langchain(tool: Any) -> Callable[..., Any]:
    from freeze.tools.schemas.annotations import transforms

    # Otherwise a refusal would come back as text, and pass for the result.
    strict = tool.model_copy(update={"handle_tool_error": False, "handle_validation_error": False})
    body = getattr(tool, "func", None) or getattr(tool, "coroutine", None) or tool._run
    only_async = body is getattr(tool, "coroutine", None)

    def invoke(arguments: dict[str, Any]) -> Any:
        with without_langsmith():
            return strict.invoke(arguments)

    async def ainvoke(arguments: dict[str, Any]) -> Any:
        with without_langsmith():
            return await strict.ainvoke(arguments)

    send = ainvoke if only_async else invoke
    schema = tool.tool_call_schema
    if isinstance(schema, dict):
        return from_schemas(tool.name, tool.description, schema, send)
    if not hasattr(schema, "model_fields"):  # a model of pydantic 1
        return from_schemas(tool.name, tool.description, schema.schema(), send)
    if _is(tool, "langchain_core.tools.simple", "Tool") and tool.args_schema is None:
        only_text = {"properties": tool.args, "required": list(tool.args)}
        return from_schemas(tool.name, tool.description, only_text, send)
    whole = tool.get_input_schema().model_fields
    if injected := [
        it for it in whole if it not in schema.model_fields and whole[it].is_required()
    ]:
        raise DefinitionError(
            f"The tool {tool.name} expects LangChain to inject {injected[0]!r}, which freeze "
            "cannot. Wrap it in a function that supplies that."
        )
    parameters = [_from_field(name, field) for name, field in schema.model_fields.items()]
    hints = _hints(body) if tool.response_format == "content" else {}
    returns = hints.get("return", Parameter.empty)
    function = from_parameters(tool.name, tool.description, parameters, send, returns)
    if whole.keys() == schema.model_fields.keys() and transforms(tool.get_input_schema()):
        # Its validators run once, before the call is shown to anybody, and not again in LangChain.
        vars(function)["freeze_model"] = tool.get_input_schema()
        strict.args_schema = {"properties": tool.args}
    return function


def _from_field(name: str, field: Any) -> Parameter:
    kind = Annotated[field.annotation, *field.metadata] if field.metadata else field.annotation
    default = None if field.default_factory else field.default  # a factory's may differ each time
    return _parameter(
        name, kind, Parameter.empty if field.is_required() else default, field.description
    )


def _parameter(name: str, kind: Any, default: Any, description: str | None) -> Parameter:
    from pydantic import Field

    annotation = Annotated[kind, Field(description=description)] if description else kind
    return Parameter(name, Parameter.POSITIONAL_OR_KEYWORD, default=default, annotation=annotation)


def _hints(function: Any) -> dict[str, Any]:
    with suppress(NameError, TypeError):
        return get_type_hints(function, include_extras=True)
    return {}
