"""The runs as a drafting model may see them. Its drafts are judged on the real ones."""

from typing import Any

import libcst as cst

from freeze.errors import CompileError
from freeze.trace import Call, Step
from freeze_compiler.drafts import Draft
from freeze_compiler.evidence.runs import Evidence
from freeze_compiler.evidence.sensitive import Marks, Path
from freeze_compiler.folder.privacy.agent_code import masked_code, retyped
from freeze_compiler.folder.privacy.disguise import fields_in, pseudonyms_for
from freeze_compiler.folder.privacy.draft_code import constants
from freeze_compiler.folder.privacy.rerun import WITH_CONTENT


class Veil:
    """Raises CompileError where it cannot tell which values are sensitive."""

    def __init__(self, evidence: Evidence, marks: Marks) -> None:
        self.is_drawn = bool(marks.fields)
        if self.is_drawn and evidence.tools.keys() & WITH_CONTENT:
            raise CompileError("The task marks sensitive fields, and a file cannot be disguised.")
        fields = {run.name: list(fields_in(run)) for run in evidence.runs if self.is_drawn}
        self._mask = pseudonyms_for(evidence, marks, fields, needed=())
        for name in fields:
            self._mask.draw(name, 0, near=False)

    def value(self, value: Any, path: Path = ()) -> Any:
        return self._mask.value(value, path) if self.is_drawn else value

    def text(self, text: str) -> str:
        return self._mask.text(text)

    def call(self, call: Call) -> Call:
        return self._mask.call(call) if self.is_drawn else call

    def error(self, error: str) -> str:
        """Its words may hold any part of a value, unless they are about the code alone."""
        kind = error.partition(":")[0]
        is_of_code = kind in ("SyntaxError", "IndentationError", "NameError", "ImportError")
        return kind if self.is_drawn and not is_of_code else error

    def step(self, step: Step, run: str) -> Step:
        """Without what the agent said and printed, which may tell anything of a person."""
        if not self.is_drawn:
            return step
        code = retyped(masked_code(step.code, self._mask), self._mask.short_numbers(run))
        calls = tuple(map(self.call, step.calls))
        return Step("", code, "", step.error and step.error.partition(":")[0], calls)

    def pseudonyms_in(self, source: str) -> list[str]:
        """Those in a draft's logic. No real run would match them, and no recorded one need tell."""
        try:
            texts = constants(Draft(source, "model", "")) if self.is_drawn else []
        except cst.ParserSyntaxError:  # which judging will name
            return []
        return self._mask.made_up_in(" ".join(texts))
