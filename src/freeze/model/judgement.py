"""One judgement, and the asking of a model until its answer can be used."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from freeze.model import judging
from freeze.model.forms import Form
from freeze.model.judging import Ask, NoUsableAnswer
from freeze.model.replies import Unusable
from freeze.tools import ToolSpec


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

    def answer(self, ask: Ask, *, twice: bool = False) -> dict[str, Any]:
        """The value of every field. Raises ModelUnavailable.

        With `twice`, the answer stands only if the model gives it again, asked in another way.
        """
        case = judging.shown(self.evidence, self.inputs, self.form.changing_options)
        general = self.form.general_schema()
        parts = (self.task, self.question, general, self.examples, case, self._glossary)
        chat, schema = judging.messages(*parts), self.form.schema()
        given = chat[0]["content"] + chat[-1]["content"]  # all but the examples
        answer = judging.until_usable(ask, chat, schema, partial(self._read, given=given))
        if twice and not self.form.declined(answer) and (chosen := self.form.comparable(answer)):
            chat, schema = judging.messages_again(*parts), judging.with_reason(schema)
            again = judging.until_usable(ask, chat, schema, self.form.read)
            repeated = again | self.form.comparable(again)
            if differing := [name for name in chosen if repeated[name] != chosen[name]]:
                first, second = (judging.as_json(it[differing[0]]) for it in (answer, again))
                raise NoUsableAnswer(
                    f"The model is unsure: asked twice for the {differing[0]}, it gave {first} "
                    f"and then {second}. A person or a better model must decide."
                )
        return answer

    @property
    def _glossary(self) -> list[str]:
        """What each tool that the question names is for."""
        words = set(re.findall(r"\w+", self.question))
        named = [it for it in self.tools if it.name in words and it.description]
        return [f"- {it.name}: {it.description}" for it in named]

    def _read(self, reply: str, given: str) -> dict[str, Any]:
        answer = self.form.read(reply)
        said = re.sub(r"\\[nrt]", " ", judging.as_json(answer))
        for fake in (one for one in self.pseudonyms if one in said):
            word = rf"(?<![^\W_]){re.escape(fake)}(?![^\W_])"
            if re.search(word, said) and not re.search(word, given, re.IGNORECASE):
                raise Unusable(f"{fake!r} is from an example, and is not in the last evidence")
        return answer
