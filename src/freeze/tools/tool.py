"""A typed function that an agent or a graph may call."""

import dataclasses
import inspect
import keyword
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from types import SimpleNamespace
from typing import Any, TypedDict, Unpack, cast, get_type_hints, overload

from freeze.errors import ArgumentError, DefinitionError
from freeze.tools import foreign
from freeze.tools.calls import hooks
from freeze.tools.calls.limit import Limit, limit_of
from freeze.tools.foreign import described, subclasses
from freeze.tools.spec import Effect, ToolSpec

Approve = bool | Callable[..., bool]
IDEMPOTENCY_KEY = "idempotency_key"


class Safeguards(TypedDict, total=False):
    approve: Approve
    reconcile: Callable[..., Any] | None
    undo: Callable[..., Any] | None
    timeout: float | None
    retries: int
    concurrency: int | None


@dataclasses.dataclass(init=False, eq=False, repr=False)
class Tool:
    """A function with its effect and its safeguards. Calling it calls the function directly.

    A tool with state of its own may be a subclass with a typed `run` method. Its settings are then
    attributes or methods, and its `name`, unless given, is the class's in snake case.
    """

    function: Callable[..., Any]
    effect: Effect = "write"
    approve: Approve = False
    reconcile: Callable[..., Any] | None = None
    undo: Callable[..., Any] | None = None
    timeout: float | None = None
    retries: int = 2
    concurrency: int | None = None

    def __init__(
        self,
        function: Callable[..., Any] | None = None,
        effect: Effect | None = None,
        **safeguards: Unpack[Safeguards],
    ) -> None:
        _check_names(safeguards)
        vars(self).update(safeguards, effect=self.effect if effect is None else effect)
        if type(self) is Tool:  # a subclass is checked by `as_tool`, once it is whole
            vars(self)["function"] = foreign.function_of(function)
            if fault := self._fault():
                raise DefinitionError(f"Cannot make a tool of {self.name or function!r}: {fault}")

    def __init_subclass__(cls) -> None:
        cls.function = cast(Any, property(subclasses.function_of))

    def __repr__(self) -> str:
        return f"<{self.effect} tool {self.name}>"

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
        members = {"function": self.function, "reconcile": self.reconcile, "undo": self.undo}
        bound: dict[str, Any] = {
            name: member.__get__(instance, owner)
            for name, member in members.items()
            if member and (name == "function" or "self" in hooks.parameters(member))
        }
        return dataclasses.replace(self, **bound)

    @cached_property
    def name(self) -> str:
        return getattr(self.function, "__name__", "")

    @cached_property
    def takes_idempotency_key(self) -> bool:
        return IDEMPOTENCY_KEY in self._full_signature.parameters

    @cached_property
    def limit(self) -> Limit | None:
        return limit_of(self.function, self.concurrency) if self.concurrency else None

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
        from freeze.tools import approval
        from freeze.tools.schemas import annotations

        protections = {
            "approve": self.approve,
            "key": self.takes_idempotency_key,
            "reconcile": self.reconcile,
            "undo": self.undo,
        }
        schemas = described.schemas_of(self.function)
        parameters, returns = schemas or (
            annotations.parameters_schema(self.name, self.signature.parameters),
            annotations.result_schema(self.signature.return_annotation),
        )
        return ToolSpec(
            name=self.name,
            description=inspect.getdoc(self.function) or "",
            effect=self.effect,
            parameters=parameters,
            returns=returns,
            protections=tuple(name for name, given in protections.items() if given),
            approval=approval.approval_of(self.approve),
            concurrency=self.concurrency or 1,
        )

    def bind(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments that were passed, by name, in signature order. Raises ArgumentError."""
        parameters = self.signature.parameters
        if not kwargs and len(args) == len(parameters) and self._in_order:
            return dict(zip(parameters, args, strict=True))
        hint = f"Its parameters are: {', '.join(parameters) or 'none'}."
        if unknown := [name for name in kwargs if name not in parameters]:
            raise ArgumentError(f"{self.name}() has no parameter {unknown[0]!r}. {hint}")
        try:
            return dict(self._by_name_signature.bind(*args, **kwargs).arguments)
        except TypeError as error:
            raise ArgumentError(f"{self.name}(): {error}. {hint}") from None

    def validate(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """Bound arguments, converted to what their annotations ask for. Raises ArgumentError."""
        from freeze.tools.schemas import annotations

        if model := described.model_of(self.function):
            kind = inspect.Parameter("arguments", inspect.Parameter.KEYWORD_ONLY, annotation=model)
            return dict(annotations.convert(self.name, kind, arguments))
        if schemas := described.schemas_of(self.function):
            return described.validate(self.name, schemas.parameters, arguments)
        parameters = self.signature.parameters
        return {
            name: annotations.convert(self.name, parameters[name], value)
            for name, value in arguments.items()
        }

    def transforms(self, parameter: str) -> bool:
        """Whether `validate` runs code of the user's on this parameter."""
        return parameter in self._transformed

    def with_defaults(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        return {name: it.default for name, it in self.signature.parameters.items()} | {**arguments}

    def invoke(self, arguments: Mapping[str, Any], *, idempotency_key: str) -> Any:
        """Call the function with validated arguments, and with the key if it takes one."""
        if self.takes_idempotency_key:
            arguments = {**arguments, IDEMPOTENCY_KEY: idempotency_key}
        if (names := self._in_order) and len(names) == len(arguments):
            return self.function(*map(arguments.__getitem__, names))
        call = self._full_signature.bind_partial()
        call.arguments.update(arguments)
        # Else what was left out stays so: to a server, that may not be the same as a null.
        if any(each.kind is each.POSITIONAL_ONLY for each in call.signature.parameters.values()):
            call.apply_defaults()
        return self.function(*call.args, **call.kwargs)

    @cached_property
    def _in_order(self) -> tuple[str, ...]:
        """The parameters, if all may be given by position."""
        every = self._full_signature.parameters
        return () if any(it.kind is it.KEYWORD_ONLY for it in every.values()) else tuple(every)

    @cached_property
    def _transformed(self) -> set[str]:
        from freeze.tools.schemas import annotations

        model, parameters = described.model_of(self.function), self.signature.parameters.values()
        return {it.name for it in parameters if annotations.transforms(model or it.annotation)}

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
        if fault := foreign.fault(self.function):
            return fault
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
        if self.timeout is not None and not (
            type(self.timeout) in (int, float) and self.timeout > 0
        ):
            return f"timeout= is {self.timeout!r}. Give seconds, above 0."
        if type(self.retries) is not int or self.retries < 0:
            return f"retries= is {self.retries!r}. Give a whole number, 0 or more."
        if self.concurrency is not None and not (
            type(self.concurrency) is int and self.concurrency > 0
        ):
            return f"concurrency= is {self.concurrency!r}. Give a whole number, 1 or more."
        if inspect.isgeneratorfunction(self.function) or inspect.isasyncgenfunction(self.function):
            return "it is a generator. Return a list instead."
        try:
            parameters = self._full_signature.parameters.values()
        except ValueError:
            return "it has no signature. Wrap it in a function with typed parameters."
        if any(each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD) for each in parameters):
            return "it takes *args or **kwargs. Give each parameter a name and a type."
        return self._hook_fault("reconcile") or self._hook_fault("undo", "result")

    def _hook_fault(self, name: str, *extras: str) -> str | None:
        if (hook := getattr(self, name)) is None:
            return None
        if not callable(hook):
            return f"{name}= takes a function of the call's arguments."
        if self.effect == "read":
            return f'{name}= is for writes. Remove it, or use effect="write".'
        offered = dict.fromkeys([*self._full_signature.parameters, *extras, IDEMPOTENCY_KEY])
        if missing := hooks.lacking(hook, offered):
            return (
                f"its {name}= function needs {missing[0]!r}. Name its parameters from: "
                f"{', '.join(offered)}."
            )
        return None


@overload
def tool(
    function: Callable[..., Any], effect: Effect | None = None, **safeguards: Unpack[Safeguards]
) -> Tool: ...
@overload
def tool(
    *, effect: Effect | None = None, **safeguards: Unpack[Safeguards]
) -> Callable[[Callable[..., Any]], Tool]: ...
def tool(
    function: Callable[..., Any] | None = None,
    effect: Effect | None = None,
    **safeguards: Unpack[Safeguards],
) -> Tool | Callable[[Callable[..., Any]], Tool]:
    """Make a tool of a typed function or bound method, plain or async; also a decorator.

    It also takes a tool of smolagents, LangChain or an MCP server, to give it these settings.

    With no `effect`, the tool counts as a write. Three settings are functions that take any of the
    call's arguments by name:

    - `approve` says whether a person must approve the call. True means always.
    - `reconcile` gives the result of a write that was cut off, or None if it did not happen.
    - `undo` takes a write back. It may also take its `result`.

    `timeout` is in seconds. `retries` is how often a call is tried again after a fault, such as a
    lost connection, where that is safe. To say no, a write raises `freeze.Refused`.

    `concurrency` is how many calls may be under way at once, in all the runs of a process. A graph
    overlaps reads up to that. Without it, each run makes one call at a time.
    """
    _check_names(safeguards)

    def make(function: Callable[..., Any]) -> Tool:
        base = as_tool(function)
        chosen = base.effect if effect is None else effect
        return dataclasses.replace(base, effect=chosen, **safeguards)

    return make if function is None else make(function)


def by_name(tools: Iterable[Callable[..., Any]]) -> dict[str, Tool]:
    """Tools keyed by name. A plain function becomes a write; two of one name are refused."""
    if not isinstance(tools, Iterable):
        raise DefinitionError("tools= takes a list. Write tools=[first_tool, second_tool].")
    found: dict[str, Tool] = {}
    for each in tools:
        if foreign.is_final_answer(each):
            continue
        made = as_tool(each)
        if found.setdefault(made.name, made) is not made:
            raise DefinitionError(f"Two tools are named {made.name}. Rename or remove one.")
    return found


def as_tool(given: Any) -> Tool:
    """A plain Tool, which can be copied with other settings as a user's subclass cannot."""
    if type(given) is Tool:
        return given
    if isinstance(given, Tool):
        return Tool(**{it.name: getattr(given, it.name) for it in dataclasses.fields(Tool)})
    if isinstance(given, type) and issubclass(given, Tool):
        raise DefinitionError(f"{given.__name__} is a class. Pass an instance: {given.__name__}().")
    return Tool(given)


def _check_names(safeguards: Iterable[str]) -> None:
    if unknown := [name for name in safeguards if name not in Safeguards.__annotations__]:
        known = ", ".join(Safeguards.__annotations__)
        raise DefinitionError(f"A tool has no setting {unknown[0]}=. It has: effect, {known}.")
