"""`decide(question, options or type, **evidence)`: a judgement that the agent marks as one."""

import ast
from collections.abc import Mapping
from typing import Any

from freeze.agent import images
from freeze.agent.step import LiveStep, reply_of
from freeze.model import judging
from freeze.model.fences import parsed
from freeze.tools import Task
from freeze.trace import Call, Judgement
from freeze.values import digest, plain

DECIDE = "decide"
_USAGE = 'Write decide("Is it urgent?", bool, text=text), with a type or a list of options.'
_NONE_FITS = "No answer fits this evidence."

Schema = dict[str, Any]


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
        if (key := digest([question, kind, options, evidence])) not in self._answers:
            self._answers[key] = self._ask(live, question, kind, options, evidence)
        if isinstance(answer := self._answers[key], LookupError):
            return Call(DECIDE, {}, error=f"LookupError: {answer}")
        live.note(Judgement(question, options, evidence, answer, len(live.made), kind))
        return Call(DECIDE, {}, answer)

    def _checked(
        self, args: list[Any], evidence: dict[str, Any]
    ) -> tuple[str, Schema | None, list[Any] | None]:
        """The question, and a type or else options."""
        kind: Schema | None = None
        match args:
            case [str(question), list() | tuple() as given]:
                options: list[Any] | None = list(given)
            case [str(question), set() | frozenset() as members]:
                options = sorted(members, key=judging.as_json)
            case [str(question), {"enum": list(options)}]:
                pass
            case [str(question), {"type": str()} | {"anyOf": list()} as schema]:
                kind, options = schema, None
            case _:
                raise TypeError(_USAGE)
        if question not in self._literals:
            raise TypeError(f"The question must be fixed text, the same in every run. {_USAGE}")
        if not evidence or options == []:
            raise TypeError(f"There is nothing to judge by, or nothing to choose from. {_USAGE}")
        if images.among(evidence):
            raise TypeError("An image cannot be evidence. Judge it yourself, in the next step.")
        return question, kind, options

    def _ask(
        self,
        live: LiveStep,
        question: str,
        kind: Schema | None,
        options: list[Any] | None,
        evidence: dict[str, Any],
    ) -> Any:
        from freeze.agent.forms import LONE, form_for

        form = form_for(kind, options)
        schema = form.schema()
        case = judging.shown(plain(evidence), self._inputs)
        chat = judging.messages(self._task, question, schema, (), case)
        try:
            answer = judging.until_usable(
                lambda *request: reply_of(live.ask(DECIDE, *request)), chat, schema, form.read
            )
        except judging.NoUsableAnswer as fault:
            return LookupError(f"{_NONE_FITS} {fault}")
        if not (kind and "properties" in kind):
            return LookupError(_NONE_FITS) if form.declined(answer) else answer[LONE]
        if declined := form.declined(answer):
            hint = "If it may be absent, add `| None` to its type."
            return LookupError(f"{_NONE_FITS} It gives no {declined[0]}. {hint}")
        return answer
