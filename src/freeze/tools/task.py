"""A task: a template with `{name}` slots, and the rules for its inputs."""

import difflib
import json
import keyword
import os
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from freeze.errors import CodecError, DefinitionError, InputError
from freeze.text.spellings import masked
from freeze.tools.rules import Budget, Policy
from freeze.tools.tool import by_name
from freeze.values import encode

_SLOT = re.compile(r"\{\{|\}\}|\{([^\W\d]\w*)\}")


class Task:
    """What to do, and with which tools.

    `check(inputs, output)` says whether a run did the job; one that did not is neither `done` nor
    learned from. `secrets` names environment variables whose values must never be recorded.
    `sensitive` names inputs, parameters and results' keys that get pseudonyms in a graph's folder.
    `policy(tool, arguments)` answers "allow", "ask" or "deny" for each call. It and the `budget`
    hold for the agent and the graph alike.

    An agent's answer must be of the type `answer`, and pass each of `answer_checks`. Otherwise it
    is told why, and tries again.
    """

    def __init__(
        self,
        template: str,
        tools: Iterable[Callable[..., Any]] = (),
        *,
        check: Callable[[dict[str, Any], Any], object] | None = None,
        secrets: Iterable[str] = (),
        sensitive: Iterable[str] = (),
        policy: Policy | None = None,
        budget: Budget | None = None,
        answer: Any = None,
        answer_checks: Iterable[Callable[[Any], object]] = (),
    ) -> None:
        if not isinstance(template, str) or not template.strip():
            raise DefinitionError(
                'A task needs its text, as in Task("Settle ticket {ticket_id}.").'
            )
        if check is not None and not callable(check):
            raise DefinitionError("check= takes a function: check(inputs, output) -> bool.")
        if isinstance(secrets, str):
            raise DefinitionError("secrets= takes a list of names of environment variables.")
        marks = tuple(sensitive) if isinstance(sensitive, Iterable) else (None,)
        if isinstance(sensitive, str) or not all(isinstance(it, str) and it for it in marks):
            raise DefinitionError(
                'sensitive= takes a list of names, as in ["email", "buyer.name"].'
            )
        if policy is not None and not callable(policy):
            raise DefinitionError("policy= takes a function: policy(tool, arguments) -> verdict.")
        if not isinstance(budget, Budget | None):
            raise DefinitionError("budget= takes a Budget, as in freeze.Budget(writes=3).")
        checks = tuple(answer_checks) if isinstance(answer_checks, Iterable) else (None,)
        if not all(map(callable, checks)):
            raise DefinitionError("answer_checks= takes a list of functions of the answer.")
        if answer is not None:
            _check_type(answer)
        self.template = template
        self.tools = tuple(by_name(tools).values())
        self.check = check
        self.secrets = tuple(secrets)
        self.sensitive = tuple(map(str, marks))
        self.policy = policy
        self.budget = budget or Budget()
        self.answer = answer
        self.answer_checks: tuple[Any, ...] = checks

    def __repr__(self) -> str:
        return f"Task({self.template!r})"

    @property
    def slots(self) -> tuple[str, ...]:
        return slots(self.template)

    def render(self, inputs: Mapping[str, Any]) -> str:
        return render(self.template, inputs)

    def check_inputs(self, inputs: Mapping[str, Any]) -> None:
        """Raise InputError unless a run can start with these inputs."""
        check_inputs(self.slots, inputs, secrets=self.secrets)
        for name in ("final_answer", *(each.name for each in self.tools)):
            if name in inputs:
                raise InputError(f"The input {name!r} has the name of a tool. Rename one of them.")


def altered(task: Task, **changes: Any) -> Task:
    """A copy of the task, with these parts in place of its own."""
    return Task(**vars(task) | changes)


def slots(template: str) -> tuple[str, ...]:
    """The names in the template's `{name}` slots, in order, once each."""
    return tuple(dict.fromkeys(filter(None, _SLOT.findall(template))))


def pieces(template: str) -> tuple[list[str], list[str]]:
    """The template's fixed texts, and the name of the slot between each and the next."""
    texts, names, end = [""], [], 0
    for found in _SLOT.finditer(template):
        texts[-1] += template[end : found.start()] + ("" if found[1] else found[0][0])
        end = found.end()
        if found[1]:
            texts.append("")
            names.append(found[1])
    texts[-1] += template[end:]
    return texts, names


def render(template: str, inputs: Mapping[str, Any]) -> str:
    """The template with its slots filled. `{{` is one brace; other braces stay as they are."""
    _check_present(slots(template), inputs)
    return _SLOT.sub(lambda found: str(inputs[found[1]]) if found[1] else found[0][0], template)


def check_inputs(
    required: Iterable[str], inputs: Mapping[str, Any], *, secrets: Iterable[str] = ()
) -> None:
    """Raise InputError if an input is missing, badly named, secret or cannot be recorded."""
    if not isinstance(inputs, Mapping):
        raise InputError(f"Inputs are a dict of names and values, not a {type(inputs).__name__}.")
    _check_present(tuple(required), inputs)
    hidden = {variable: os.environ.get(variable, "").strip() for variable in secrets}
    for name, value in inputs.items():
        if not isinstance(name, str) or not name.isidentifier() or keyword.iskeyword(name):
            raise InputError(
                f"The input name {name!r} cannot be a Python variable. Rename it, using letters, "
                "digits and underscores, and no Python keyword."
            )
        if _is_secret(name, value, hidden):
            raise InputError(
                f"The input {name!r} holds a secret, and inputs are recorded and shown to the "
                "model. Let the tool that needs it read it from the environment."
            )


def _check_type(answer: Any) -> None:
    from freeze.tools.schemas import annotations

    if answer is not Any and (isinstance(answer, str) or not annotations.result_schema(answer)):
        raise DefinitionError(
            f"answer= is {answer!r}. Give a type of plain data, a dataclass or a pydantic model."
        )


def _check_present(required: tuple[str, ...], inputs: Mapping[str, Any]) -> None:
    spare = {str(name).lower(): name for name in inputs if name not in required}
    faults = []
    for name in required:
        if name not in inputs:
            close = difflib.get_close_matches(name.lower(), spare, n=1)
            hint = f" You gave {spare[close[0]]!r}: did you mean {name!r}?" if close else ""
            faults.append(f"The input {name!r} is missing.{hint}")
    if faults:
        raise InputError(f"{' '.join(faults)} Give a value for each of: {', '.join(required)}.")


def _is_secret(name: str, value: Any, hidden: Mapping[str, str]) -> bool:
    if name in hidden or hasattr(type(value), "get_secret_value"):
        return True
    try:
        text = json.dumps(encode(value))
    except CodecError as error:
        raise InputError(f"The input {name!r} cannot be recorded. {error}") from None
    masks = {secret: "" for secret in hidden.values() if secret}
    return bool(masks) and masked(text, masks) != text
