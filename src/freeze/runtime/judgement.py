"""One judgement, and the asking of a model until its answer can be used."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from freeze.errors import ModelUnavailable
from freeze.model import Message, Reply, judging
from freeze.runtime.answers import Form, Unusable
from freeze.tools import ToolSpec

ATTEMPTS = 3


class NoUsableAnswer(ModelUnavailable):
    """The model replied each time, but never with an answer."""


@dataclass(frozen=True)
class Judgement:
    """`pseudonyms` are the made-up names in the examples, which no real answer may take up."""

    task: str
    inputs: Mapping[str, Any]
    question: str
    form: Form
    evidence: Mapping[str, Any]
    examples: Sequence[judging.Example]
    tools: Sequence[ToolSpec] = ()
    pseudonyms: Sequence[str] = ()

    def answer(self, ask: Callable[[list[Message], dict[str, Any]], Reply]) -> dict[str, Any]:
        """The value of every field. Raises ModelUnavailable."""
        schema = self.form.schema()
        chat = judging.messages(
            *(self.task, self._explained, self.form.general_schema(), self.examples),
            judging.shown(self.evidence, self.inputs, self.form.changing_options),
        )
        given = chat[0]["content"] + chat[-1]["content"]  # all but the examples
        for _ in range(ATTEMPTS):
            reply = ask(chat, schema).text or ""
            try:
                answer = self.form.read(reply)
                self._refuse_pseudonyms(answer, given)
                return answer
            except Unusable as unusable:
                fault = str(unusable)
            chat = chat + judging.correction(reply, fault)
        raise NoUsableAnswer(f"No usable answer came in {ATTEMPTS} tries: {fault}.")

    @property
    def _explained(self) -> str:
        """The question, with what each tool that it names is for."""
        words = set(re.findall(r"\w+", self.question))
        named = [it for it in self.tools if it.name in words and it.description]
        return "\n".join([self.question, *(f"- {it.name}: {it.description}" for it in named)])

    def _refuse_pseudonyms(self, answer: dict[str, Any], given: str) -> None:
        said = re.sub(r"\\[nrt]", " ", judging.as_json(answer))
        for fake in (one for one in self.pseudonyms if one in said):
            word = rf"(?<![^\W_]){re.escape(fake)}(?![^\W_])"
            if re.search(word, said) and not re.search(word, given, re.IGNORECASE):
                raise Unusable(f"{fake!r} is from an example, and is not in the last evidence")
