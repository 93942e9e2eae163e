"""A typed function that an agent or a graph may call."""

import dataclasses
import inspect
import keyword
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from types import SimpleNamespace
from typing import Any, get_type_hints, overload

from freeze.errors import ArgumentError, DefinitionError
from freeze.tools.spec import Effect, ToolSpec

Approve = bool | Callable[..., bool]
IDEMPOTENCY_KEY = "idempotency_key"


@dataclasses.dataclass(frozen=True, eq=False)
class Tool:
    """A function with its effect and approval rule. Calling it calls the function directly."""

    function: Callable[..., Any]
    effect: Effect = "write"
    approve: Approve = False

    def __post_init__(self) -> None:
        if fault := self._fault():
            raise DefinitionError(f"Cannot make a tool of {self.name or self.function!r}: {fault}")

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)

    def __get__(self, instance: object, owner: type | None = None) -> "Tool":
        """Bind a method that was decorated in its class body."""
        defined_there = owner is not None and any(
            self.function.__qualname__ == f"{base.__qualname__}.{self.name}"
            for base in owner.__mro__
        )
        if instance is None or not defined_there:
            return self
        return dataclasses.replace(self, function=self.function.__get__(instance, owner))

    @property
    def name(self) -> str:
        return getattr(self.function, "__name__", "")

    @property
    def takes_idempotency_key(self) -> bool:
        return IDEMPOTENCY_KEY in self._full_signature.parameters

    @cached_property
    def signature(self) -> inspect.Signature:
        """The signature that callers see: annotations resolved, and no `idempotency_key`."""
        full = self._full_signature
        return full.replace(
            parameters=[
                parameter.replace(annotation=self._resolve(parameter.annotation))
                for parameter in full.parameters.values()
                if parameter.name != IDEMPOTENCY_KEY
            ],
            return_annotation=self._resolve(full.return_annotation),
        )

    @cached_property
    def spec(self) -> ToolSpec:
        from freeze.tools import annotations

        return ToolSpec(
            name=self.name,
            description=inspect.getdoc(self.function) or "",
            effect=self.effect,
            parameters=annotations.parameters_schema(self.name, self.signature.parameters),
            returns=annotations.result_schema(self.signature.return_annotation),
        )

    def bind(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments that were passed, by name, in signature order. Raises ArgumentError."""
        parameters = self.signature.parameters
        hint = f"Its parameters are: {', '.join(parameters) or 'none'}."
        if unknown := [name for name in kwargs if name not in parameters]:
            raise ArgumentError(f"{self.name}() has no parameter {unknown[0]!r}. {hint}")
        try:
            return dict(self._by_name_signature.bind(*args, **kwargs).arguments)
        except TypeError as error:
            raise ArgumentError(f"{self.name}(): {error}. {hint}") from None

    def validate(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """Bound arguments, converted to what their annotations ask for. Raises ArgumentError."""
        from freeze.tools import annotations

        parameters = self.signature.parameters
        return {
            name: annotations.convert(self.name, parameters[name], value)
            for name, value in arguments.items()
        }

    def invoke(self, arguments: Mapping[str, Any], *, idempotency_key: str) -> Any:
        """Call the function with validated arguments, and with the key if it takes one."""
        call = self._full_signature.bind_partial()
        call.arguments.update(arguments)
        if self.takes_idempotency_key:
            call.arguments[IDEMPOTENCY_KEY] = idempotency_key
        call.apply_defaults()
        return self.function(*call.args, **call.kwargs)

    @cached_property
    def _full_signature(self) -> inspect.Signature:
        return inspect.signature(self.function)

    @cached_property
    def _by_name_signature(self) -> inspect.Signature:
        """Calls are recorded and replayed by name, so every parameter may be passed by name."""
        return self.signature.replace(
            parameters=[
                each.replace(kind=max(each.kind, each.POSITIONAL_OR_KEYWORD))
                for each in self.signature.parameters.values()
            ]
        )

    def _resolve(self, annotation: Any) -> Any:
        """One annotation at a time, so that a name imported only for type checkers costs one."""
        holder = SimpleNamespace(__annotations__={"it": annotation})
        scope = getattr(inspect.unwrap(self.function), "__globals__", {})
        try:
            return get_type_hints(holder, scope, include_extras=True)["it"]
        except (AttributeError, NameError, SyntaxError, TypeError):
            return inspect.Parameter.empty

    def _fault(self) -> str | None:
        if not callable(self.function):
            return "it is not a function. Pass the function itself, without calling it."
        if not self.name.isidentifier() or keyword.iskeyword(self.name):
            return "it has no name that code could call. Define it with `def`."
        if self.name == "final_answer":
            return "that name ends a run. Rename the function."
        if self.effect not in ("read", "write"):
            return f'its effect is {self.effect!r}. Use effect="read" or effect="write".'
        if not isinstance(self.approve, bool) and not callable(self.approve):
            return "approve= takes True or a function of the call's arguments."
        if inspect.iscoroutinefunction(self.function) or inspect.isasyncgenfunction(self.function):
            return "it is async. Wrap it in a plain function that calls asyncio.run()."
        if inspect.isgeneratorfunction(self.function):
            return "it is a generator. Return a list instead."
        try:
            parameters = self._full_signature.parameters.values()
        except ValueError:
            return "it has no signature. Wrap it in a function with typed parameters."
        if any(each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD) for each in parameters):
            return "it takes *args or **kwargs. Give each parameter a name and a type."
        return None


@overload
def tool(
    function: Callable[..., Any], effect: Effect | None = None, *, approve: Approve | None = None
) -> Tool: ...
@overload
def tool(
    *, effect: Effect | None = None, approve: Approve | None = None
) -> Callable[[Callable[..., Any]], Tool]: ...
def tool(
    function: Callable[..., Any] | None = None,
    effect: Effect | None = None,
    *,
    approve: Approve | None = None,
) -> Tool | Callable[[Callable[..., Any]], Tool]:
    """Make a tool of a typed function or bound method; also a decorator.

    With no `effect`, the tool counts as a write. `approve` is True, or a predicate over the call's
    arguments by name, for calls that a person must approve.
    """

    def make(function: Callable[..., Any]) -> Tool:
        base = function if isinstance(function, Tool) else Tool(function)
        return Tool(
            base.function,
            base.effect if effect is None else effect,
            base.approve if approve is None else approve,
        )

    return make if function is None else make(function)


def by_name(tools: Iterable[Callable[..., Any]]) -> dict[str, Tool]:
    """Tools keyed by name. A plain function becomes a write; two of one name are refused."""
    if not isinstance(tools, Iterable):
        raise DefinitionError("tools= takes a list. Write tools=[first_tool, second_tool].")
    found: dict[str, Tool] = {}
    for each in tools:
        made = each if isinstance(each, Tool) else Tool(each)
        if found.setdefault(made.name, made) is not made:
            raise DefinitionError(f"Two tools are named {made.name}. Rename or remove one.")
    return found
