"""`decide(question, options or type, **evidence)`: a judgement that the agent marks as one."""

import ast
import json
from collections.abc import Mapping
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

from freeze.agent import images
from freeze.agent.fences import NoCode, json_in, parsed
from freeze.agent.step import LiveStep
from freeze.model import judging
from freeze.tools import Task
from freeze.trace import Call, Judgement
from freeze.values import digest, plain

DECIDE = "decide"
_USAGE = 'Write decide("Is it urgent?", bool, text=text), with a type or a list of options.'
_TYPES = {"boolean": bool, "integer": int, "number": float, "string": str}
_FORMATS = {"decimal": Decimal, "date": date, "date-time": datetime, "time": time}


class Judge:
    """Puts each judgement to the model as a graph will: alone, with no more than its evidence."""

    def __init__(self, task: Task, inputs: Mapping[str, Any]) -> None:
        self._task = task.template
        self._inputs = plain(images.labelled({name: inputs[name] for name in task.slots}))
        self._literals: set[object] = set()
        self._answers: dict[str, Any] = {}  # so that a step which is typed again goes the same way

    def read(self, code: str) -> None:
        nodes = ast.walk(tree) if (tree := parsed(code)) else ()
        self._literals |= {node.value for node in nodes if isinstance(node, ast.Constant)}

    def decide(self, live: LiveStep, args: list[Any], evidence: dict[str, Any]) -> Call:
        evidence = dict(evidence)
        named = [evidence.pop(it) for it in ("question", "options")[len(args) :] if it in evidence]
        try:
            question, kind, options = self._checked([*args, *named], evidence)
        except TypeError as error:
            return Call(DECIDE, {}, error=f"TypeError: {error}")
        if (key := digest([question, kind, evidence])) not in self._answers:
            self._answers[key] = self._ask(live, question, kind, options, evidence)
        if (answer := self._answers[key]) is None:
            return Call(DECIDE, {}, error="LookupError: No answer fits this evidence.")
        live.judgements.append(Judgement(question, options, evidence, answer, len(live.made)))
        return Call(DECIDE, {}, answer)

    def _checked(
        self, args: list[Any], evidence: dict[str, Any]
    ) -> tuple[str, dict[str, Any], list[Any] | None]:
        match args:
            case [str(question), list() | tuple() as given]:
                options: list[Any] | None = list(given)
            case [str(question), set() | frozenset() as members]:
                options = sorted(members, key=judging.as_json)
            case [str(question), {"enum": list(options)}]:
                pass
            case [str(question), {"type": str(name)} as kind] if name in _TYPES:
                options = None
            case [str(), dict()]:
                raise TypeError("Ask for one plain value: text, a number, a bool or a date.")
            case _:
                raise TypeError(_USAGE)
        if question not in self._literals:
            raise TypeError(f"The question must be fixed text, the same in every run. {_USAGE}")
        if not evidence or options == []:
            raise TypeError(f"There is nothing to judge by, or nothing to choose from. {_USAGE}")
        if images.among(evidence):
            raise TypeError("An image cannot be evidence. Judge it yourself, in the next step.")
        return question, kind if options is None else {"enum": judging.jsonable(options)}, options

    def _ask(
        self,
        live: LiveStep,
        question: str,
        kind: dict[str, Any],
        options: list[Any] | None,
        evidence: dict[str, Any],
    ) -> Any:
        schema = {
            "type": "object",
            "properties": {"answer": {"anyOf": [kind, {"type": "null"}]}},
            "required": ["answer"],
            "additionalProperties": False,
        }
        case = judging.shown(plain(evidence), self._inputs)
        chat = judging.messages(self._task, question, schema, (), case)

        def read(reply: str) -> Any:
            try:
                return _answer(reply, kind, options)
            except (NoCode, ValueError) as fault:
                raise judging.Unusable(str(fault).splitlines()[0].rstrip(".")) from None

        try:
            return judging.until_usable(
                lambda said: live.ask(DECIDE, said, schema).result["text"], chat, read
            )
        except judging.Unusable:
            return None


def _answer(reply: str, kind: dict[str, Any], options: list[Any] | None) -> Any:
    from pydantic import TypeAdapter

    match json_in(reply):
        case [{"answer": None}]:
            return None
        case [{"answer": given}] if options is None:
            wanted = _FORMATS.get(str(kind.get("format"))) or _TYPES[kind["type"]]
            return TypeAdapter(wanted).validate_json(json.dumps(given), strict=True)
        case [{"answer": given}] if options:
            for option, spelt in zip(options, kind["enum"], strict=True):
                if spelt == given and isinstance(spelt, bool) == isinstance(given, bool):
                    return option
            raise ValueError("the answer is not among the options")
    raise ValueError('it is not one object with an "answer"')
